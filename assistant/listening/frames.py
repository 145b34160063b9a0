"""The unit in which listening counts: 32 ms of audio."""

from dataclasses import dataclass

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.vad import FRAME_SAMPLES

FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE


@dataclass(frozen=True)
class Frame:
    """32 ms of audio, and whether it is speech.

    If `nearer_frames` is set, another voice began that many frames ago, and earlier speech was someone else's.
    `new_voice_frames` says the same of a voice that only may be another. `trailing_frames` counts the frames since
    the nearer voice last stood out clearly.
    """

    samples: Samples
    ended_seconds: float
    speech: bool
    nearer_frames: int = 0
    new_voice_frames: int = 0
    trailing_frames: int = 0


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


# Audio from before a nearer voice stood out, for its first soft sound. With more, the recogniser follows the talker.
NEARER_PRE_ROLL_FRAMES = frames_in(0.13)
# How far back the beginning of a nearer voice is looked for.
LONGEST_ONSET_FRAMES = frames_in(2.5)
# How much audio is kept for an utterance that turns out to have begun.
RECENT_FRAMES = LONGEST_ONSET_FRAMES + NEARER_PRE_ROLL_FRAMES
