"""Which words the marked sentences have outside their values, and beside which others."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from assistant.commands.paraphrases.features import Seen
from assistant.commands.paraphrases.marked import ASIDE

# Among symbols: either end of the sentence, or an aside.
_EDGE = "|"
# A word is typical of an intent if this share of its sentences has it.
_TYPICAL_SHARE = 0.15


class Usage(NamedTuple):
    # Symbols, classes of words after a "~", and pairs of neighbours with a space between them.
    of_tool: frozenset[str]
    # Typical words, and the context of each word that may reverse the meaning.
    of_intent: frozenset[str]


def usage_in(sentences: Sequence[tuple[Seen, list[str]]], reversing: set[str]) -> Usage:
    """Of the sentences of one intent, each with its marks."""
    of_tool: set[str] = set()
    of_intent: set[str] = set()
    counts: Counter[str] = Counter()
    for seen, marks in sentences:
        symbols = symbols_of(seen, marks)
        counts.update(set(symbols))
        of_tool.update(symbols, map(" ".join, pairwise(symbols)))
        of_tool.update(f"~{each}" for each, mark in zip(seen.classes, marks, strict=True) if not mark)
        turning = (at for at, symbol in enumerate(symbols[1:]) if symbol in reversing)
        of_intent.update(context_of(symbols, at, seen.word_length) for at in turning)
    typical = (symbol for symbol, count in counts.items() if count > _TYPICAL_SHARE * len(sentences))
    return Usage(frozenset(of_tool), frozenset(of_intent.union(typical)))


def symbols_of(seen: Seen, marks: Sequence[str]) -> list[str]:
    """The mark of each word, or the word itself if it has none, between two edges."""
    inner = (f"[{mark}]" if mark else word for word, mark in zip(seen.words, marks, strict=True))
    return [_EDGE, *(_EDGE if symbol == f"[{ASIDE}]" else symbol for symbol in inner), _EDGE]


def context_of(symbols: Sequence[str], at: int, word_length: int) -> str:
    """The word at this position of the sentence, with a few symbols on either side."""
    return " ".join(symbols[max(0, at - 1) : at + 3 + word_length])
