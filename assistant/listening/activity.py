"""Cuts audio into frames and tells which are speech: webrtcvad is the cheap gate, and Silero confirms."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import webrtcvad

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.listening.frames import Frame, frames_in
from assistant.listening.hesitation import HesitationDetector
from assistant.listening.nearest_voice import NearestVoice
from assistant.speech.vad import FRAME_SAMPLES, VoiceActivity

# Silero's own thresholds: speech starts at the first and lasts down to the second. Lower ones find some
# more one-word commands in noise, and send far more noises to the recogniser.
_STARTS_AT = 0.5
_LASTS_TO = 0.35
# webrtcvad takes 30 ms at most.
_GATE_SAMPLES = 480
_AWAKE_AFTER_SOUND_FRAMES = frames_in(0.5)
# No longer: left running after one voice, Silero misses a short word from a less clear one.
_AWAKE_AFTER_SPEECH_FRAMES = frames_in(1)
# Silero misses soft speech, so it hears the audio turned up.
_WANTED_PEAK_DB = -20
_MOST_GAIN_DB = 20
_PEAK_FALL_DB_A_FRAME = 0.1


class SpeechDetector:
    """Turns blocks of audio into frames that are marked as speech or not. One detector follows one stream."""

    def __init__(self) -> None:
        self._silero = VoiceActivity()
        self.reset()

    def reset(self) -> None:
        self._gate = webrtcvad.Vad(1)
        self.nearest = NearestVoice()
        self._hesitation = HesitationDetector()
        self._unjudged: deque[Samples] = deque(maxlen=frames_in(0.3))
        self._awake_frames = 0
        self._peak_db = -math.inf
        self._speech = False
        self._rest = np.zeros((2, 0), np.float32)

    def frames(
        self, block: Samples, ended_seconds: float, *, judged: Samples | None = None, every_voice: bool = False
    ) -> Iterator[Frame]:
        """The frames that this block completes. They do not depend on how the audio is cut into blocks.

        `judged` is another version of the block, in which to look for speech.
        """
        pair = np.concatenate([self._rest, [block, block if judged is None else judged]], axis=1)
        count = pair.shape[1]
        self._rest = pair[:, count - count % FRAME_SAMPLES :]
        for end in range(FRAME_SAMPLES, count + 1, FRAME_SAMPLES):
            samples, to_judge = pair[:, end - FRAME_SAMPLES : end]
            yield self._judge(Frame(samples, ended_seconds - (count - end) / SAMPLE_RATE, False), to_judge, every_voice)

    def _judge(self, frame: Frame, samples: Samples, every_voice: bool) -> Frame:
        level_db = 10 * math.log10(float(samples.dot(samples)) / FRAME_SAMPLES + 1e-12)
        self._peak_db = max(level_db, self._peak_db - _PEAK_FALL_DB_A_FRAME)
        probability = self._probability(samples)
        self._speech = probability >= (_LASTS_TO if self._speech else _STARTS_AT)
        frame = replace(frame, speech=True) if self._speech else frame
        if every_voice:
            self.nearest.reset()
        else:
            frame = self.nearest.judge(frame, samples)
        continues = self._hesitation.continues(samples, level_db, probability, frame.speech)
        return replace(frame, speech=True) if continues and not self.nearest.is_among_others else frame

    def _probability(self, samples: Samples) -> float:
        pcm = (samples[:_GATE_SAMPLES].clip(-1, 1) * 32_767).astype(np.int16).tobytes()
        if self._gate.is_speech(pcm, SAMPLE_RATE) or self._speech:
            if not self._awake_frames:
                self._wake()
            awake_frames = _AWAKE_AFTER_SPEECH_FRAMES if self._speech else _AWAKE_AFTER_SOUND_FRAMES
            self._awake_frames = max(self._awake_frames, awake_frames)
        if not self._awake_frames:
            self._unjudged.append(samples)
            return 0.0
        self._awake_frames -= 1
        return self._silero.probability(self._turned_up(samples))

    def _wake(self) -> None:
        """Silero judges a sound by what came before it."""
        self._silero.reset()
        if self._unjudged:
            self._silero.probabilities(self._turned_up(np.concatenate(self._unjudged)))
            self._unjudged.clear()

    def _turned_up(self, samples: Samples) -> Samples:
        gain_db = min(max(_WANTED_PEAK_DB - self._peak_db, 0), _MOST_GAIN_DB)
        return samples * np.float32(10 ** (gain_db / 20))
