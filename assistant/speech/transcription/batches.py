"""How each engine shares a recording's windows among the workers."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple, Protocol

from assistant.models.heap import release_freed_memory
from assistant.speech.engines.parakeet import Parakeet, Stretch
from assistant.speech.engines.timing import timed_words
from assistant.speech.engines.vosk import Vosk
from assistant.speech.engines.whisper_reader import EncodedWindow, WhisperReader
from assistant.speech.recogniser import Heard, TimedPhrase, gap_mark, text_of
from assistant.speech.windows import LONGEST_SOUND_SECONDS, SpeechWindow

Results = list[Future[list[Heard]]]

# The decoder's memory grows with the windows in a batch times the longest of them. An ordinary batch nearly reaches
# this, so that no rare one in a long recording sets a new peak.
_BATCH_FRAMES = 5600
# The language that Parakeet hears nearby settles a window that Whisper cannot place, and no other.
_VOTE_FOR_PARAKEETS_LANGUAGE = 0.5


class BegunWindow(NamedTuple):
    """A window, and the part of its work that needs no other window."""

    window: SpeechWindow
    step: Future[Any]


class Batches(Protocol):
    def begin(self, window: SpeechWindow, pool: Executor) -> BegunWindow: ...

    def finish(self, group: Sequence[BegunWindow], pool: Executor) -> Results:
        """Starts the rest of the work on some neighbouring windows."""


class VoskBatches:
    def __init__(self, vosk: Vosk) -> None:
        self._vosk = vosk

    def begin(self, window: SpeechWindow, pool: Executor) -> BegunWindow:
        return BegunWindow(window, pool.submit(self._read, window))

    def finish(self, group: Sequence[BegunWindow], pool: Executor) -> Results:
        return [each.step for each in group]

    def _read(self, window: SpeechWindow) -> list[Heard]:
        language, words = self._vosk.language, []
        for part, inside in window.placed(self._vosk.decode(window.samples).words):
            if not inside and part.longest_voiced_seconds > LONGEST_SOUND_SECONDS:
                inside = timed_words(part, [TimedPhrase(0, part.seconds, f" {gap_mark(language)}")], confidence=0)
            words += inside
        return [Heard.of(words, language)]


class WhisperBatches:
    """The encoder is bound by arithmetic, so it takes each window alone at its own length. The decoder is bound by
    reading its weights, so it takes several windows of like length together.
    """

    def __init__(self, reader: WhisperReader, workers: int) -> None:
        self._reader = reader
        self._workers = workers

    def begin(self, window: SpeechWindow, pool: Executor) -> BegunWindow:
        return BegunWindow(window, pool.submit(self._reader.encode, window))

    def finish(self, group: Sequence[BegunWindow], pool: Executor, votes: dict[str, float] | None = None) -> Results:
        """The pool starts work in order, so a batch only ever waits for encodings that are under way."""
        ordered = sorted(group, key=lambda each: -each.window.seconds)
        encodings = [each.step for each in ordered]
        results: Results = []
        first = 0
        while first < len(ordered):
            fair_share = math.ceil((len(ordered) - first) / max(self._workers - len(results), 1))
            count = min(fair_share, _BATCH_FRAMES // self._reader.whisper.decoder_frames(ordered[first].window.seconds))
            results.append(pool.submit(self._read, encodings[first : first + count], encodings, Counter(votes)))
            first += count
        return results

    def _read(
        self, batch: Sequence[Future[EncodedWindow]], neighbours: Sequence[Future[EncodedWindow]], votes: Counter[str]
    ) -> list[Heard]:
        for each in neighbours:
            votes.update(each.result().language_chances)
        # The encoder's and the decoder's buffers differ in size, so what one frees would pile up under the other.
        release_freed_memory()
        passages = self._reader.read([each.result() for each in batch], votes.most_common(1)[0][0])
        release_freed_memory()
        return passages


class ParakeetBatches:
    """Parakeet reads every window. Whisper is loaded only if it doubts something.

    That holds in the middle of Mandarin too: Whisper gives a window one language, and would lose a sentence in another.
    """

    def __init__(self, parakeet: Parakeet, whisper: Callable[[], WhisperBatches]) -> None:
        self._parakeet = parakeet
        self._whisper = functools.cache(whisper)

    def release_whisper(self) -> None:
        self._whisper.cache_clear()
        release_freed_memory()

    def begin(self, window: SpeechWindow, pool: Executor) -> BegunWindow:
        return BegunWindow(window, pool.submit(self._parakeet.read, window))

    def finish(self, group: Sequence[BegunWindow], pool: Executor) -> Results:
        passages: list[Heard] = []
        doubted: list[SpeechWindow] = []
        for each in group:
            stretches: list[Stretch] = each.step.result()
            trusted = [stretch.words for stretch in stretches if stretch.words and not stretch.is_doubted]
            language = self._parakeet.language_of(" ".join(map(text_of, trusted))) if trusted else ""
            passages += [Heard.of(words, language) for words in trusted if language]
            doubted += [stretch.window for stretch in stretches if stretch.is_doubted or (trusted and not language)]
        first: Future[list[Heard]] = Future()
        first.set_result(passages)
        if not doubted:
            return [first]
        whisper, votes = self._whisper(), {each.language: _VOTE_FOR_PARAKEETS_LANGUAGE for each in passages}
        return [first, *whisper.finish([whisper.begin(window, pool) for window in doubted], pool, votes)]
