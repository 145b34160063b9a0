"""The unit in which listening counts: 32 ms of audio."""

from collections.abc import Collection
from dataclasses import dataclass

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.vad import FRAME_SAMPLES

FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE


@dataclass(frozen=True)
class Frame:
    """32 ms of audio, and whether it is speech.

    If `nearer_frames` is set, a much louder voice began that many frames ago, and earlier speech was someone else's.
    """

    samples: Samples
    ended_seconds: float
    speech: bool
    nearer_frames: int = 0


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


def peak_level(levels_db: Collection[float]) -> float:
    """The level that a tenth of the frames exceed; unlike the maximum, no click moves it."""
    return sorted(levels_db)[len(levels_db) * 9 // 10]
