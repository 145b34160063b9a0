"""Accounts for every word of a reading. A word that it cannot explain is never dropped in silence."""

import math
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

from assistant.commands.decoder import Path
from assistant.commands.lattice import Arc, Role
from assistant.commands.moments import DAY_ASPECTS, aspects
from assistant.commands.sentence import Sentence
from assistant.commands.training import END, START


class Doubt(IntEnum):
    # A word that the tool's examples lack, where it cannot name the object: "advance to the next song".
    IDLE_WORD = 0
    # One that may: "turn the television volume down".
    STRANGE_WORD = 1
    # Enough to ask before acting.
    UNSURE = 2
    # A word of time, amount, negation, exception or condition has no part in the call.
    LEFT_OVER = 3

    @classmethod
    def bearable(cls, only_reads: bool) -> "Doubt":
        """The worst that a call may be made in spite of."""
        return cls.STRANGE_WORD if only_reads else cls.IDLE_WORD


_DOUBT_COSTS = {Doubt.IDLE_WORD: 4.5, Doubt.STRANGE_WORD: 5.0, Doubt.UNSURE: 3.0, Doubt.LEFT_OVER: 6.0}
_DENIAL_COST = 4.0
# For each telling symbol of the nearest example that the sentence lacks, and each pair of neighbours that it adds.
_MISSING_COST, _NOVEL_PAIR_COST = 3.0, 0.8


class Likeness(NamedTuple):
    """A path beside one example."""

    distance: float
    # The example's essentials that the path lacks, and the path's pairs of neighbours that the example lacks.
    missing: list[str]
    novel: list[str]
    keyword: str


class Account(NamedTuple):
    """A path, how far it is from the nearest example, and what speaks against it."""

    path: Path
    distance: float
    doubts: list[Doubt]

    @property
    def cost(self) -> float:
        return self.path.cost + self.distance + sum(_DOUBT_COSTS[doubt] for doubt in self.doubts)


def account_for(path: Path, sentence: Sentence) -> Account | None:
    """None if the path is like no example. A call that changes something is held to more than one that reads."""
    distance, missing, novel, keyword = nearest_example(path, sentence)
    if len(missing) > sentence.book.word_length or keyword in missing:
        return None
    doubts = [*_Words(path, sentence).doubts(), *_about_asides(path, sentence), *_about_order(path, novel, sentence)]
    if _cuts_negation(path, sentence):
        doubts.append(Doubt.LEFT_OVER)
    if missing:  # A question that names its subject, and has no free text, may do without a word.
        is_plain = sentence.has("keyword") and all(arc.role is not Role.TEXT for arc in path.arcs)
        doubts.append(Doubt.STRANGE_WORD if path.only_reads and is_plain else Doubt.UNSURE)
    if len(doubts) > sum(_is_telling(arc, path, sentence) for arc in path.arcs):
        doubts.append(Doubt.UNSURE)
    if not path.only_reads and sentence.match("report", 0):
        doubts.append(Doubt.LEFT_OVER)
    # A follow-up that passes over a "no" would add where it should correct.
    skipped = (arc for arc in path.arcs if arc.role is Role.POLITENESS)
    if path.model.intent.follows and any(sentence.match("denial", arc.start) for arc in skipped):
        distance += _DENIAL_COST
    return Account(path, distance, doubts)


def nearest_example(path: Path, sentence: Sentence) -> Likeness:
    """The model sees three symbols at a time, so a path may be stitched from examples that do not belong together."""
    symbols = [START, *path.symbols, END]
    pairs, said = [f"{one} {other}" for one, other in pairwise(symbols)], set(symbols)
    said.update(word for arc in path.arcs if arc.role is Role.ASKING for word in sentence.words[arc.start : arc.end])
    edges = _text_edges(path)
    best = Likeness(math.inf, [], [], "")
    compared = (([pair for pair in pairs if pair not in each.pairs], each) for each in path.model.outlines)
    for novel, outline in sorted(compared, key=lambda each: len(each[0])):
        if (distance := _NOVEL_PAIR_COST * (len(novel) + len(edges.intersection(novel)))) < best.distance:
            keyword, essential = min(outline.essentials, key=lambda each: (len(each[1] - said), each[0] not in said))
            missing = sorted(essential - said)
            distance += _MISSING_COST * (len(missing) + (keyword in missing))
            best = min(best, Likeness(distance, missing, novel, keyword))
    return best


def _text_edges(path: Path) -> set[str]:
    """The pairs that hold free text beside a word or an end of the sentence, or a value that a change ignores."""
    arcs = [
        Arc(0, 0, Role.WORD, 0, (START,)),
        *(arc for arc in path.arcs if arc.symbols),
        Arc(0, 0, Role.WORD, 0, (END,)),
    ]
    return {
        f"{one.symbols[-1]} {other.symbols[0]}"
        for one, other in pairwise(arcs)
        if {one.role, other.role} == {Role.WORD, Role.TEXT}
        or (not path.only_reads and "{_:" in one.symbols[0] + other.symbols[0])
    }


def _about_order(path: Path, novel: list[str], sentence: Sentence) -> Iterator[Doubt]:
    """`novel` are the pairs of neighbours that the nearest example lacks."""
    # Free text where that example has none has probably lost or gained a word.
    if not _text_edges(path).isdisjoint(novel):
        yield Doubt.UNSURE
    pairs = [pair.split() for pair in novel]
    added = {first for first, _ in pairs} & {second for _, second in pairs}
    verbs = (arc for arc in path.arcs if arc.role is Role.WORD and sentence.match("action", arc.start))
    if not path.only_reads and any(arc.symbols[0] in added for arc in verbs):  # As in "don't [set] the alarm".
        yield Doubt.UNSURE
    little, length = sentence.book.first_words("little_word"), sentence.book.word_length
    if sum(map(little.isdisjoint, pairs)) > 2 * length or 2 * len(novel) > len(path.symbols) + 2 + length:
        yield Doubt.STRANGE_WORD if any(arc.role is Role.TEXT for arc in path.arcs) else Doubt.IDLE_WORD


def _cuts_negation(path: Path, sentence: Sentence) -> bool:
    """Where each character is a word, "not needed" could be read as "no" and the text "needed"."""
    return any(
        text.role is Role.TEXT and any(end > text.start for end in sentence.match("reversing", word.start))
        for word, text in pairwise(path.arcs)
        if word.role is Role.WORD
    )


def _is_telling(arc: Arc, path: Path, sentence: Sentence) -> bool:
    if arc.role is Role.WORD:
        return arc.symbols[0] in path.model.alone and not sentence.match("little_word", arc.start)
    return arc.role is Role.VALUE and arc.symbols[0].startswith("<")


class _Words:
    """The words of a path that fill no slot, each among its neighbours."""

    def __init__(self, path: Path, sentence: Sentence) -> None:
        self._path = path
        self._sentence = sentence
        self._symbols = [START, START, *path.symbols, END]
        # The index among the symbols at which each arc starts, and at which the last one ends.
        self._indexes = list(accumulate((len(arc.symbols) for arc in path.arcs), initial=2))

    def doubts(self) -> Iterator[Doubt]:
        for arc, (first, after) in zip(self._path.arcs, pairwise(self._indexes), strict=True):
            if arc.role is Role.UNKNOWN:
                is_weighty = any(self._sentence.match(kind, arc.start) for kind in ("reversing", "value"))
                yield Doubt.LEFT_OVER if is_weighty else self._weight_of(arc)
            elif arc.role is Role.WORD:
                if self._is_left_over(arc, first):
                    yield Doubt.LEFT_OVER
                elif self._is_strange(arc, first, after):
                    yield self._weight_of(arc)

    def _weight_of(self, strange: Arc) -> Doubt:
        sentence, at = self._sentence, strange.start
        if sentence.match("our_thing", at):
            return Doubt.LEFT_OVER
        # A fragment has no words to spare, and a word may alter the value beside it: "Mothering Sunday".
        values = [arc for arc in self._path.arcs if arc.role is Role.VALUE]
        follows_amount = any(arc.end == at and sentence.match("number", at - 1) for arc in values)
        precedes_time = any(arc.start == strange.end and sentence.match("day", arc.start) for arc in values)
        may_be_place = self._path.model.intent.tool == "weather" and at > sentence.starts[0]
        is_name = may_be_place and sentence.match("capital", at)
        if self._path.model.intent.follows or follows_amount or precedes_time or is_name:
            return Doubt.UNSURE
        has_object = any(sentence.match("keyword", arc.start) for arc in self._path.arcs if arc is not strange)
        has_text = any(arc.role is Role.TEXT and at <= arc.end for arc in self._path.arcs)
        may_be_object = (at and sentence.match("before_object", at - 1)) or sentence.match("keyword", strange.end)
        means_something = self._path.model.is_common(sentence.words[at]) or sentence.match("no_idle_word", at)
        is_idle = has_object and not (has_text or may_be_object or means_something)
        return Doubt.IDLE_WORD if is_idle else Doubt.STRANGE_WORD

    def _is_left_over(self, arc: Arc, first: int) -> bool:
        """Words that turn a command's meaning may stand only between the neighbours that examples give them."""
        sentence, changes = self._sentence, not self._path.only_reads
        if sentence.match("idle", arc.start):
            return False
        if ends := sentence.match("reversing", arc.start):
            after = self._index_at(max(ends))
            last = min(after + sentence.book.word_length, len(self._symbols)) - 1
            trigrams = (self._path.model.has_seen(*self._symbols[at - 2 : at + 1]) for at in range(first, last + 1))
            return not (all(trigrams) if changes else self._are_usual(first, after))
        if ends := sentence.match("value", arc.start):
            return not self._are_usual(first, self._index_at(min(ends)))
        things = sentence.match("our_thing", arc.start)
        if things and not self._are_usual(first + 1, self._index_at(max(things)) - 1):  # It has several words.
            return True
        if changes and sentence.match("no_order", arc.start):
            return not self._are_usual(first + 1, first + 1)
        # A question does not start as an order does.
        return not changes and bool(sentence.match("changing", arc.start)) and not self._are_usual(first, first)

    def _is_strange(self, arc: Arc, first: int, after: int) -> bool:
        if self._sentence.match("little_word", arc.start):
            return False
        # A follow-up is short, so a word that only the tool's other examples have makes a command of its own.
        model = self._path.model
        is_known = all(symbol in (model.alone if model.intent.follows else model.tool.alone) for symbol in arc.symbols)
        return not (is_known and (self._are_usual(first, first) or self._are_usual(after, after)))

    def _are_usual(self, first: int, last: int) -> bool:
        """Whether the tool's examples have each of these symbols after the one before it."""
        return all(self._path.model.tool.has_seen(*self._symbols[at - 1 : at + 1]) for at in range(first, last + 1))

    def _index_at(self, position: int) -> int:
        return next(index for arc, index in zip(self._path.arcs, self._indexes[1:], strict=True) if arc.end >= position)


def _about_asides(path: Path, sentence: Sentence) -> Iterator[Doubt]:
    asides = [arc for arc in path.arcs if arc.role is Role.ASIDE]
    # "The sofa comes on Tuesday, remind me on Monday" says its own day.
    has_own_day = any(slot in ("when", "new") and aspects(when) & DAY_ASPECTS for slot, when in path.bindings)
    for aside in asides:
        has_measure = not has_own_day and _holds(sentence, aside, "measure")
        # Words that a comma parts from an item may as well be another.
        may_be_items = "items" in dict(path.bindings) and not sentence.match("remark_after_item", aside.start)
        if may_be_items or _holds(sentence, aside, "limiting"):
            yield Doubt.LEFT_OVER
        elif has_measure or (not path.only_reads and _holds(sentence, aside, "our_thing")):
            yield Doubt.UNSURE
        # In "the dentist rang, move it to 4", "it" is in the aside.
        elif aside.end < len(sentence) and not sentence.match("pronoun_subject", aside.start):
            command = (arc for arc in path.arcs if arc.role is Role.WORD)
            if any(sentence.match("pronoun", arc.start) for arc in command):
                yield Doubt.UNSURE


def _holds(sentence: Sentence, arc: Arc, kind: str) -> bool:
    return any(sentence.match(kind, at) for at in range(arc.start, arc.end))
