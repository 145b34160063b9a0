"""Short sounds, made of pure tones so that the microphone never takes them for speech."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

Cue = Literal["heard", "done", "failed", "alert", "on", "off"]

RATE = 24_000

# The pitches in hertz, the seconds that each lasts, and the loudness.
_TUNES: dict[Cue, tuple[tuple[int, ...], float, float]] = {
    "heard": ((1175,), 0.08, 0.2),
    "done": ((1047, 1568), 0.09, 0.2),
    "failed": ((988, 698), 0.14, 0.25),
    "on": ((1319, 1760), 0.05, 0.15),
    "off": ((1760, 1319), 0.05, 0.15),
    "alert": ((1319, 1568, 2093, 0) * 3, 0.16, 0.5),
}


def pitches_of(cue: Cue) -> set[int]:
    return set(_TUNES[cue][0]) - {0}


def sound_of(cue: Cue) -> NDArray[np.float32]:
    pitches, seconds, loudness = _TUNES[cue]
    times = np.arange(int(seconds * RATE)) / RATE
    # A quick rise and a fall to nothing, or each note would click.
    envelope = loudness * np.minimum(times / 0.005, 1) * (1 - times / seconds) ** 2
    return np.concatenate([envelope * np.sin(2 * np.pi * pitch * times) for pitch in pitches]).astype(np.float32)
