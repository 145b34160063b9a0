"""The latest audio of one source, placed on the meeting's clock."""

import math
from collections import deque

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples

KEPT_SAMPLES = 30 * SAMPLE_RATE
# A device's clock drifts. A block that comes early proves it, but a busy machine makes blocks late for many seconds.
# So lateness counts only if it lasts this long.
_WATCHED_SECONDS = 60.0
_MOST_DRIFT_SAMPLES = round(0.15 * SAMPLE_RATE)
_RECENT_SECONDS = 1.0


class Timeline:
    """A ring buffer. Positions count samples from the start of the meeting, and what was not heard is silence."""

    def __init__(self) -> None:
        self.end = 0
        self._ring = np.zeros(KEPT_SAMPLES, np.float32)
        self._is_broken = True
        self._watched_from_seconds, self._least_late = 0.0, math.inf
        # When each of the latest blocks came, and how far the timeline was behind the clock then.
        self._recent: deque[tuple[float, float]] = deque()

    @property
    def behind_seconds(self) -> float:
        """How far it has lately been behind the clock, at least: by the sound that was lost, or is still to come."""
        return max(min((behind for _, behind in self._recent), default=0.0), 0.0)

    def add(self, samples: Samples, ended_seconds: float) -> int:
        """Returns the position at which the samples start."""
        start, late = self.end, round(ended_seconds * SAMPLE_RATE) - len(samples) - self.end
        self._least_late = min(self._least_late, late)
        is_placed_anew = self._is_broken or late < -_MOST_DRIFT_SAMPLES
        if is_placed_anew or ended_seconds - self._watched_from_seconds > _WATCHED_SECONDS:
            drift = int(self._least_late) if self._least_late > _MOST_DRIFT_SAMPLES else 0
            start = max(start + (late if is_placed_anew else drift), 0)
            self._watched_from_seconds, self._least_late = ended_seconds, math.inf
        self._ring[np.arange(max(self.end, start - KEPT_SAMPLES), start) % KEPT_SAMPLES] = 0
        self.end, self._is_broken = start + len(samples), False
        self._ring[np.arange(start, self.end) % KEPT_SAMPLES] = samples
        self._recent.append((ended_seconds, ended_seconds - self.end / SAMPLE_RATE))
        while self._recent[0][0] < ended_seconds - _RECENT_SECONDS:
            self._recent.popleft()
        return start

    def break_off(self) -> None:
        """The next block does not follow on from the last."""
        self._is_broken = True

    def between(self, start: int, end: int) -> Samples:
        samples = np.zeros(end - start, np.float32)
        first, last = max(start, self.end - KEPT_SAMPLES, 0), min(end, self.end)
        while first < last:
            part = self._ring[first % KEPT_SAMPLES :][: last - first]
            samples[first - start :][: len(part)] = part
            first += len(part)
        return samples
