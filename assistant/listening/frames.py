"""The unit in which listening counts: 32 ms of audio."""

from dataclasses import dataclass

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.vad import FRAME_SAMPLES

FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE


@dataclass(frozen=True)
class Frame:
    """If `nearer_frames` is set, a much louder voice began that long ago, and earlier speech was someone else's."""

    samples: Samples
    ended_seconds: float
    speech: bool
    nearer_frames: int = 0


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)
