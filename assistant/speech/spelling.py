"""Writes what was heard as the user would: Simplified Chinese, and their own names and jargon."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from assistant.locales import in_any_language
from assistant.text import CJK, HAN

_WORD = re.compile(rf"(?:(?![{CJK}])[^\W_])+")
_AFTER_HAN = re.compile(rf"(?<=[{HAN}])[,?!:;] *")
_FULL_WIDTH = str.maketrans(",?!:;", "，？！：；", " ")
_WRITTEN_IN_HAN = ("zh", "yue", "ja")
_MOST_WORDS_IN_A_TERM = 4
_LEAST_SIMILARITY = 80
# Shorter terms are one letter away from too many other names.
_LEAST_LETTERS_TO_CORRECT = 6


def in_usual_script(text: str, language: str) -> str:
    """Chinese in Simplified characters, with its own punctuation."""
    if not (table := dict(in_any_language("speech", "converted")).get(language)):
        return text
    return _AFTER_HAN.sub(lambda mark: mark[0].translate(_FULL_WIDTH), _converter(table).convert(text))


def vocabulary_prompt(vocabulary: Sequence[str], language: str, example: str = "") -> str:
    """Text for Whisper to take as said just before. Chinese terms would draw other languages into Chinese."""
    terms = ", ".join(term for term in vocabulary if language in _WRITTEN_IN_HAN or not re.search(f"[{HAN}]", term))
    return f"{terms}. {example}".rstrip() if terms else example


def with_vocabulary(text: str, vocabulary: Sequence[str], is_common: Callable[[str], bool]) -> str:
    """Respells near misses of the terms ("kuber netties"). A common word was meant as it is, so it stays."""
    if not vocabulary:
        return text
    from rapidfuzz import fuzz, process

    terms = {_letters(term): term for term in vocabulary if not re.search(f"[{CJK}]", term)}
    found = list(_WORD.finditer(text))
    matches = []
    for index, first in enumerate(found):
        for last in found[index : index + _MOST_WORDS_IN_A_TERM]:
            heard = text[first.start() : last.end()]
            if re.search(rf"[,.;:!?] |[{CJK}]", heard):
                break
            match = process.extractOne(_letters(heard), terms.keys(), scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY)
            if match and (match[1] == 100 or _may_correct(heard, match[0], is_common)):
                spelling = heard if first is last and is_common(heard) else terms[match[0]]
                matches.append((match[1], first.start(), last.end(), spelling))
    chosen: list[tuple[int, int, str]] = []
    for _, start, end, spelling in sorted(matches, key=lambda match: (-match[0], match[1] - match[2])):
        if all(end <= other[0] or start >= other[1] for other in chosen):
            chosen.append((start, end, spelling))
    for start, end, spelling in sorted(chosen, reverse=True):
        text = text[:start] + spelling + text[end:]
    return text


def _may_correct(heard: str, term: str, is_common: Callable[[str], bool]) -> bool:
    """Not a run of common words, and not the term with an ending or a neighbour, as in a plural."""
    if len(term) < _LEAST_LETTERS_TO_CORRECT or term in _letters(heard):
        return False
    return not all(is_common(word) for word in _WORD.findall(heard))


def _letters(text: str) -> str:
    return "".join(re.findall(r"[^\W_]|[+#]", text)).casefold()


@functools.cache
def _converter(table: str) -> Any:
    import opencc

    return opencc.OpenCC(table)
