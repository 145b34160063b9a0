"""Whisper for one utterance at a time, quickly enough to finish inside the pause."""

import re
import threading
from typing import Any

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.config import Settings
from assistant.locales import language_of
from assistant.speech.engines.guards import is_looping, is_noise, repeats_prompt, spoken_part
from assistant.speech.engines.whisper import FULL_WINDOW_SECONDS, Whisper, WhisperReading
from assistant.speech.recogniser import Heard
from assistant.speech.spelling import in_simplified, vocabulary_prompt, with_vocabulary
from assistant.speech.vad import FRAME_SAMPLES, VoiceActivity, whole_frames

# A short command has no context of its own. These say what kind of thing is coming; the Chinese one also shows that
# Latin names stay as they are. A sound may come out as one of them, so none may do anything that is hard to undo.
_PROMPTS = {
    "en": "How is the weather? Set a timer. Remind me tomorrow. Add it to my list. Pause, resume, stop.",
    "zh": "天气怎么样？设个计时器，提醒我，加到清单。打开 Word 很慢。",
}
# A language that is at least this likely, as a share of the likeliest, is tried as well.
_CLOSE_LANGUAGE_SHARE = 0.02
_MIXED_HEAD_START = 0.5
_LEAST_VOICE_PROBABILITY = 0.25
# A short command has little context to go by, and leaves time in the pause to weigh several readings.
_SHORT_SECONDS, _SHORT_BEAM_SIZE = 3.5, 4
_CANCELED = Heard("", "", "canceled")


class LiveWhisper:
    def __init__(self, name: str, whisper: Whisper, languages: list[str], settings: Settings) -> None:
        self.name = name
        self._whisper = whisper
        self._languages = languages
        self._vocabulary = settings.vocabulary
        self._taught = (*settings.vocabulary, *settings.wake_words)
        self._warm()

    def _warm(self) -> None:
        """The first call of each stage compiles its kernels, and shows whether the model knows the languages."""
        encoded = self._whisper.encode(np.zeros(SAMPLE_RATE, np.float32), window_seconds=2)
        known = self._whisper.languages(encoded)
        self._languages = [each for each in self._languages if each in known] or self._languages
        self._whisper.decode([encoded], self._languages[0], speech_seconds=0)
        in_simplified("", "zh")

    def stream(self) -> None:
        return None

    def decode(self, samples: Samples, *, preview: bool = False, canceled: threading.Event | None = None) -> Heard:
        canceled = canceled or threading.Event()
        voiced = VoiceActivity().probabilities(whole_frames(samples)) > _LEAST_VOICE_PROBABILITY
        if not voiced.any():
            return Heard("", "", "no speech")
        if canceled.is_set():
            return _CANCELED
        encoded = self._whisper.encode(samples)
        if canceled.is_set():
            return _CANCELED
        chances = self._whisper.languages(encoded)
        beam_size = _SHORT_BEAM_SIZE if len(samples) < _SHORT_SECONDS * SAMPLE_RATE and not preview else 1
        readings = {}
        for language in self._likely(chances)[: 1 if preview else 2]:
            if canceled.is_set():
                return _CANCELED
            readings[language] = self._read(
                encoded, samples, language, prompt=self._prompt(language), beam_size=beam_size
            )
        language = max(readings, key=lambda each: _merit(readings[each]))
        reading = readings[language]
        if is_looping(reading):
            if preview or canceled.is_set():
                return Heard("", language, "not understood")
            # If a full window gives the repetition too, and then ends, it was really said.
            reading = self._read(self._whisper.encode(samples, FULL_WINDOW_SECONDS), samples, language, timestamps=True)
            if reading.overran:
                return Heard("", language, "not understood")
        text = spoken_part(in_simplified(reading.text, language), reading).strip()
        voiced_seconds = voiced.sum() * FRAME_SAMPLES / SAMPLE_RATE
        if not text or is_noise(reading, chances, voiced_seconds) or repeats_prompt(reading, self._prompt(language)):
            return Heard("", language, "no speech")
        return Heard(with_vocabulary(text, self._vocabulary, self._whisper.is_common), language)

    def _likely(self, chances: dict[str, float]) -> list[str]:
        ranked = sorted(self._languages, key=lambda each: -chances.get(each, 0))
        return [each for each in ranked if chances.get(each, 0) >= chances.get(ranked[0], 0) * _CLOSE_LANGUAGE_SHARE]

    def _prompt(self, language: str) -> str:
        return vocabulary_prompt(self._taught, language, _PROMPTS.get(language, ""))

    def _read(self, encoded: Samples, samples: Samples, language: str, **options: Any) -> WhisperReading:
        return self._whisper.decode([encoded], language, speech_seconds=len(samples) / SAMPLE_RATE, **options)[0]


def _merit(reading: WhisperReading) -> float:
    """Read as English, "打开 Chrome" is a confident "Chrome", so a reading in two scripts has a head start."""
    is_mixed = language_of(reading.text) == "zh" and re.search("[A-Za-z]{2}", reading.text)
    return reading.mean_log_probability + (_MIXED_HEAD_START if is_mixed else 0)
