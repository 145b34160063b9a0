"""One sentence, and what has been recognised at each of its positions."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

from assistant.commands.moments import has_rival_times
from assistant.commands.templates import ANY_WORD, NO_WORD, Grammar, Matches, Template, resolve, word_class
from assistant.commands.tokens import Token

# The names of what the user has stored, by sort: "timer", "reminder", "list", "item".
StoredNames = Mapping[str, Sequence[str]]

# Politeness before and after a command is looked for this many words deep.
_MAX_POLITE_WORDS = 20
_MAX_CLOSED_WORDS = 7
# Kinds may contain themselves, as arithmetic does; deeper than this, they stop matching.
_MAX_DEPTH = 70
# What sets text off from the command before it: "note: …", "note - …".
_LEADING_PUNCTUATION = re.compile(r"^(?:[^\s\w]*?[:：,，、;；。]|[.!?]+(?=\s)|\s+[-–—:]+(?=\s))?\s*")
_NEXT_WORDS_OWN = re.compile(r"[,，、;；].*|\s\S*$", re.DOTALL)


class Sentence:
    """`typed` text has the user's own punctuation. In speech, a recogniser has made it up."""

    def __init__(
        self,
        text: str,
        book: Grammar,
        now: datetime,
        tokens: list[Token] | None = None,
        *,
        typed: bool = False,
        stored: StoredNames | None = None,
    ) -> None:
        self.typed = typed
        self.stored = stored or {}
        self.text = text
        self.book = book
        self.now = now
        self.tokens: list[Token] = book.spelling.tokens(text) if tokens is None else tokens
        self.words = tuple(token.word for token in self.tokens)
        self.classes: tuple[str, ...] = (*map(word_class, self.words), ANY_WORD)
        self._present = set(self.classes)
        self._matches: dict[tuple[str, int], Matches] = {}
        self._depth = 0
        # A part shares its text with the whole sentence, and may start later in it.
        self._first_character = 0

    def __len__(self) -> int:
        return len(self.words)

    def word(self, position: int) -> str:
        return self.words[position] if position < len(self.words) else ""

    def position_at(self, character: int) -> int:
        """The position of the first word that starts at this index of the text, or after it."""
        return bisect_left(self.tokens, character, key=lambda token: token.start)

    def part(self, start: int, end: int) -> "Sentence":
        tokens = self.tokens[start:end]
        text = self.text if end >= len(self) else self.text[: self.tokens[end].start].rstrip(" ,;，、；")
        part = self.reworded(text, tokens)
        part._first_character = tokens[0].start if start and tokens else self._first_character
        return part

    def reworded(self, text: str, tokens: list[Token] | None = None, stored: StoredNames | None = None) -> "Sentence":
        return Sentence(text, self.book, self.now, tokens, typed=self.typed, stored=stored or self.stored)

    def written(self, start: int, end: int) -> str:
        """These words letter for letter, with all that stands between them and their neighbours."""
        first = min(self.tokens[start - 1].end, self.tokens[start].start) if start else self._first_character
        last = self.tokens[end - 1].end + len(_NEXT_WORDS_OWN.sub("", self.gap(end))) if end < len(self) else None
        return _LEADING_PUNCTUATION.sub("", self.text[first:last]).rstrip()

    def gap(self, position: int) -> str:
        """The spaces and punctuation before a word. Spaces that make a pause count as a comma."""
        gap = self.text[self.tokens[position - 1].end if position else 0 : self.tokens[position].start]
        return "," if gap.isspace() and self.tokens[position].after_pause else gap

    def said(self, start: int, end: int) -> str:
        """The user's own writing of these words, less the fillers among them."""
        tokens = self.tokens[start:end]
        pieces = [self.text[token.start : token.end] for token in tokens[:1]]
        for before, token in pairwise(tokens):
            if token.start >= before.end:
                between = self.text[before.end : token.start]
                if any(map(str.isalpha, between)):
                    between = " " * (" " in between)
                pieces += [between, self.text[token.start : token.end]]
        return "".join(pieces)

    def match(self, kind: str, start: int) -> Matches:
        first_words = self.book.first_words(kind)
        if not (self.classes[start] in first_words or ANY_WORD in first_words or NO_WORD in first_words):
            return {}
        key = (kind, start)
        if key not in self._matches:
            self._matches[key] = {}  # A kind that starts with itself finds nothing there.
            if self._depth < _MAX_DEPTH:
                self._depth += 1
                self._matches[key] = self._match_afresh(kind, start)
                self._depth -= 1
        return self._matches[key]

    def read(self, kind: str, start: int) -> dict[int, Any]:
        """The kind's value for each position at which it can end. Plain words are their own value."""
        values = {}
        for end, bound in self.match(kind, start).items():
            slots = resolve(bound)
            values[end] = slots["value"] if "value" in slots else self.said(start, end)
        return values

    def spans(self, kind: str) -> Iterator[tuple[int, int]]:
        """The longest occurrences of a kind, from left to right."""
        end = 0
        for start in self._openings(kind):
            if start >= end and (end := max(self.match(kind, start), default=start)) > start:
                yield start, end

    def values(self, kind: str) -> list[Any]:
        """The value of each of those occurrences."""
        return [self.read(kind, start)[end] for start, end in self.spans(kind)]

    def has(self, kind: str) -> bool:
        """Whether it occurs anywhere."""
        return any(self.match(kind, start) for start in self._openings(kind))

    def may_hold(self, template: Template) -> bool:
        """A quick look at the words alone, which rules out most phrases."""
        return not any(map(self._present.isdisjoint, self.book.needs(template)))

    def breaks_off(self, end: int) -> bool:
        """Whether the words before this position plainly need another."""
        last = self.tokens[end - 1]
        if (
            self.typed and end == len(self) and not self.text.rstrip(" .…。").rpartition(" ")[2].isalpha()
        ):  # "It is Z&".
            return False
        is_suffix = last.word.isascii() and self.text[last.start - 1 : last.start].isdigit()  # As in "flat 4a".
        if is_suffix or not self.match("dangling", end - 1):
            return False
        return not any(end in self.match("closed", start) for start in range(max(0, end - _MAX_CLOSED_WORDS), end))

    def whole(self, template: Template, *, question: bool = False) -> dict[str, Any] | None:
        """The template's slots if, politeness aside, it is the whole sentence."""
        for start in self.question_starts if question else self.starts:
            if matches := template.match(self, start):
                for end in self.ends:
                    if end in matches and end > start and not has_rival_times(matches[end]):
                        return resolve(matches[end])
        return None

    @cached_property
    def starts(self) -> list[int]:
        """Where a command may start, the latest first."""
        return self._after("opening")

    @cached_property
    def question_starts(self) -> list[int]:
        """Where a question may start: also after "tell me" and its like."""
        return self._after("opening", "asking")

    @cached_property
    def ends(self) -> list[int]:
        """Where a command may end, the earliest first."""
        return self._before("closing")

    @cached_property
    def text_end(self) -> int:
        """Where free text ends. It keeps more than a command does: "remind me to say thank you"."""
        return self._before("closing_text")[0]

    def _openings(self, kind: str) -> range:
        return range(len(self) if kind in self.book.readers or self.may_hold(self.book.kind(kind)) else 0)

    def _match_afresh(self, kind: str, start: int) -> Matches:
        if reader := self.book.readers.get(kind):
            return {end: (("value", value),) * (value != "") for end, value in reader(self, start).items()}
        return self.book.kind(kind).match(self, start)

    def _after(self, *kinds: str) -> list[int]:
        reached = {0}
        for position in range(min(len(self), _MAX_POLITE_WORDS)):
            if position in reached:
                reached.update(end for kind in kinds for end in self.match(kind, position))
        return sorted(reached, reverse=True)

    def _before(self, kind: str) -> list[int]:
        reached = {len(self)}
        for position in reversed(range(max(1, len(self) - _MAX_POLITE_WORDS), len(self))):
            if not reached.isdisjoint(self.match(kind, position)):
                reached.add(position)
        return sorted(reached)
