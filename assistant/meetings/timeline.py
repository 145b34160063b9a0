"""The latest audio of one source, placed on the meeting's clock."""

import math

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples

# Longer than any utterance that is compared with it.
KEPT_SAMPLES = 75 * SAMPLE_RATE
# A device's clock drifts. A block that comes early proves it, but a busy machine makes blocks late for many seconds.
# So lateness counts only if it lasts this long, and is made up for a step at a time.
_WATCHED_SECONDS = 60.0
_MOST_DRIFT_SAMPLES = round(0.15 * SAMPLE_RATE)


class Timeline:
    """A ring buffer. Positions count samples from the start of the meeting, and what was not heard is silence."""

    def __init__(self) -> None:
        self.end = 0
        self._ring = np.zeros(KEPT_SAMPLES, np.float32)
        self._is_broken = True
        self._watched_from_seconds, self._least_late = 0.0, math.inf

    def add(self, samples: Samples, ended_seconds: float) -> int:
        """Returns the position at which the samples start."""
        start, late = self.end, round(ended_seconds * SAMPLE_RATE) - len(samples) - self.end
        self._least_late = min(self._least_late, late)
        is_placed_anew = self._is_broken or late < -_MOST_DRIFT_SAMPLES
        if is_placed_anew or ended_seconds - self._watched_from_seconds > _WATCHED_SECONDS:
            drift = _MOST_DRIFT_SAMPLES * (self._least_late > _MOST_DRIFT_SAMPLES)
            start = max(start + (late if is_placed_anew else drift), 0)
            self._watched_from_seconds, self._least_late = ended_seconds, math.inf
        self._ring[np.arange(max(self.end, start - KEPT_SAMPLES), start) % KEPT_SAMPLES] = 0
        self.end, self._is_broken = start + len(samples), False
        self._ring[np.arange(start, self.end) % KEPT_SAMPLES] = samples
        return start

    def break_off(self) -> None:
        """The next block does not follow on from the last."""
        self._is_broken = True

    def reaches_back_to(self, position: int) -> bool:
        return max(position, 0) >= self.end - KEPT_SAMPLES

    def between(self, start: int, end: int) -> Samples:
        positions = np.arange(start, end)
        is_known = (positions >= max(self.end - KEPT_SAMPLES, 0)) & (positions < self.end)
        samples: Samples = self._ring[positions % KEPT_SAMPLES] * is_known
        return samples
