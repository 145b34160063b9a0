"""A linear echo filter: it learns what the room does to a sound, and subtracts that."""

import numpy as np

from assistant.audio.echo_canceller import STEP_SAMPLES
from assistant.audio.files import Samples

# The room is taken to ring for this many steps, each weaker than the last.
_STEPS, _DECAY = 20, 0.85
# The share by which the room may change in a step. The two devices' clocks drift apart, so it is never still.
_CHANGE = 0.02


class LinearEchoFilter:
    """A Kalman filter for each frequency. It leaves more echo than `EchoCanceller`, but a voice over it stays whole."""

    def __init__(self) -> None:
        self._played = np.zeros((_STEPS, STEP_SAMPLES + 1), np.complex64)
        self._room = np.zeros_like(self._played)
        self._uncertainty = (np.ones(self._room.shape) * _DECAY ** np.arange(_STEPS)[:, None]).astype(np.float32)
        self._voice_power = np.zeros(STEP_SAMPLES + 1, np.float32)
        self._previous = np.zeros(STEP_SAMPLES, np.float32)

    def subtract(self, microphone: Samples, reference: Samples) -> Samples:
        """Takes two blocks of the same whole number of steps."""
        steps = map(self._step, microphone.reshape(-1, STEP_SAMPLES), reference.reshape(-1, STEP_SAMPLES))
        return np.concatenate(list(steps))

    def _step(self, microphone: Samples, reference: Samples) -> Samples:
        played = self._played
        played[1:], played[0] = played[:-1], np.fft.rfft(np.concatenate([self._previous, reference]))
        self._previous = reference
        echo = np.fft.irfft((self._room * played).sum(axis=0))[STEP_SAMPLES:]
        rest: Samples = (microphone - echo).astype(np.float32)
        error = np.fft.rfft(np.concatenate([np.zeros_like(rest), rest]))
        # The louder the rest, the less is learned from it, since it is probably someone speaking.
        self._voice_power = (self._voice_power + np.abs(error) ** 2) / 2
        power = np.abs(played) ** 2
        gain = self._uncertainty / ((self._uncertainty * power).sum(axis=0) + 2 * self._voice_power + 1e-9)
        correction = np.fft.irfft(gain * played.conj() * error)[:, :STEP_SAMPLES]
        self._room += np.fft.rfft(correction, 2 * STEP_SAMPLES)
        self._uncertainty *= (1 - _CHANGE) * (1 - gain * power / 2)
        self._uncertainty += _CHANGE * np.abs(self._room) ** 2
        return rest
