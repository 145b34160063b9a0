"""Parakeet reads first: it gives timed words, and says which stretches it doubts, for Whisper to read."""

import functools
import math
import re
import threading
import weakref
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from assistant.audio.files import Samples
from assistant.locales import DEFAULT, LANGUAGES, word_lists
from assistant.models.cache import ensure
from assistant.speech.choices import PARAKEET, PARAKEET_LANGUAGES
from assistant.speech.engines.transducer import STEP_SECONDS, Emission, Transducer
from assistant.speech.recogniser import TimedWord, text_of
from assistant.speech.vocabulary import Respelling, is_supported, with_vocabulary
from assistant.speech.windows import FRAME_SECONDS, SpeechWindow, longest_run_seconds
from assistant.text import words as plain_words
from assistant.threads import Progress

_OTHER_SCRIPTS = {"[\u0400-\u04ff]": {"bg", "ru", "uk"}, "[\u0370-\u03ff]": {"el"}}
_LEAST_WORDS_TO_TELL_LANGUAGE = 6
_LEAST_MEAN_CONFIDENCE = 0.65
_SHORTEST_WORD_SECONDS = 0.25
_WORD_REACH_SECONDS = 0.16
_DRAWN_OUT_SECONDS = 0.25
_LONGEST_UNREAD_SECONDS = 0.45
_LEAST_SIMILARITY = 55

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
        heard = self._by_word(self._transducer.search(frames))
        supports = functools.partial(self._supports, frames, heard)
        words = with_vocabulary([*map(self._word, heard)], self._vocabulary, _LEAST_SIMILARITY, supports)
        placed = window.placed(words)
        return _merged([Stretch(part, _drawn_out(inside), self._is_doubted(part, inside)) for part, inside in placed])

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

    def _supports(self, frames: Samples, heard: list[list[Emission]], respelling: Respelling) -> bool:
        """Scores the frames both ways. What follows is scored too, so that the term must account for all the sound."""
        first, last = respelling.first, respelling.last
        run = [each for word in heard[first : last + 1] for each in word]
        sounded = self._sounded(run)
        doubt = -min(each.log_probability for each in sounded)
        if not respelling.is_worth_scoring(doubt):
            return False
        end = max(index for index, each in enumerate(run) if each is sounded[-1]) + 1
        run, after = run[:end], [*run[end:], *(each for word in heard[last + 1 : last + 3] for each in word)][:2]
        start = max(run[0].frame - 2, heard[first - 1][-1].frame if first else 0)
        span = frames[start : [*run, *after][-1].frame + 3]
        pieces = self._transducer.pieces_of(respelling.term)
        as_heard, as_term = (
            self._transducer.log_probability(span, run[0].before, [*option, *(each.piece for each in after)])
            for option in ([each.piece for each in run], pieces)
        )
        return is_supported(as_heard - as_term, doubt, len(pieces))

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

    def _sounded(self, emissions: list[Emission]) -> list[Emission]:
        """Punctuation comes late and is a matter of taste, so it counts for neither time nor confidence."""
        return [each for each in emissions if re.search(r"\w", self._transducer.pieces[each.piece])] or emissions

    def _word(self, emissions: list[Emission]) -> TimedWord:
        pieces, sounded = self._transducer.pieces, self._sounded(emissions)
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


def _drawn_out(words: list[TimedWord]) -> list[TimedWord]:
    """A piece lasts four steps at most, and may seem to end early. So a word lasts until a near neighbour."""
    return [
        replace(word, end=following.start) if word.start < following.start < word.end + _DRAWN_OUT_SECONDS else word
        for word, following in pairwise(words)
    ] + words[-1:]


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
