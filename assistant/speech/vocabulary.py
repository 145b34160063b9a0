"""Puts the user's names and jargon in place of words that sound like them, where the audio supports it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from assistant.speech.recogniser import TimedWord
from assistant.text import CJK, HAN

_WRITTEN_IN_HAN = ("zh", "yue", "ja")
_SPELLING = re.compile(rf"(\W*)(\w(?:[^{CJK}]*[\w+#])?)(\W*)")
_SPARE_WORDS = 2
_MOST_TERMS_FOR_A_RUN = 3
# In natural logarithms: how much less likely than what was heard a term may be. See `is_supported`.
_LOSS_FOR_ANY_TERM, _LOSS_A_PIECE_FOR_DOUBT, _MOST_LOSS_A_PIECE, _MOST_LOSS = 3.0, 6.0, 4.0, 20.0
_CONFIDENCE_IN_A_TERM = 0.8
_NO_DOUBT = 0.02


class Respelling(NamedTuple):
    """The words from `first` to `last` might be `term`. `text` is the term with their punctuation around it."""

    first: int
    last: int
    term: str
    text: str
    is_same_letters: bool

    def is_worth_scoring(self, doubt: float) -> bool:
        """Words that were read with no doubt give way to no other letters."""
        return self.is_same_letters or doubt > _NO_DOUBT


def prompted_terms(vocabulary: Sequence[str], language: str) -> Sequence[str]:
    """A term in Whisper's prompt pushes out its neighbours in sound, so it is there only if letters cannot find it."""
    return vocabulary if language in _WRITTEN_IN_HAN else ()


def whisper_prompt(terms: Sequence[str], language: str, example: str = "") -> str:
    """Text for Whisper to take as said just before. Chinese terms would draw other languages into Chinese."""
    listed = ", ".join(term for term in terms if language in _WRITTEN_IN_HAN or not re.search(f"[{HAN}]", term))
    return f"{listed}. {example}".rstrip() if listed else example


def is_supported(loss: float, doubt: float, piece_count: int) -> bool:
    """Whether the audio allows a term that the recogniser finds less likely, by `loss`, than what it heard.

    A recogniser is sure of words that it knows ("we work"), so those give way only in a near tie. It doubts its
    spelling of a name that it does not know, and then each further piece of the term may be a surprise to it.
    """
    for_doubt = (piece_count - 1) * min(doubt * _LOSS_A_PIECE_FOR_DOUBT, _MOST_LOSS_A_PIECE)
    return loss < min(_LOSS_FOR_ANY_TERM + for_doubt, _MOST_LOSS)


def with_vocabulary(
    words: Sequence[TimedWord], vocabulary: Sequence[str], least_similarity: int, supports: Callable[[Respelling], bool]
) -> list[TimedWord]:
    """`supports` asks the audio about each run of words whose letters are that similar to a term, in per cent."""
    chosen: list[Respelling] = []
    for _, each in sorted(_near_misses(words, vocabulary, least_similarity)) if vocabulary else ():
        is_free = all(each.last < other.first or each.first > other.last for other in chosen)
        if is_free and (
            each.text == "".join(word.text for word in words[each.first : each.last + 1]) or supports(each)
        ):
            chosen.append(each)
    respelled = list(words)
    for first, last, _, text, _ in sorted(chosen, reverse=True):
        confidence = max(min(word.confidence for word in words[first : last + 1]), _CONFIDENCE_IN_A_TERM)
        respelled[first : last + 1] = [replace(words[first], end=words[last].end, text=text, confidence=confidence)]
    return respelled


def _near_misses(
    words: Sequence[TimedWord], vocabulary: Sequence[str], least_similarity: int
) -> Iterator[tuple[float, Respelling]]:
    """Each with its distance from the term. A run neither crosses punctuation nor takes a term's ending away."""
    from rapidfuzz import fuzz, process

    terms = {_letters(term): term for term in vocabulary if not re.search(f"[{CJK}]", term)}
    keys = list(terms)
    longest = max((len(term.split()) for term in terms.values()), default=0) + _SPARE_WORDS
    for first in range(len(words)):
        for last in range(first, min(first + longest, len(words))):
            parts = _SPELLING.fullmatch("".join(word.text for word in words[first : last + 1]))
            if not parts or re.search(rf"[,.;:!?] |[{CJK}]", parts[2]):
                break
            heard = re.sub(r"['’]s$", "", parts[2])
            letters, ending = _letters(heard), parts[2][len(heard) :]
            near = process.extract(
                letters, keys, scorer=fuzz.ratio, score_cutoff=least_similarity, limit=_MOST_TERMS_FOR_A_RUN
            )
            for key, similarity, _ in near:
                if key == letters or key not in letters:
                    term = terms[key] + ending
                    yield -similarity, Respelling(first, last, term, parts[1] + term + parts[3], key == letters)


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]|[+#]", text)).casefold()
