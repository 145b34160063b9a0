"""Counts which symbols follow which in the examples. A symbol is a word, a `{slot:kind}` or a `<kind>`.

An example with alternatives stands for many sentences. They are never spelled out: each shares the example's weight,
and the counts are their expected values.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from assistant.commands.templates import Alternatives, Reference, Series, Template, TemplateError, Wording

START, END = "^^", "$$"

# An example weighs more the more sentences it stands for, up to this many.
_MAX_VARIANTS = 36

# The weight with which each pair of last symbols is reached.
Contexts = dict[tuple[str, str], float]
Counts = defaultdict[str, defaultdict[str, float]]


def train(examples: Iterable[tuple[str, Template]], optional_words: set[str]) -> dict[str, Any]:
    """For each heading: the count of each symbol after each pair, its repeated slots, and an outline of each example.

    An outline is the pairs of neighbours that the example has, and the sets of symbols that it cannot do without.
    """
    learned: dict[str, Any] = defaultdict(lambda: {"counts": _no_counts(), "repeated": [], "outlines": []})
    for heading, example in examples:
        counts, weight = _no_counts(), math.sqrt(min(variants(example), _MAX_VARIANTS))
        _step(_count(example, {(START, START): weight}, counts), END, counts)
        for pair, row in counts.items():
            for symbol, count in row.items():
                learned[heading]["counts"][pair][symbol] += count
        neighbours = {f"{pair.partition(' ')[2]} {symbol}" for pair, row in counts.items() for symbol in row}
        essentials = _essentials(example, optional_words)
        if not all(map(anchors, essentials)):  # In "is it {when}" the little words are all that there is to go by.
            whole = _essentials(example, set())
            essentials = {each - optional_words if anchors(each - optional_words) else each for each in whole}
        essentials = _smallest(essentials)
        learned[heading]["outlines"].append([sorted(neighbours), sorted(map(sorted, essentials))])
        learned[heading]["repeated"] += [slot for slot, times in _slots(example).items() if times > 1]
    return learned


def _no_counts() -> Counts:
    return defaultdict(lambda: defaultdict(float))


def symbol_of(reference: Reference) -> str:
    return f"{{{reference.slot}:{reference.kind}}}" if reference.slot else f"<{reference.kind}>"


def is_slot(symbol: str) -> bool:
    return len(symbol) > 2 and symbol[0] in "{<"


def anchors(symbols: Iterable[str]) -> set[str]:
    """Those that are words or kinds of word, and so tell what a sentence is about."""
    return {symbol for symbol in symbols if not symbol.startswith("{")}


def is_placed(symbol: str) -> bool:
    """Whether it is a slot that must stand where an example has it. Times and `<kinds>` are found anywhere."""
    is_anywhere = symbol.endswith((":when}", ":stretch}", ":duration}", ">")) and not symbol.startswith("{_:")
    return is_slot(symbol) and not is_anywhere


def _count(template: Template, contexts: Contexts, counts: Counts) -> Contexts:
    if isinstance(template, Wording | Reference):
        for symbol in _symbols(template):
            contexts = _step(contexts, symbol, counts)
    elif isinstance(template, Series):
        for part in template.parts:
            contexts = _count(part, contexts, counts)
    elif isinstance(template, Alternatives):
        shared = {pair: weight / len(template.parts) for pair, weight in contexts.items()}
        contexts = defaultdict(float)
        for part in template.parts:
            for pair, weight in _count(part, shared, counts).items():
                contexts[pair] += weight
    else:
        raise TemplateError("an example has no lookahead, and sets slots only in its heading")
    return contexts


def _step(contexts: Contexts, symbol: str, counts: Counts) -> Contexts:
    following: Contexts = defaultdict(float)
    for (before_last, last), weight in contexts.items():
        counts[f"{before_last} {last}"][symbol] += weight
        following[last, symbol] += weight
    return following


def _symbols(template: Wording | Reference) -> tuple[str, ...]:
    return template.words if isinstance(template, Wording) else (symbol_of(template),)


def variants(template: Template) -> int:
    counts = list(map(variants, template.parts))
    return sum(counts) if isinstance(template, Alternatives) else math.prod(counts)


def _slots(template: Template) -> dict[str, int]:
    """How often each slot can occur in one sentence."""
    if isinstance(template, Reference):
        return {template.slot or template.kind: 1}
    each, total = list(map(_slots, template.parts)), max if isinstance(template, Alternatives) else sum
    return {slot: total([part.get(slot, 0) for part in each]) for slots in each for slot in slots}


def _essentials(template: Template, optional_words: set[str]) -> set[frozenset[str]]:
    """The telling symbols of each shortest sentence that the template stands for."""
    if isinstance(template, Wording | Reference):
        return {frozenset(_symbols(template)) - optional_words}
    if isinstance(template, Alternatives):
        return _smallest({each for part in template.parts for each in _essentials(part, optional_words)})
    found = {frozenset[str]()}
    for part in template.parts:
        found = {so_far | more for more in _essentials(part, optional_words) for so_far in found}
    return found


def _smallest(sets: set[frozenset[str]]) -> set[frozenset[str]]:
    kept: list[frozenset[str]] = []
    for each in sorted(sets, key=len):
        if not any(smaller <= each for smaller in kept):
            kept.append(each)
    return set(kept)
