"""Removes the assistant's own sounds from what the microphone hears.

Each sound reaches the microphone with a delay of its own, and the canceller would need a second to learn each. So the
delay is measured first, and the canceller always gets the sound the same short time before its echo. A sound without
an echo, as in headphones, leaves the audio untouched.

An alarm is a few pure tones. Those are filtered out, which harms a voice far less than the canceller does.
"""

import math
from typing import NamedTuple

import numpy as np
import soxr

from assistant.audio.echo_canceller import STEP_SAMPLES, EchoCanceller
from assistant.audio.echo_delay import echo_delay
from assistant.audio.echo_filter import LinearEchoFilter
from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.listening.blocks import AudioBlock
from assistant.listening.own_voice import OwnSound, OwnVoice
from assistant.threads import in_thread

_HISTORY_SAMPLES = 2 * SAMPLE_RATE
# The audio waits this long at most for the echo of a new sound.
_LONGEST_WAIT_SAMPLES = round(0.7 * SAMPLE_RATE)
_SEARCH_EVERY_SAMPLES = round(0.06 * SAMPLE_RATE)
# A device that stumbles changes the delay.
_CHECK_EVERY_SAMPLES = round(0.25 * SAMPLE_RATE)
_LEAD_SAMPLES = round(0.03 * SAMPLE_RATE)
_REVERBERATION_SECONDS = 0.3
_LEARNING_SECONDS = 1.5
_TRACE_DB, _PIECE_SAMPLES, _RECENT_SAMPLES = 18, 4 * STEP_SAMPLES, SAMPLE_RATE
# Each tone takes about 150 Hz of the voice with it.
_NOTCH_DECAY, _NOTCH_SAMPLES = 0.98, 300


class CleanedBlock(NamedTuple):
    """Two versions of the same audio.

    `suppressed` has been through the canceller, which leaves no echo but eats parts of words. It tells when someone
    speaks. `samples` have only been through the linear filter, and are for the recogniser.
    """

    samples: Samples
    suppressed: Samples
    ended_seconds: float


class _Reference:
    """A sound, placed in the microphone's stream. Positions count that stream's samples."""

    def __init__(self, sound: OwnSound, start: int) -> None:
        self.sound = sound
        self.start = start
        self.delay: int | None = None
        self._samples = soxr.resample(sound.samples, sound.rate, SAMPLE_RATE)
        self._measured_at = start

    def is_awaited(self, position: int) -> bool:
        return self.delay is None and position - self.start < _LONGEST_WAIT_SAMPLES

    def measure(self, history: Samples, position: int) -> None:
        """`history` is what the microphone heard up to `position`."""
        every = _SEARCH_EVERY_SAMPLES if self.is_awaited(position) else _CHECK_EVERY_SAMPLES
        if position - self._measured_at >= every:
            self._measured_at = position
            heard = history[-(position - self.start) :]
            delay = echo_delay(heard, self.played(position - len(heard), len(heard)), self.delay)
            self.delay = self.delay if delay is None else delay
            self.sound.delay_seconds = (self.delay or 0) / SAMPLE_RATE

    def played(self, position: int, count: int) -> Samples:
        indices = np.arange(count) + position - self.start
        seconds = indices / SAMPLE_RATE
        length_seconds = min(len(self._samples) / SAMPLE_RATE, self.sound.ended_seconds - self.sound.started_seconds)
        gains = np.interp(seconds, *np.transpose(self.sound.gains)) * ((seconds >= 0) & (seconds < length_seconds))
        samples: Samples = self._samples.take(indices, mode="clip") * gains.astype(np.float32)
        return samples


class EchoRemover:
    """Takes the microphone's blocks in order, and gives them back cleaned, some a little later."""

    def __init__(self, voice: OwnVoice) -> None:
        self._voice = voice
        self._canceller: EchoCanceller | None = None
        self._filter = LinearEchoFilter()
        self.reset()

    def reset(self) -> None:
        """The audio has a gap here."""
        self._references: dict[OwnSound, _Reference] = {}
        self._history = np.zeros(_HISTORY_SAMPLES, np.float32)
        self._waiting = np.zeros(0, np.float32)
        self._position = 0

    async def clean(self, block: AudioBlock) -> CleanedBlock:
        self._position += len(block.samples)
        unclean_seconds = (len(self._waiting) + len(block.samples)) / SAMPLE_RATE + _REVERBERATION_SECONDS
        sounds = self._voice.heard_between(block.ended_seconds - unclean_seconds, block.ended_seconds)
        if not (sounds or self._references or len(self._waiting)):
            return CleanedBlock(block.samples, block.samples, block.ended_seconds)
        self._take(block, sounds)
        echoing = [(each, each.delay) for each in self._references.values() if each.delay is not None]
        count = len(self._waiting) // STEP_SAMPLES * STEP_SAMPLES if echoing else len(self._waiting)
        if any(each.is_awaited(self._position) for each in self._references.values()):
            count = 0
        first = self._position - len(self._waiting)
        samples, self._waiting = self._waiting[:count], self._waiting[count:]
        ended_seconds = block.ended_seconds - len(self._waiting) / SAMPLE_RATE
        if not (echoing and count):
            return CleanedBlock(samples, samples, ended_seconds)
        if not self._canceller:
            self._canceller = await in_thread(EchoCanceller)
            self._voice.room_known_seconds = ended_seconds + _LEARNING_SECONDS
        played = np.sum([each.played(first - delay + _LEAD_SAMPLES, count) for each, delay in echoing], axis=0)
        samples = self._filter.subtract(samples, played)
        suppressed = without_traces(self._canceller.cancel(samples, played), self._history[-count - _RECENT_SAMPLES :])
        return CleanedBlock(samples, suppressed, ended_seconds)

    def _take(self, block: AudioBlock, sounds: list[OwnSound]) -> None:
        """Adds the block, without tones, to the waiting audio, and looks in it for the echoes of sentences."""
        self._follow([each for each in sounds if each.text and len(each.samples)], block.ended_seconds)
        history = np.concatenate([self._history, block.samples])
        self._history = history[-_HISTORY_SAMPLES:]
        for reference in self._references.values():
            reference.measure(self._history, self._position)
        pitches = {pitch for each in sounds for pitch in each.pitches if len(block.samples)}
        fresh = _without_tones(history, len(block.samples), pitches) if pitches else block.samples
        self._waiting = np.concatenate([self._waiting, fresh])

    def _follow(self, sounds: list[OwnSound], now_seconds: float) -> None:
        self._references = {
            sound: self._references.get(sound)
            or _Reference(sound, self._position - math.ceil((now_seconds - sound.started_seconds) * SAMPLE_RATE))
            for sound in sounds
        }


def without_traces(suppressed: Samples, microphone: Samples) -> Samples:
    """Silero hears speech however faint it is, so what is far weaker than the echo was becomes silence."""
    least_power = np.square(microphone).mean() * 10 ** (-_TRACE_DB / 10)
    pieces = np.array_split(suppressed, math.ceil(len(suppressed) / _PIECE_SAMPLES))
    return np.concatenate([each * (np.square(each).mean() > least_power) for each in pieces])


def _without_tones(history: Samples, count: int, pitches: set[int]) -> Samples:
    """The last `count` samples, through two notch filters for each pitch."""
    steps, response = np.arange(_NOTCH_SAMPLES), np.ones(1)
    for pitch in [*pitches] * 2:
        tone = np.exp(2j * np.pi * pitch / SAMPLE_RATE * steps)
        ringing = _NOTCH_DECAY**steps * tone.real
        response = np.convolve(response, (steps == 0) - ringing / abs(ringing.dot(tone)))[:_NOTCH_SAMPLES]
    return np.convolve(history[-count - _NOTCH_SAMPLES :], response, "valid")[1:].astype(np.float32)
