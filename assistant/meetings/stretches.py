"""Cuts a live source into stretches of about a sentence."""

from collections.abc import Iterator

import numpy as np

from assistant.audio.files import Samples
from assistant.speech.vad import FRAME_SAMPLES
from assistant.speech.windows import FRAME_SECONDS, SoftSpeechDetector, SpeechWindow, WindowCutter

# Silero is several times cheaper on a few frames at once.
_BATCH_FRAMES = 6
_SPEECH = 0.35
# A stretch ends in a clear pause or, once it is long, in a brief one.
_CLEAR_PAUSE_SECONDS, _BRIEF_PAUSE_SECONDS, _LONG_SECONDS = 0.7, 0.25, 5.0


class Stretches:
    """One follows one source. `silent_seconds` is how long ago the last speech was."""

    def __init__(self) -> None:
        self.silent_seconds = np.inf
        self._detector = SoftSpeechDetector()
        self._cutter = WindowCutter()
        self._unjudged = np.zeros((2, 0), np.float32)
        self._end = 0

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
        count = self._unjudged.shape[1] // FRAME_SAMPLES * FRAME_SAMPLES
        (samples, judged), self._unjudged = np.split(self._unjudged, [count], axis=1)
        for frame, (_, probability) in zip(
            samples.reshape(-1, FRAME_SAMPLES), self._detector.judge(judged), strict=True
        ):
            yield from self._cutter.add(frame, probability)
            self.silent_seconds = 0 if probability > _SPEECH else self.silent_seconds + FRAME_SECONDS
            is_long = self._cutter.kept_seconds > _LONG_SECONDS
            if self.silent_seconds >= (_BRIEF_PAUSE_SECONDS if is_long else _CLEAR_PAUSE_SECONDS):
                yield from self._cutter.finish()
