"""Vosk: one language a model, decoded as it is spoken, for machines too small for Whisper."""

import functools
import json
import re
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.models.catalogue import catalogue
from assistant.speech.choices import model_folder
from assistant.speech.languages import language_code
from assistant.speech.recogniser import NO_SPEECH, NOT_UNDERSTOOD, Heard, TimedPhrase
from assistant.speech.spelling import with_vocabulary
from assistant.text import HAN
from assistant.threads import Progress

_SPACE_IN_CHINESE = re.compile(rf"(?<=[{HAN}]) (?=[{HAN}])")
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

    def decode(self, samples: Samples, *, preview: bool = False, canceled: threading.Event | None = None) -> Heard:
        stream = self.stream()
        stream.feed(samples)
        return stream.finish()

    def phrases(self, samples: Samples) -> list[TimedPhrase]:
        """What was said, in runs of words between pauses."""
        stream = self.stream()
        stream.feed(samples)
        stream.finish()
        return [
            TimedPhrase(run[0]["start"], run[-1]["end"], " " + self.written([word["word"] for word in run]))
            for run in stream.runs
        ]

    def written(self, words: Sequence[str]) -> str:
        text = _SPACE_IN_CHINESE.sub("", " ".join(word for word in words if word not in ("[unk]", "<unk>", "<UNK>")))
        # Vosk writes only dictionary words, so a term that it lacks comes out as several of them.
        return with_vocabulary(text, self._vocabulary, is_common=lambda word: len(word) < 4)


class VoskStream:
    def __init__(self, engine: Vosk, decoder: Any) -> None:
        self._engine = engine
        self._decoder = decoder
        self._decoder.SetWords(True)
        self.runs: list[list[dict[str, Any]]] = []

    def feed(self, samples: Samples) -> str:
        pcm = (samples.clip(-1, 1) * 32_767).astype(np.int16)
        # Vosk looks for a pause once a call.
        for start in range(0, len(pcm), SAMPLE_RATE // 4):
            if self._decoder.AcceptWaveform(pcm[start : start + SAMPLE_RATE // 4].tobytes()):
                self._settle(self._decoder.Result())
        unsettled = json.loads(self._decoder.PartialResult())["partial"].split()
        return self._engine.written([word["word"] for run in self.runs for word in run] + unsettled)

    def finish(self) -> Heard:
        self._settle(self._decoder.FinalResult())
        words = [word for run in self.runs for word in run]
        text = self._engine.written([word["word"] for word in words])
        if not text:
            return Heard("", self._engine.language, NO_SPEECH)
        is_sure = np.mean([word["conf"] for word in words]) >= _LEAST_CONFIDENCE
        return Heard(text, self._engine.language, "" if is_sure else NOT_UNDERSTOOD)

    def _settle(self, result: str) -> None:
        if run := json.loads(result).get("result"):
            self.runs.append(run)
