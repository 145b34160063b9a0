"""Phrases: `(a|b)`, `[optional]`, `<words>`, `{slot}`, `{slot:kind}`, `{slot=value}`, `!(not next)`, `?(next)`.

A template reports every position at which it can end, and keeps one reading for each. So matching never backtracks,
and its time is bounded by the template's length and the sentence's.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from string import Template as Formula
from typing import Any, Protocol

from assistant.commands.tokens import Spelling, Words

Bindings = tuple[tuple[str, Any], ...]
# Where a match can end, and what it binds on the way there; the preferred reading comes first.
Matches = dict[int, Bindings]
# A sentence that matches has a word from each of these sets.
Needs = list[set[str]]

# Among first words, these stand for more than themselves.
ANY_WORD, NO_WORD, NUMERAL = "<any word>", "<no word>", "<numeral>"

_PIECE = re.compile(r"\{[^{}]*\}|<\w+>|!\w*|\\.|[^][()|{}<!?\\]+|.")
# Elsewhere than right before something to look ahead at, these are only punctuation.
_PUNCTUATION = re.compile(r"(\{[^{}]*\})|!(?![(<\w])|\?(?![(<])")
_CLOSERS = {"(": ")", "[": "]"}


class TemplateError(ValueError):
    """A phrase is not written in the phrase language."""


class Grammar(Protocol):
    """The kinds of a language, which templates refer to by name."""

    language: str
    spelling: Spelling
    # The kinds that code reads: each takes a sentence and a position, and gives a value for each possible end.
    readers: Mapping[str, Callable[[Any, int], dict[int, Any]]]
    # How many of its words make one English word: 2 where each character is a word.
    word_length: int
    label_separator: str
    task_list: str

    def __hash__(self) -> int: ...
    def kind(self, name: str) -> "Template": ...
    def knows(self, kind: str) -> bool: ...
    def first_words(self, kind: str) -> set[str]: ...
    def needs(self, template: "Template") -> Needs: ...


class Matchable(Protocol):
    """What a template needs of a sentence."""

    book: Grammar
    words: Words
    classes: Words

    def match(self, kind: str, start: int) -> Matches: ...
    def read(self, kind: str, start: int) -> dict[int, Any]: ...


class Template:
    parts: Sequence["Template"] = ()

    def match(self, sentence: Matchable, start: int) -> Matches:
        raise NotImplementedError

    def first_words(self, book: Grammar) -> set[str]:
        """The words that a match can start with, which spares most attempts at one."""
        return {NO_WORD}

    def needs(self, book: Grammar) -> Needs:
        return []

    def walk(self) -> Iterator["Template"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Wording(Template):
    def __init__(self, words: Words) -> None:
        self.words = words

    def match(self, sentence: Matchable, start: int) -> Matches:
        end = start + len(self.words)
        return {end: ()} if sentence.words[start:end] == self.words else {}

    def first_words(self, book: Grammar) -> set[str]:
        return {word_class(self.words[0]) if self.words else NO_WORD}

    def needs(self, book: Grammar) -> Needs:
        return [{word_class(word)} for word in self.words]


class Series(Template):
    def __init__(self, parts: Sequence[Template]) -> None:
        self.parts = parts

    def match(self, sentence: Matchable, start: int) -> Matches:
        reached: Matches = {start: ()}
        for part in self.parts:
            further: Matches = {}
            for position, bound in reached.items():
                for end, more in part.match(sentence, position).items():
                    if end not in further:
                        further[end] = bound + more
            if not further:
                return further
            reached = further
        return reached

    def first_words(self, book: Grammar) -> set[str]:
        words = {NO_WORD}
        for part in self.parts:
            if NO_WORD in words and ANY_WORD not in words:
                words = words - {NO_WORD} | part.first_words(book)
        return words

    def needs(self, book: Grammar) -> Needs:
        return [words for part in self.parts for words in book.needs(part)]


class Alternatives(Template):
    def __init__(self, parts: Sequence[Template]) -> None:
        self.parts = parts
        self._index: dict[str, list[Template]] = {}

    def match(self, sentence: Matchable, start: int) -> Matches:
        index = self._index or self._indexed(sentence.book)
        matches: Matches = {}
        for part in index.get(sentence.classes[start]) or index[ANY_WORD]:
            if found := part.match(sentence, start):
                matches = matches | found | matches if matches else found
        return matches

    def first_words(self, book: Grammar) -> set[str]:
        return set().union(*(part.first_words(book) for part in self.parts))

    def needs(self, book: Grammar) -> Needs:
        """The most telling need of some alternative is met, and so is the next most telling."""
        each = [book.needs(part) for part in self.parts]
        return [set().union(*(needs[:rank][-1] for needs in each)) for rank in (1, 2)] if all(each) else []

    def _indexed(self, book: Grammar) -> dict[str, list[Template]]:
        """For each first word, the alternatives worth trying, in their order."""
        index: dict[str, list[Template]] = {ANY_WORD: []}
        for part in self.parts:
            words = part.first_words(book)
            for word in index if words & {ANY_WORD, NO_WORD} else words:
                index.setdefault(word, list(index[ANY_WORD])).append(part)
        self._index = index
        return index


class Lookahead(Template):
    def __init__(self, part: Template, wanted: bool) -> None:
        self.parts = [part]
        self._wanted = wanted

    def match(self, sentence: Matchable, start: int) -> Matches:
        return {start: ()} if bool(self.parts[0].match(sentence, start)) == self._wanted else {}


class Reference(Template):
    """`<kind>` passes on all that the kind binds; `{slot:kind}` binds the slot to the kind's `value`."""

    def __init__(self, kind: str, slot: str = "") -> None:
        self.kind = kind
        self.slot = slot

    def match(self, sentence: Matchable, start: int) -> Matches:
        if not self.slot:
            return sentence.match(self.kind, start)
        return {end: ((self.slot, value),) for end, value in sentence.read(self.kind, start).items()}

    def first_words(self, book: Grammar) -> set[str]:
        return book.first_words(self.kind)

    def needs(self, book: Grammar) -> Needs:
        if book.knows(self.kind):
            return book.needs(book.kind(self.kind))
        words = book.first_words(self.kind)
        return [words] if words.isdisjoint((ANY_WORD, NO_WORD)) else []


class Assignment(Template):
    def __init__(self, slot: str, value: Any) -> None:
        if isinstance(value, str):
            value = Formula(value) if "$" in value else _decoded(value)
        self.bound = ((slot, value),)
        self.slot = slot

    def match(self, sentence: Matchable, start: int) -> Matches:
        return {start: self.bound}


def word_class(word: str) -> str:
    return NUMERAL if word[-1].isdigit() else word


def resolve(bindings: Bindings) -> dict[str, Any]:
    """The slots' values. `$name` in an assignment is a slot bound before it; a time said in two places adds up."""
    values: dict[str, Any] = {}
    for slot, value in bindings:
        if isinstance(value, Formula):
            name = value.template[1:]
            value = values.get(name) if name.isidentifier() else _decoded(value.safe_substitute(values))
        elif isinstance(value, dict) and isinstance(values.get(slot), dict):
            value = values[slot] | value
        values[slot] = value
    return values


def parse_template(text: str, spell: Callable[[str], Words], kind_of: Callable[[str], str] = str) -> Template:
    """`kind_of` gives the kind of a slot that names none."""
    pieces = iter(_PIECE.findall(_PUNCTUATION.sub(r"\1 ", text)))

    def choice(closer: str) -> Template:
        options: list[list[Template]] = [[]]
        for piece in pieces:
            if piece == closer:
                break
            if piece == "|":
                options.append([])
            elif not piece.isspace():
                options[-1].append(element(piece))
        else:
            if closer:
                raise TemplateError(f"a '{closer}' is missing")
        if closer == "]":
            options.append([])
        return any_of(parts[0] if len(parts) == 1 else Series(parts) for parts in options)

    def element(piece: str) -> Template:
        if piece in _CLOSERS:
            return choice(_CLOSERS[piece])
        if piece in (")", "]", "{", "}"):
            raise TemplateError(f"a '{piece}' has no partner")
        if piece[0] in "!?":
            return Lookahead(element(piece[1:] or next(pieces)), wanted=piece[0] == "?")
        if piece.startswith("<") and piece.endswith(">"):
            return Reference(piece[1:-1])
        if piece.startswith("{"):
            return _slot(piece[1:-1], kind_of)
        return Wording(spell(piece.removeprefix("\\")))

    return choice("")


def any_of(options: Iterable[Template]) -> Template:
    parts = list(options)
    return parts[0] if len(parts) == 1 else Alternatives(parts)


def _slot(text: str, kind_of: Callable[[str], str]) -> Template:
    slot, assigned, value = (part.strip() for part in text.partition("="))
    if assigned:
        return Assignment(slot, value)
    slot, _, kind = (part.strip() for part in text.partition(":"))
    if not slot:
        raise TemplateError("a slot has no name")
    return Reference(kind or kind_of(slot), slot)


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
