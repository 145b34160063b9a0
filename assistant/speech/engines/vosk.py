"""Vosk: one language a model, decoded as it is spoken, for machines too small for Whisper."""

import functools
import json
import re
import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.models.catalogue import catalogue
from assistant.speech.choices import model_folder
from assistant.speech.languages import language_code
from assistant.speech.recogniser import NOT_UNDERSTOOD, Heard, TimedWord, text_of
from assistant.speech.vocabulary import Respelling, with_vocabulary
from assistant.text import HAN
from assistant.threads import Progress

_CHINESE = re.compile(f"[{HAN}]+")
_LEAST_SIMILARITY, _SURE = 80, 0.95
_LEAST_CONFIDENCE = 0.4


def load_vosk(name: str, settings: Settings, progress: Progress) -> "Vosk":
    """A folder does not say which language it is for, so that is known only from the settings or the name."""
    language = name.removeprefix("vosk-") if name in catalogue() else language_code(settings.language)
    return Vosk(name, model_folder(name, progress), language, settings.vocabulary)


class _NativePath(str):
    """Vosk encodes a path as UTF-8, but on Windows reads it in the system's code page."""

    def encode(self, encoding: str = "utf-8", errors: str = "strict") -> bytes:
        return super().encode("mbcs" if sys.platform == "win32" else encoding, errors)


class Vosk:
    def __init__(self, name: str, folder: Path, language: str, vocabulary: Sequence[str]) -> None:
        try:
            import vosk
        except (ImportError, OSError):
            raise AssistantError("Vosk is not installed. Run 'pip install vosk', or use --engine whisper.") from None
        vosk.SetLogLevel(-2)
        try:
            model = vosk.Model(_NativePath(folder))
        except Exception:  # Vosk raises nothing more exact.
            raise AssistantError(f"Vosk cannot load {folder}. Choose the folder that holds 'am' and 'conf'.") from None
        self.name = name
        self.language = language
        self._vocabulary = vocabulary
        self._new_decoder = functools.partial(vosk.KaldiRecognizer, model, SAMPLE_RATE)

    def stream(self) -> "VoskStream":
        return VoskStream(self, self._new_decoder())

    def decode(
        self, samples: Samples, *, preview: bool = False, is_talk: bool = False, canceled: threading.Event | None = None
    ) -> Heard:
        stream = self.stream()
        stream.feed(samples)
        return stream.finish()

    def written(self, results: Sequence[dict[str, Any]]) -> list[TimedWord]:
        """Vosk cannot score another reading, so a term replaces only words that it is unsure of."""
        words: list[TimedWord] = []
        for each in results:
            if each["word"] not in ("[unk]", "<unk>", "<UNK>"):
                is_unspaced = words and _CHINESE.fullmatch(words[-1].text[-1] + each["word"][0])
                words.append(
                    TimedWord(each["start"], each["end"], " " * (not is_unspaced) + each["word"], each["conf"])
                )

        def supports(respelling: Respelling) -> bool:
            return any(word.confidence < _SURE for word in words[respelling.first : respelling.last + 1])

        return with_vocabulary(words, self._vocabulary, _LEAST_SIMILARITY, supports)


class VoskStream:
    def __init__(self, engine: Vosk, decoder: Any) -> None:
        self._engine = engine
        self._decoder = decoder
        self._decoder.SetWords(True)
        self._settled: list[dict[str, Any]] = []

    def feed(self, samples: Samples) -> str:
        pcm = (samples.clip(-1, 1) * 32_767).astype(np.int16)
        # Vosk looks for a pause once a call.
        for start in range(0, len(pcm), SAMPLE_RATE // 4):
            if self._decoder.AcceptWaveform(pcm[start : start + SAMPLE_RATE // 4].tobytes()):
                self._settle(self._decoder.Result())
        unsettled = json.loads(self._decoder.PartialResult())["partial"].split()
        untimed = [{"word": word, "start": 0, "end": 0, "conf": 1} for word in unsettled]
        return text_of(self._engine.written(self._settled + untimed))

    def finish(self) -> Heard:
        self._settle(self._decoder.FinalResult())
        heard = Heard.of(self._engine.written(self._settled), self._engine.language)
        if heard.words and np.mean([word.confidence for word in heard.words]) < _LEAST_CONFIDENCE:
            return replace(heard, rejected=NOT_UNDERSTOOD)
        return heard

    def _settle(self, result: str) -> None:
        self._settled += json.loads(result).get("result", [])
