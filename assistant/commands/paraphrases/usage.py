"""Which words the marked sentences have outside their values, and beside which others."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from assistant.commands.paraphrases.augmentation import Sample
from assistant.commands.paraphrases.features import Seen
from assistant.commands.paraphrases.marked import ASIDE

# Among symbols: either end of the sentence, or an aside.
_EDGE = "|"
# A word is typical of an intent if this share of its sentences has it.
_TYPICAL_SHARE = 0.15
# A word that is outside the values less often than this must not be that many times as common inside them.
_WELL_ATTESTED, _TEXT_ODDS = 3, 2


class Usage(NamedTuple):
    # Symbols, classes of words after a "~", and pairs of neighbours with a space between them.
    of_tool: frozenset[str]
    # Typical words, and the context of each word that may reverse the meaning.
    of_intent: frozenset[str]


def usage_of_tool(samples: Sequence[Sample]) -> set[str]:
    """What stands in free text far more often than outside it is left out, or a slip in the marks would excuse it."""
    outside: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for seen, marks, _, _, free_marks in samples:
        symbols = symbols_of(seen, marks)
        outside.update(chain(symbols, map(" ".join, pairwise(symbols))))
        outside.update(f"~{each}" for each, mark in zip(seen.classes, marks, strict=True) if not mark)
        text = [at for at, mark in enumerate(marks) if mark in free_marks and mark != ASIDE]
        inside.update(form for at in text for form in (seen.words[at], f"~{seen.classes[at]}"))
        inside.update(f"{seen.words[at]} {seen.words[after]}" for at, after in pairwise(text) if after == at + 1)
    return {
        symbol for symbol, count in outside.items() if count >= _WELL_ATTESTED or count * _TEXT_ODDS > inside[symbol]
    }


def usage_of_intent(samples: Sequence[Sample], reversing: set[str]) -> set[str]:
    contexts: set[str] = set()
    counts: Counter[str] = Counter()
    for seen, marks, *_ in samples:
        symbols = symbols_of(seen, marks)
        counts.update(set(symbols))
        turning = (at for at, symbol in enumerate(symbols[1:]) if symbol in reversing)
        contexts.update(context_of(symbols, at, seen.word_length) for at in turning)
    return contexts.union(symbol for symbol, count in counts.items() if count > _TYPICAL_SHARE * len(samples))


def symbols_of(seen: Seen, marks: Sequence[str]) -> list[str]:
    """The mark of each word, or the word itself if it has none, between two edges."""
    inner = (f"[{mark}]" if mark else word for word, mark in zip(seen.words, marks, strict=True))
    return [_EDGE, *(_EDGE if symbol == f"[{ASIDE}]" else symbol for symbol in inner), _EDGE]


def context_of(symbols: Sequence[str], at: int, word_length: int) -> str:
    """The word at this position of the sentence, with a few symbols on either side."""
    return " ".join(symbols[max(0, at - 1) : at + 3 + word_length])
