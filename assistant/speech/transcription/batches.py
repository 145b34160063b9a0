"""Reads many windows at once, and reads again those that went wrong."""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

from assistant.models.heap import release_freed_memory
from assistant.speech.engines.timing import timed_words
from assistant.speech.engines.vosk import Vosk
from assistant.speech.engines.whisper import Whisper
from assistant.speech.engines.whisper_reader import EncodedWindow, WhisperReader
from assistant.speech.transcription.segments import Segment, segments_of
from assistant.speech.windows import SpeechWindow

Results = list[Future[list[Segment]]]

# The decoder's memory grows with the windows in a batch times the longest of them. An ordinary batch nearly reaches
# this, so that no rare one in a long recording sets a new peak.
_BATCH_FRAMES = 5600


class Begun(NamedTuple):
    """A window, and the part of its work that needs no other window."""

    window: SpeechWindow
    step: Future[Any]


class VoskBatches:
    def __init__(self, vosk: Vosk) -> None:
        self._vosk = vosk

    def begin(self, window: SpeechWindow, pool: Executor) -> Begun:
        return Begun(window, pool.submit(self._read, window))

    def finish(self, group: Sequence[Begun], pool: Executor) -> Results:
        return [each.step for each in group]

    def _read(self, window: SpeechWindow) -> list[Segment]:
        return list(segments_of(timed_words(window, self._vosk.phrases(window.samples)), self._vosk.language))


class WhisperBatches:
    """The encoder is bound by arithmetic, so it takes each window alone at its own length. The decoder is bound by
    reading its weights, so it takes several windows of like length together.
    """

    def __init__(self, whisper: Whisper, workers: int, language: str, vocabulary: Sequence[str]) -> None:
        self._whisper = whisper
        self._workers = workers
        self._reader = WhisperReader(whisper, [language] if language else [], vocabulary)

    def begin(self, window: SpeechWindow, pool: Executor) -> Begun:
        return Begun(window, pool.submit(self._reader.encode, window))

    def finish(self, group: Sequence[Begun], pool: Executor) -> Results:
        """The pool starts work in order, so a batch only ever waits for encodings that are under way."""
        ordered = sorted(group, key=lambda each: -each.window.seconds)
        encodings = [each.step for each in ordered]
        results: Results = []
        first = 0
        while first < len(ordered):
            fair_share = math.ceil((len(ordered) - first) / max(self._workers - len(results), 1))
            count = min(fair_share, _BATCH_FRAMES // self._whisper.decoder_frames(ordered[first].window.seconds))
            results.append(pool.submit(self._read_batch, encodings[first : first + count], encodings))
            first += count
        return results

    def _read_batch(
        self, batch: Sequence[Future[EncodedWindow]], neighbours: Sequence[Future[EncodedWindow]]
    ) -> list[Segment]:
        votes: Counter[str] = Counter()
        for each in neighbours:
            votes.update(each.result().language_chances)
        # The encoder's and the decoder's buffers differ in size, so what one frees would pile up under the other.
        release_freed_memory()
        passages = self._reader.read([each.result() for each in batch], votes.most_common(1)[0][0])
        release_freed_memory()
        return [segment for each in passages for segment in segments_of(each.words, each.language)]
