"""Parakeet reads first: it gives timed words, and says which stretches it doubts, for Whisper to read."""

import functools
import math
import re
import threading
import weakref
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from assistant.locales import DEFAULT, LANGUAGES, word_lists
from assistant.models.cache import ensure
from assistant.speech.choices import PARAKEET, PARAKEET_LANGUAGES
from assistant.speech.engines.transducer import STEP_SECONDS, Emission, Transducer
from assistant.speech.recogniser import TimedWord, text_of
from assistant.speech.windows import FRAME_SECONDS, SpeechWindow, longest_run_seconds
from assistant.text import words as plain_words
from assistant.threads import Progress

_OTHER_SCRIPTS = {"[\u0400-\u04ff]": {"bg", "ru", "uk"}, "[\u0370-\u03ff]": {"el"}}
_LEAST_WORDS_TO_TELL_LANGUAGE = 6
_LEAST_MEAN_CONFIDENCE = 0.65
_SHORTEST_WORD_SECONDS = 0.25
_WORD_REACH_SECONDS = 0.16
_DRAWN_OUT_SECONDS = 0.25
_LONGEST_UNREAD_SECONDS = 0.7

_loaded: "weakref.WeakSet[Transducer]" = weakref.WeakSet()


class Stretch(NamedTuple):
    """Speech between pauses, and Parakeet's words for it, timed in the recording."""

    window: SpeechWindow
    words: list[TimedWord]
    is_doubted: bool


def load_transducer(threads: int, progress: Progress) -> Transducer:
    """A recording that is transcribed while the assistant listens shares its copy."""
    if not (transducer := next((each for each in _loaded if each.threads >= threads), None)):
        _loaded.add(transducer := Transducer(ensure(PARAKEET, progress), threads))
    return transducer


class Parakeet:
    """`languages` are those that the user speaks. With `any_language`, others may be heard too."""

    def __init__(
        self, transducer: Transducer, languages: Sequence[str], vocabulary: Sequence[str], any_language: bool = False
    ) -> None:
        self._transducer = transducer
        self._usual = [each for each in languages if each in PARAKEET_LANGUAGES] or [DEFAULT]
        self._allowed = PARAKEET_LANGUAGES if any_language else frozenset(self._usual)
        self._vocabulary = vocabulary

    def read(self, window: SpeechWindow, canceled: threading.Event | None = None) -> list[Stretch]:
        """Neighbouring stretches with the same verdict are joined."""
        frames = self._transducer.encode(window.samples, canceled)
        words = [self._word(pieces) for pieces in self._by_word(self._transducer.search(frames))]
        stretches = []
        for part, inside in _placed(window, words):
            stretches.append(Stretch(part, inside, self._is_doubted(part, inside)))
        return _merged(stretches)

    def language_of(self, text: str) -> str:
        """Parakeet does not say, so the text has to. Empty if it has drifted into English, which nobody speaks here."""
        said = plain_words(text)
        if len(said) < _LEAST_WORDS_TO_TELL_LANGUAGE:
            return _likeliest_language(text, frozenset(self._usual))
        for language in self._allowed.intersection(LANGUAGES):
            if len(set(said).intersection(word_lists(language, "speech").get("telltale_words", []))) >= 2:
                return language
        language = _likeliest_language(text, self._allowed | {"en"})
        return language if language in self._allowed else ""

    def _is_doubted(self, part: SpeechWindow, words: list[TimedWord]) -> bool:
        text = text_of(words)
        if any(re.search(script, text) and not users & self._allowed for script, users in _OTHER_SCRIPTS.items()):
            return True
        if not words:
            return part.voiced_seconds >= _SHORTEST_WORD_SECONDS
        return (
            _mean_confidence(words) < _LEAST_MEAN_CONFIDENCE or _unread_seconds(part, words) > _LONGEST_UNREAD_SECONDS
        )

    def _by_word(self, emissions: list[Emission]) -> list[list[Emission]]:
        words: list[list[Emission]] = []
        for each in emissions:
            text = self._transducer.pieces[each.piece]
            if text.startswith("<") and text.endswith(">"):
                continue
            if text.startswith(" ") or not words:
                words.append([])
            words[-1].append(each)
        return [word for word in words if any(self._transducer.pieces[each.piece].strip() for each in word)]

    def _word(self, emissions: list[Emission]) -> TimedWord:
        """Punctuation comes late and is a matter of taste, so it counts for neither time nor confidence."""
        pieces = self._transducer.pieces
        sounded = [each for each in emissions if re.search(r"\w", pieces[each.piece])] or emissions
        return TimedWord(
            emissions[0].frame * STEP_SECONDS,
            (sounded[-1].frame + max(sounded[-1].frame_count, 1)) * STEP_SECONDS,
            " " + "".join(pieces[each.piece] for each in emissions).strip(),
            math.exp(min(0, *(each.log_probability for each in sounded))),
        )


def _mean_confidence(words: Sequence[TimedWord]) -> float:
    return math.exp(sum(math.log(word.confidence) for word in words) / len(words))


def _unread_seconds(window: SpeechWindow, words: Sequence[TimedWord]) -> float:
    """The longest speech that no word covers."""
    seconds = np.array([frame.number for frame in window.frames]) * FRAME_SECONDS
    unread = window.voiced
    for word in words:
        unread &= (seconds < word.start - _WORD_REACH_SECONDS) | (seconds > word.end + _WORD_REACH_SECONDS)
    return longest_run_seconds(unread)


def _placed(window: SpeechWindow, words: list[TimedWord]) -> list[tuple[SpeechWindow, list[TimedWord]]]:
    """Each stretch with its words. A window lacks the recording's silences, so their times are moved."""
    parts = window.stretches()
    starts = np.cumsum([0, *(part.seconds for part in parts[:-1])]).tolist()
    placed: list[tuple[SpeechWindow, list[TimedWord]]] = [(part, []) for part in parts]
    for word, following in zip(words, [*words[1:], None], strict=False):
        index = bisect(starts, (word.start + word.end) / 2) - 1
        # A piece lasts four steps at most, so a word that is drawn out seems to end early.
        end = following.start if following and following.start - word.end < _DRAWN_OUT_SECONDS else word.end
        part, inside = placed[index]
        start, end = (part.recording_seconds(each - starts[index]) for each in (word.start, end))
        inside.append(replace(word, start=start, end=max(end, start + FRAME_SECONDS)))
    return placed


def _merged(stretches: list[Stretch]) -> list[Stretch]:
    merged = []
    for is_doubted, group in groupby(stretches, lambda each: each.is_doubted):
        run = list(group)
        window = SpeechWindow([frame for each in run for frame in each.window.frames])
        merged.append(Stretch(window, [word for each in run for word in each.words], is_doubted))
    return merged


def _likeliest_language(text: str, among: frozenset[str]) -> str:
    if len(among) == 1:
        return min(among)
    return next(str(code) for code, _ in _identifier().rank(text) if code in among)


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
