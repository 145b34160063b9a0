"""Synthetic voices that sound unlike each other."""

import functools
import io
import subprocess

import numpy as np

from assistant.audio.files import read_blocks
from support.rigs import spoken as woman


@functools.cache
def man(text, voice="en-us"):
    wav = subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "--stdout", text], capture_output=True, check=True)
    return np.concatenate(list(read_blocks(io.BytesIO(wav.stdout))))


DIALOGUE = [
    (woman, "Good morning, and thank you all for coming to talk about the new shop."),
    (man, "We have moved the launch date to the first week of March."),
    (woman, "That gives us enough time to paint the walls and order the shelves."),
    (man, "I will send the budget to everyone before the end of the day."),
]


def dialogue(pause_seconds=0.4):
    """Parts for `recording`."""
    return [part for voice, text in DIALOGUE for part in (voice(text), pause_seconds)]


def echo_of(samples, late_seconds=0.08, gain=0.5):
    """As a microphone hears a loudspeaker across a small room."""
    room = np.random.default_rng(0).normal(0, 0.015, 1600) * np.exp(-np.arange(1600) / 300)
    room[0] = 1
    return np.pad(np.convolve(samples, room * gain), (round(late_seconds * 16_000), 0)).astype(np.float32)
