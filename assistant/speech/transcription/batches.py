"""Reads many windows at once, and reads again those that went wrong."""

import math
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from assistant.audio.files import Samples
from assistant.models.heap import release_freed_memory
from assistant.speech.engines.guards import is_looping, is_noise, spoken_part, without_loops
from assistant.speech.engines.timing import timed_words
from assistant.speech.engines.vosk import Vosk
from assistant.speech.engines.whisper import Whisper, WhisperReading
from assistant.speech.recogniser import TimedPhrase
from assistant.speech.spelling import in_simplified, vocabulary_prompt, with_vocabulary
from assistant.speech.transcription.segments import Segment, segments_of
from assistant.speech.windows import FRAME_SECONDS, SpeechWindow

Results = list[Future[list[Segment]]]

# The decoder's memory grows with the windows in a batch times the longest of them. An ordinary batch nearly reaches
# this, so that no rare one in a long recording sets a new peak.
_BATCH_FRAMES = 5600
_SURE_OF_LANGUAGE = 0.8
_SHORTEST_SECONDS_TO_HALVE = 4
_LONGEST_UNREAD_SECONDS = 1.2
# Even slow speech has about twice as many.
_LEAST_BYTES_PER_VOICED_SECOND = 6


class Begun(NamedTuple):
    """A window, and the part of its work that needs no other window."""

    window: SpeechWindow
    step: Future[Any]


class _Encoded(NamedTuple):
    window: SpeechWindow
    frames: Samples
    language_chances: dict[str, float]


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
        self._language = language
        self._vocabulary = vocabulary

    def begin(self, window: SpeechWindow, pool: Executor) -> Begun:
        return Begun(window, pool.submit(self._encode, window))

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

    def _encode(self, window: SpeechWindow) -> _Encoded:
        frames = self._whisper.encode(window.samples)
        return _Encoded(window, frames, {self._language: 1.0} if self._language else self._whisper.languages(frames))

    def _read_batch(self, batch: Sequence[Future[_Encoded]], neighbours: Sequence[Future[_Encoded]]) -> list[Segment]:
        votes: Counter[str] = Counter()
        for each in neighbours:
            votes.update(each.result().language_chances)
        # The encoder's and the decoder's buffers differ in size, so what one frees would pile up under the other.
        release_freed_memory()
        segments = self._read([each.result() for each in batch], votes.most_common(1)[0][0], beam_size=1)
        release_freed_memory()
        return segments

    def _read(self, batch: Sequence[_Encoded], usual_language: str, beam_size: int) -> list[Segment]:
        """Read in the wrong language, speech comes out translated; so a window that is sure of its own keeps it."""
        by_language: dict[str, list[_Encoded]] = {}
        for each in batch:
            sure = (code for code, chance in each.language_chances.items() if chance >= _SURE_OF_LANGUAGE)
            by_language.setdefault(next(sure, usual_language), []).append(each)
        segments = []
        for language, group in by_language.items():
            readings = self._whisper.decode(
                [each.frames for each in group],
                language,
                speech_seconds=max(each.window.seconds for each in group),
                prompt=vocabulary_prompt(self._vocabulary, language),
                timestamps=True,
                beam_size=beam_size,
            )
            for each, reading in zip(group, readings, strict=True):
                segments += self._checked(each, reading, language)
        return segments

    def _checked(self, encoded: _Encoded, reading: WhisperReading, language: str) -> list[Segment]:
        window = encoded.window
        reading = _within_speech(window, reading)
        if window.seconds >= _SHORTEST_SECONDS_TO_HALVE and (is_looping(reading) or _skips_speech(window, reading)):
            halves = [self._encode(half) for half in window.halves() if half.voiced.any()]
            return self._read(halves, language, beam_size=2)
        if is_noise(reading, encoded.language_chances, _longest_voiced_seconds(window)):
            return []
        phrases = reading.phrases
        if reading.overran:
            phrases = [TimedPhrase(0, window.seconds, without_loops(reading.text))]
        written = [replace(phrase, text=self._written(phrase.text, reading, language)) for phrase in phrases]
        return list(segments_of(timed_words(window, written), language))

    def _written(self, text: str, reading: WhisperReading, language: str) -> str:
        text = spoken_part(in_simplified(text, language), reading)
        return with_vocabulary(text, self._vocabulary, self._whisper.is_common)


def _within_speech(window: SpeechWindow, reading: WhisperReading) -> WhisperReading:
    """A loop mostly begins where the speech ends, and then all that comes before it is sound."""
    last_seconds = np.flatnonzero(window.voiced)[-1] * FRAME_SECONDS
    phrases = reading.phrases[:1] + [each for each in reading.phrases[1:] if each.start_seconds < last_seconds]
    return reading if phrases == reading.phrases else replace(reading, phrases=phrases, overran=False)


def _skips_speech(window: SpeechWindow, reading: WhisperReading) -> bool:
    """Whisper may stop early or jump a sentence, above all where the speaker changes."""
    unread = window.voiced
    for phrase in reading.phrases:
        span = unread[round(phrase.start_seconds / FRAME_SECONDS) : round(phrase.end_seconds / FRAME_SECONDS)]
        if span.sum() * FRAME_SECONDS <= 1 + len(phrase.text.encode()) / _LEAST_BYTES_PER_VOICED_SECOND:
            span[:] = False
    return bool(unread.sum() * FRAME_SECONDS > _LONGEST_UNREAD_SECONDS)


def _longest_voiced_seconds(window: SpeechWindow) -> float:
    silent_at = np.flatnonzero(np.concatenate([[True], ~window.voiced, [True]]))
    return float(np.diff(silent_at).max() * FRAME_SECONDS)
