"""Whisper for one utterance at a time, quickly enough to finish inside the pause."""

import re
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.config import Settings
from assistant.locales import word_lists
from assistant.speech.engines.chinese import in_usual_script
from assistant.speech.engines.guards import is_doubled, is_looping, is_noise, is_too_short, repeats_prompt, spoken_part
from assistant.speech.engines.whisper import FULL_WINDOW_SECONDS, Whisper, WhisperReading
from assistant.speech.engines.whisper_reader import EncodedWindow, WhisperReader
from assistant.speech.recogniser import CANCELED, NO_SPEECH, NOT_UNDERSTOOD, Heard, TimedPhrase, gap_mark, joined
from assistant.speech.vocabulary import prompted_terms, whisper_prompt
from assistant.speech.windows import LONGEST_SOUND_SECONDS, SpeechWindow
from assistant.text import CJK

# Anything longer is read as a recording is, with timestamps that show whether a passage was skipped.
LONGEST_COMMAND_SECONDS = 8
# A language that is at least this likely, as a share of the likeliest, is tried as well.
_CLOSE_LANGUAGE_SHARE = 0.02
_MIXED_HEAD_START = 0.5
# A short command has little context to go by, and leaves time in the pause to weigh several readings.
_SHORT_SECONDS, _SHORT_BEAM_SIZE = 3.5, 4


class LiveWhisper:
    def __init__(self, name: str, whisper: Whisper, languages: Sequence[str], settings: Settings) -> None:
        self.name = name
        self._whisper = whisper
        self._languages = [each for each in languages if whisper.knows(each)] or list(languages)
        self._settings = settings
        self._reader = WhisperReader(whisper, self._languages, settings.vocabulary)

    def warm(self) -> None:
        """The first call of each stage compiles its kernels."""
        encoded = self._whisper.encode(np.zeros(SAMPLE_RATE, np.float32), window_seconds=2)
        self._whisper.languages(encoded)
        self._whisper.decode([encoded], self._languages[0], speech_seconds=0)
        for language in self._languages:
            in_usual_script("", language)

    def read(self, window: SpeechWindow, canceled: threading.Event) -> Heard:
        if canceled.is_set():
            return Heard("", "", CANCELED)
        frames = self._whisper.encode(window.samples)
        if canceled.is_set():
            return Heard("", "", CANCELED)
        encoded = EncodedWindow(window, frames, self._whisper.languages(frames))
        languages = self._likely(encoded.language_chances)[:2]
        if window.seconds <= LONGEST_COMMAND_SECONDS:
            heard = self._command(encoded, languages, canceled)
            is_whole = window.longest_voiced_seconds <= LONGEST_SOUND_SECONDS or not is_too_short(
                heard.text, window.voiced_seconds
            )
            if is_whole or canceled.is_set():
                return heard
        heard = joined(self._reader.read([encoded], languages[0]) or [Heard("", languages[0], NO_SPEECH)])
        return Heard("", heard.language, NOT_UNDERSTOOD) if heard.text == gap_mark(heard.language) else heard

    def _command(self, encoded: EncodedWindow, languages: list[str], canceled: threading.Event) -> Heard:
        window = encoded.window
        beam_size = _SHORT_BEAM_SIZE if window.seconds < _SHORT_SECONDS else 1
        readings = {}
        for language in languages:
            if canceled.is_set():
                return Heard("", "", CANCELED)
            options = {"prompt": self._prompt(language), "beam_size": beam_size}
            readings[language] = self._read(encoded.frames, window, language, **options)
        language = max(readings, key=lambda each: _merit(readings[each]))
        reading = readings[language]
        if is_looping(reading) or is_doubled(reading.text):
            if canceled.is_set():
                return Heard("", language, NOT_UNDERSTOOD)
            # If a full window gives the repetition too, and then ends, it was really said.
            full = self._whisper.encode(window.samples, FULL_WINDOW_SECONDS)
            reading = self._read(full, window, language, timestamps=True)
            if reading.overran:
                return Heard("", language, NOT_UNDERSTOOD)
        text = spoken_part(in_usual_script(reading.text, language), reading).strip()
        is_sound = is_noise(reading, encoded.language_chances, window.voiced_seconds)
        if not text or is_sound or repeats_prompt(reading, self._prompt(language)):
            return Heard("", language, NO_SPEECH)
        return self._reader.written(encoded, [TimedPhrase(0, window.seconds, f" {text}")], reading, language)

    def _likely(self, chances: dict[str, float]) -> list[str]:
        ranked = sorted(self._languages, key=lambda each: -chances.get(each, 0))
        return [each for each in ranked if chances.get(each, 0) >= chances.get(ranked[0], 0) * _CLOSE_LANGUAGE_SHARE]

    def _prompt(self, language: str) -> str:
        terms = (*prompted_terms(self._settings.vocabulary, language), *self._settings.wake_words)
        return whisper_prompt(terms, language, word_lists(language, "speech").get("prompt", ""))

    def _read(self, frames: Samples, window: SpeechWindow, language: str, **options: Any) -> WhisperReading:
        return self._whisper.decode([frames], language, speech_seconds=window.seconds, **options)[0]


def _merit(reading: WhisperReading) -> float:
    """Read as English, a Mandarin order to open Chrome is a confident "Chrome", so two scripts have a head start."""
    is_mixed = re.search(f"[{CJK}]", reading.text) and re.search("[A-Za-z]{2}", reading.text)
    return reading.mean_log_probability + (_MIXED_HEAD_START if is_mixed else 0)
