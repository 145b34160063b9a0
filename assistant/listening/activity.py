"""Cuts audio into frames and tells which are speech: webrtcvad is the cheap gate, and Silero confirms."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import webrtcvad

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.vad import FRAME_SAMPLES, VoiceActivity

FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE

# Silero's own thresholds: speech starts at the first and lasts down to the second.
_STARTS_AT = 0.5
_LASTS_TO = 0.35
# webrtcvad takes 30 ms at most.
_GATE_SAMPLES = 480


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


@dataclass(frozen=True)
class Frame:
    samples: Samples
    ended_seconds: float
    speech: bool


class SpeechDetector:
    def __init__(self) -> None:
        self._silero = VoiceActivity()
        self.reset()

    def reset(self) -> None:
        self._gate = webrtcvad.Vad(2)
        self._unjudged: deque[Samples] = deque(maxlen=frames_in(0.3))
        self._awake_frames = 0
        self._speech = False
        self._rest = np.zeros(0, np.float32)

    def frames(self, block: Samples, ended_seconds: float) -> Iterator[Frame]:
        """The frames that this block completes. They do not depend on how the audio is cut into blocks."""
        samples = np.concatenate([self._rest, block])
        self._rest = samples[len(samples) - len(samples) % FRAME_SAMPLES :]
        for end in range(FRAME_SAMPLES, len(samples) + 1, FRAME_SAMPLES):
            frame = samples[end - FRAME_SAMPLES : end]
            self._speech = self._probability(frame) >= (_LASTS_TO if self._speech else _STARTS_AT)
            yield Frame(frame, ended_seconds - (len(samples) - end) / SAMPLE_RATE, self._speech)

    def _probability(self, frame: Samples) -> float:
        pcm = (frame[:_GATE_SAMPLES].clip(-1, 1) * 32_767).astype(np.int16).tobytes()
        if self._gate.is_speech(pcm, SAMPLE_RATE) or self._speech:
            if not self._awake_frames:
                self._wake()
            self._awake_frames = frames_in(1.0)
        if not self._awake_frames:
            self._unjudged.append(frame)
            return 0.0
        self._awake_frames -= 1
        return self._silero.probability(frame)

    def _wake(self) -> None:
        """Silero judges a sound by what came before it."""
        self._silero.reset()
        if self._unjudged:
            self._silero.probabilities(np.concatenate(self._unjudged))
            self._unjudged.clear()
