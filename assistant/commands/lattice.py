"""Every way to take the words of a sentence: as they are, as a synonym, as a value, as free text, or as nothing."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from assistant.commands.model import CommandModel
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.references import StoredName
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Bindings
from assistant.commands.tokens import Words

POLITE_WORD_COST = 0.7

_TEXT_WORD_COST, _LITTLE_WORD_COST = 7.0, 4.0
# Once a slot's text has begun, its further words cost only this share.
_FURTHER_TEXT_SHARE = 0.7
_KEYWORD_COST = 5.0
_UNKNOWN_WORD_COST = 8.0
_SYNONYM_COST = 1.5
_FILLER_COST = 2.0
_MAX_STUTTER_WORDS = 3
_ASIDE_COST = 3.0
_TYPICAL_COST = 2.0
_VALUE_COST, _VALUE_WORD_COST = 0.5, 0.7


class Role(Enum):
    WORD = auto()
    VALUE = auto()
    # Any words at all: a name, or the text of a reminder.
    TEXT = auto()
    POLITENESS = auto()
    # "Tell me" and its like, which only a question can do without.
    ASKING = auto()
    FILLER = auto()
    # A word that no example has.
    UNKNOWN = auto()
    # A clause beside the command: "…, I'm taking a nap".
    ASIDE = auto()


class Arc(NamedTuple):
    start: int
    end: int
    role: Role
    cost: float
    symbols: Words = ()
    bindings: Bindings = ()


class Lattice:
    def __init__(self, sentence: Sentence, book: Phrasebook, model: CommandModel, *, asides: bool) -> None:
        self.sentence = sentence
        self._book = book
        self._model = model
        self._free_kinds = book.free_kinds
        self._text_costs = [
            0.0,
            *accumulate(
                _LITTLE_WORD_COST if word in model.little_words else _TEXT_WORD_COST for word in sentence.words
            ),
        ]
        self._keywords = [start for start, _ in sentence.spans("keyword")]
        self._slots: dict[tuple[str, int], list[Arc]] = {}
        self.arcs = [[*self._words(at), *self._skips(at)] for at in range(len(sentence))]
        for aside in self._asides() if asides else ():
            self.arcs[aside.start].append(aside)

    def slot_arcs(self, symbol: str, start: int) -> list[Arc]:
        """The readings of a `{slot:kind}` or a `<kind>` from here on."""
        if (symbol, start) not in self._slots:
            slot, _, kind = symbol[1:-1].rpartition(":")
            values = self.sentence.read(kind, start) if slot else self.sentence.match(kind, start)
            self._slots[symbol, start] = [
                Arc(
                    start,
                    end,
                    *self._priced(slot, kind, value, start, end),
                    (symbol,),
                    ((slot, value),) if slot else value,
                )
                for end, value in values.items()
                if end > start
            ]
        return self._slots[symbol, start]

    def text_cost(self, start: int, end: int) -> float:
        return self._text_costs[end] - self._text_costs[start]

    def foreign_text_cost(self, start: int, end: int) -> float:
        """Text that is no concern of the tools seldom names their subjects."""
        return self.text_cost(start, end) + _KEYWORD_COST * sum(start <= at < end for at in self._keywords)

    def _own_text_cost(self, start: int, end: int) -> float:
        return self.text_cost(start, start + 1) + _FURTHER_TEXT_SHARE * self.text_cost(start + 1, end)

    def _priced(self, slot: str, kind: str, value: object, start: int, end: int) -> tuple[Role, float]:
        if kind in self._free_kinds and not isinstance(value, StoredName):
            if slot == "_" and kind != "remark":
                return Role.TEXT, self.foreign_text_cost(start, end)
            return Role.TEXT, self._own_text_cost(start, end) - _FURTHER_TEXT_SHARE * self._familiarity(
                kind, start, end
            )
        return Role.VALUE, _VALUE_COST + _VALUE_WORD_COST * (end - start)

    def _familiarity(self, kind: str, start: int, end: int) -> float:
        """How much less free text costs for the words that are typical of it, as a known city is of a place."""
        saved, position = 0.0, start
        while (typical := self._book.typical.get(kind)) and position < end:
            stop = max((each for each in self.sentence.match(typical, position) if each <= end), default=position)
            saved += max(0, self.text_cost(position, stop) - _TYPICAL_COST)
            position = max(stop, position + 1)
        return saved

    def _words(self, at: int) -> Iterator[Arc]:
        words = self.sentence.words
        yield Arc(at, at + 1, Role.WORD, 0, (words[at],))
        if words[at] not in self._model.shares:
            yield Arc(at, at + 1, Role.UNKNOWN, _UNKNOWN_WORD_COST)
        for stem in dict.fromkeys(words[at].removesuffix(ending) for ending in self._book.endings):
            if stem != words[at] and len(stem) > 2 and stem in self._model.shares:
                yield Arc(at, at + 1, Role.WORD, 2 * _SYNONYM_COST, (stem,))
        for kind, usual in self._book.own_words.items():
            yield from (
                Arc(at, end, Role.WORD, _SYNONYM_COST, usual) for end in self.sentence.match(kind, at) if end > at
            )
        for other, usual in self._model.synonyms.get(words[at], ()):
            if words[at : at + len(other)] == other:
                yield Arc(at, at + len(other), Role.WORD, _SYNONYM_COST, usual)

    def _skips(self, at: int) -> Iterator[Arc]:
        sentence = self.sentence
        polite = {*(sentence.match("opening", at) if at in sentence.question_starts else ())}
        polite |= {len(sentence)} if at in sentence.ends else set()
        asking = sentence.match("asking", at) if at in sentence.question_starts else ()
        for role, ends in ((Role.POLITENESS, sorted(polite)), (Role.ASKING, asking)):
            yield from (Arc(at, end, role, POLITE_WORD_COST * (end - at)) for end in ends if end > at)
        for end in range(at + 1, min(at + _MAX_STUTTER_WORDS, len(sentence)) + 1):
            said_again = sentence.words[at:end] == sentence.words[end : 2 * end - at]
            if said_again and not any(sentence.match("value", each) for each in range(at, end)):
                yield Arc(at, end, Role.FILLER, _FILLER_COST)
        for role, kind in ((Role.FILLER, "filler"), (Role.ASKING, "question_filler")):
            yield from (Arc(at, end, role, _FILLER_COST) for end in sentence.match(kind, at))

    def _asides(self) -> Iterator[Arc]:
        """A clause that tells something, before the command or after it."""
        sentence, count = self.sentence, len(self.sentence)
        for cut in range(1, count):
            if sentence.match("before_aside", cut) and sentence.match("aside", cut):
                yield Arc(cut, count, Role.ASIDE, _ASIDE_COST + self._own_text_cost(cut, count))
            if sentence.match("after_aside", cut):
                for start in sentence.starts:
                    if start < cut - 1 and sentence.part(start, cut).match("aside", 0):
                        yield Arc(start, cut, Role.ASIDE, _ASIDE_COST + self._own_text_cost(start, cut))
