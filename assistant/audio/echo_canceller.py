"""Acoustic echo cancellation, with WebRTC's canceller as LiveKit packages it. Nothing here uses the network."""

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples

# WebRTC works on 10 ms at a time.
STEP_SAMPLES = SAMPLE_RATE // 100
_FULL_SCALE = 32_767


class EchoCanceller:
    """Removes what a loudspeaker played from what a microphone heard. One canceller follows one pair of streams.

    The echo must come after its reference, by less than half a second. It takes about a second of sound to learn the
    room, and as long again whenever that delay changes. Until then it also removes much of a voice that speaks over it.
    """

    def __init__(self) -> None:
        from livekit import rtc

        self._rtc = rtc
        self._processor = rtc.AudioProcessingModule(echo_cancellation=True)
        self._rest = np.zeros((2, 0), np.int16)

    def cancel(self, microphone: Samples, reference: Samples) -> Samples:
        """Takes two blocks of one length, at 16 kHz. What does not fill a last step comes out with the next call."""
        pair = (np.stack([microphone, reference]).clip(-1, 1) * _FULL_SCALE).astype(np.int16)
        pair = np.concatenate([self._rest, pair], axis=1)
        pair, self._rest = np.split(pair, [pair.shape[1] // STEP_SAMPLES * STEP_SAMPLES], axis=1)
        cleaned = bytearray()
        for step in pair.reshape(2, -1, STEP_SAMPLES).swapaxes(0, 1):
            heard, played = (self._rtc.AudioFrame(bytearray(each), SAMPLE_RATE, 1, STEP_SAMPLES) for each in step)
            self._processor.process_reverse_stream(played)
            self._processor.process_stream(heard)
            cleaned += heard.data
        return (np.frombuffer(cleaned, np.int16) / _FULL_SCALE).astype(np.float32)
