"""Cuts a live source into stretches of about a sentence."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.vad import FRAME_SAMPLES
from assistant.speech.windows import FRAME_SECONDS, SoftSpeechDetector, SpeechWindow, WindowCutter

# Silero is several times cheaper on a few frames at once.
_BATCH_FRAMES = 5
_SPEECH = 0.35
# A stretch ends in a clear pause or, once it is long, in a brief one.
_BRIEF_PAUSE_SECONDS, _LONG_SECONDS = 0.25, 5.0
# After talk, a command can start once the source has been quiet for this long.
_QUIET_SECONDS = 0.4
# Silero is late to hear speech begin, and in noise it can miss a whole word.
_PRE_ROLL_SECONDS = 0.7
_PAUSES_KEPT = 100


class Stretches:
    """One follows one source. `silent_seconds` is how long ago the last speech was."""

    def __init__(self, clear_pause_seconds: float) -> None:
        self.silent_seconds = np.inf
        self._clear_pause_seconds = clear_pause_seconds
        self._pauses: deque[float] = deque(maxlen=_PAUSES_KEPT)
        self._detector = SoftSpeechDetector()
        self._cutter = WindowCutter()
        self._unjudged = np.zeros((2, 0), np.float32)
        self._end = 0

    @property
    def judged_seconds(self) -> float:
        return (self._end - int(self._unjudged.shape[1])) / SAMPLE_RATE

    @property
    def unfinished(self) -> SpeechWindow | None:
        return self._cutter.unfinished

    def pause_before(self, seconds: float) -> float:
        """A moment in the last pause before then, shortly before the speech goes on."""
        return max((each for each in self._pauses if each < seconds - _QUIET_SECONDS), default=0.0)

    def add(self, position: int, samples: Samples, judged: Samples) -> Iterator[SpeechWindow]:
        """`judged` is another version of the samples, in which to look for speech."""
        if position != self._end:
            yield from self.finish()
            self._cutter = WindowCutter(position // FRAME_SAMPLES)
        self._end = position + len(samples)
        self._unjudged = np.concatenate([self._unjudged, [samples, judged]], axis=1)
        if self._unjudged.shape[1] >= _BATCH_FRAMES * FRAME_SAMPLES:
            yield from self._judge()

    def finish(self) -> Iterator[SpeechWindow]:
        yield from self._judge()
        self._unjudged, self.silent_seconds = self._unjudged[:, :0], np.inf
        yield from self._cutter.finish()

    def _judge(self) -> Iterator[SpeechWindow]:
        count, seconds = self._unjudged.shape[1] // FRAME_SAMPLES * FRAME_SAMPLES, self.judged_seconds
        (samples, judged), self._unjudged = np.split(self._unjudged, [count], axis=1)
        for frame, (_, probability) in zip(
            samples.reshape(-1, FRAME_SAMPLES), self._detector.judge(judged), strict=True
        ):
            yield from self._cutter.add(frame, probability)
            if probability > _SPEECH and self.silent_seconds >= _QUIET_SECONDS:
                self._pauses.append(seconds - min(self.silent_seconds - _QUIET_SECONDS / 4, _PRE_ROLL_SECONDS))
            seconds += FRAME_SECONDS
            self.silent_seconds = 0 if probability > _SPEECH else self.silent_seconds + FRAME_SECONDS
            is_long = self._cutter.kept_seconds > _LONG_SECONDS
            if self.silent_seconds >= (_BRIEF_PAUSE_SECONDS if is_long else self._clear_pause_seconds):
                yield from self._cutter.finish()
