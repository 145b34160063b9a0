"""Two recognisers, one result: Parakeet reads each utterance, and Whisper reads what Parakeet doubts."""

import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.models.heap import release_freed_memory
from assistant.speech.choices import PARAKEET, model_folder
from assistant.speech.engines.parakeet import Parakeet, load_transducer
from assistant.speech.engines.sizing import live_threads
from assistant.speech.engines.whisper import Whisper
from assistant.speech.engines.whisper_live import LONGEST_COMMAND_SECONDS, LiveWhisper
from assistant.speech.languages import live_languages
from assistant.speech.recogniser import CANCELED, NO_SPEECH, NOT_UNDERSTOOD, Heard, TimedWord, joined, text_of
from assistant.speech.windows import SpeechWindow, whole_window
from assistant.threads import no_progress

# Whisper loads in less time than a word takes to say, so it need not stay long.
_IDLE_SECONDS = 15.0
_FEW_WORDS, _LEAST_CONFIDENCE_IN_FEW_WORDS = 5, 0.78


class LiveRecogniser:
    """Works with either recogniser alone, until the other is there."""

    def __init__(self, settings: Settings) -> None:
        # Empty while no Whisper model is on disk.
        self.whisper_name = ""
        self._settings = settings
        self._languages = live_languages(settings)
        self._parakeet: Parakeet | None = None
        self._whisper: LiveWhisper | None = None
        self._loading = threading.Lock()
        self._idle: threading.Timer | None = None

    @property
    def name(self) -> str:
        return PARAKEET if self._parakeet else self.whisper_name

    def load_parakeet(self) -> None:
        transducer = load_transducer(live_threads(self._settings), no_progress)
        transducer.search(transducer.encode(np.zeros(SAMPLE_RATE // 4, np.float32)))  # The first call is the slowest.
        self._parakeet = Parakeet(transducer, self._languages, self._settings.vocabulary)
        self._release_when_idle()

    def load_whisper(self) -> LiveWhisper:
        with self._loading:
            if not self._whisper or self._whisper.name != self.whisper_name:
                name, settings = self.whisper_name, self._settings
                model = Whisper(model_folder(name, no_progress), settings.device, threads=live_threads(settings))
                self._whisper = LiveWhisper(name, model, self._languages, settings)
            whisper = self._whisper
        self._release_when_idle()
        return whisper

    def stream(self) -> None:
        """An utterance begins. Whisper may be needed inside the pause, so it loads while the user speaks."""
        if self._parakeet and self.whisper_name:
            threading.Thread(target=self._load_ahead, daemon=True).start()

    def decode(
        self, samples: Samples, *, preview: bool = False, is_talk: bool = False, canceled: threading.Event | None = None
    ) -> Heard:
        canceled = canceled or threading.Event()
        if preview and not self._parakeet:
            return Heard("", "", CANCELED)  # A pass of Whisper cannot be interrupted, and would delay the real one.
        window = whole_window(samples)
        if not window.voiced.any():
            return Heard("", "", NO_SPEECH)
        if not self._parakeet:
            return self.load_whisper().read(window, canceled)
        try:
            stretches = self._parakeet.read(window, canceled)
        except CancelledError:
            return Heard("", "", CANCELED)
        words = [word for each in stretches if not (preview and each.is_doubted) for word in each.words]
        language = self._parakeet.language_of(text_of(words))
        if preview and is_talk and not words:
            return replace(Heard.of([word for each in stretches for word in each.words], ""), rejected=NOT_UNDERSTOOD)
        if preview:
            is_sure = bool(words and language) and not any(each.is_doubted for each in stretches)
            return replace(Heard.of(words, language), is_sure=is_sure)
        if not (words and language) or (not is_talk and self._needs_second_opinion(words)):
            return self._second_reading(window, canceled)
        if window.seconds > LONGEST_COMMAND_SECONDS:
            return joined(
                [
                    self._second_reading(each.window, canceled) if each.is_doubted else Heard.of(each.words, language)
                    for each in stretches
                ]
            )
        # A command may mix languages, and then only the whole makes sense.
        if any(each.is_doubted for each in stretches):
            return self._second_reading(window, canceled)
        return Heard.of(words, language)

    def _needs_second_opinion(self, words: list[TimedWord]) -> bool:
        """A few words give Parakeet no context. Whisper expects a command, and from `small` up it does better."""
        is_unsure = min(word.confidence for word in words) < _LEAST_CONFIDENCE_IN_FEW_WORDS
        return is_unsure and len(words) <= _FEW_WORDS and self.whisper_name not in ("", "tiny", "base")

    def _second_reading(self, window: SpeechWindow, canceled: threading.Event) -> Heard:
        return self.load_whisper().read(window, canceled) if self.whisper_name else Heard("", "", NOT_UNDERSTOOD)

    def _load_ahead(self) -> None:
        # If it cannot be loaded, the utterance that needs it says so.
        with suppress(AssistantError):
            self.load_whisper()

    def _release_when_idle(self) -> None:
        with self._loading:
            if self._idle:
                self._idle.cancel()
            if self._parakeet and self._whisper:
                self._idle = threading.Timer(_IDLE_SECONDS, self._release)
                self._idle.daemon = True
                self._idle.start()

    def _release(self) -> None:
        """A reading that is under way keeps the model until it ends."""
        with self._loading:
            self._whisper = None
        release_freed_memory()
