"""What the classifier and the taggers learn from: the marked sentences, and sentences drawn from the examples."""

import functools
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from assistant.commands.examples import OUT_OF_SCOPE, Intent, read_examples
from assistant.commands.paraphrases.features import Lexicon, Seen
from assistant.commands.paraphrases.marked import ASIDE, UNMARKED, Section
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.references import SORTS
from assistant.commands.templates import Alternatives, Reference, Series, Template, Wording
from assistant.commands.tokens import Token
from assistant.commands.training import variants

# A name is taken to be stored this often: where the sentence acts on a stored thing, and elsewhere.
_STORED_SHARE, _STORED_BY_CHANCE = 0.6, 0.1
_DRAWS_PER_EXAMPLE = 4
# At least, so that a new tool with a few examples and no paraphrases is learned too.
_DRAWS_PER_HEADING = 12
_MAX_DEPTH = 3
_STORED_TEXTS = ("text", "items")
_EVERY_NTH_AGAIN, _MAX_TEXT_WORDS = 2, 6


class Samples:
    def __init__(self, book: Phrasebook) -> None:
        self._book = book
        self._lexicon = Lexicon(book)
        self._chance = random.Random(0)
        self._takes_text = functools.cache(book.takes_text)
        # The words that the marked sentences have for a slot: by tool and slot, and by slot alone.
        self._values: dict[tuple[str, str], list[Sequence[Token]]] = defaultdict(list)

    def marked(self, section: Section) -> list[tuple[Seen, list[str]]]:
        """Each sentence, with the mark of each word. They are the same whatever was read before."""
        self._chance.seed(section.heading)
        tool, found = section.intent.tool, []
        for tokens, marks in section.sentences(self._book.spelling):
            stored: list[str] = []
            for mark, words in groupby(marks):
                value = tokens[len(stored) : len(stored) + len(list(words))]
                stored += [self._sort(section.definitions[mark]) if mark not in (UNMARKED, ASIDE) else ""] * len(value)
                for key in ((tool, mark), ("", mark)) if mark != UNMARKED else ():
                    self._values[key].append(value)
            found.append((self._lexicon.see(tokens, stored), marks))
        return found

    def with_other_texts(self, section: Section, others: Section) -> Iterator[Seen]:
        """Some of the sentences again, with one of the others as their text: what is to be stored may be anything."""
        if not section.intent.tool.endswith("_add") or section.intent.follows:
            return
        for tokens, marks in replace(section, lines=section.lines[::_EVERY_NTH_AGAIN]).sentences(self._book.spelling):
            inside = [at for at, mark in enumerate(marks) if mark in _STORED_TEXTS]
            other = self._book.spelling.tokens(self._chance.choice(others.lines))
            if inside and inside[-1] - inside[0] < len(inside):
                swapped = [
                    *tokens[: inside[0]],
                    *other[: _MAX_TEXT_WORDS * self._book.word_length],
                    *tokens[inside[-1] + 1 :],
                ]
                yield self._lexicon.see(swapped, [""] * len(swapped))

    def drawn(self) -> Iterator[tuple[Intent, Seen]]:
        """A few sentences for each example. Their values are those of the marked sentences seen so far."""
        examples = list(read_examples(self._book))
        counts = Counter(heading for heading, _ in examples)
        for heading, example in examples:
            intent = Intent.of(heading)
            draws = max(min(_DRAWS_PER_EXAMPLE, variants(example)), _DRAWS_PER_HEADING // counts[heading])
            for _ in range(draws * (intent.tool != OUT_OF_SCOPE)):
                if words := list(self._draw(example, intent.tool, 0)):
                    tokens, stored = zip(*words, strict=True)
                    yield intent, self._lexicon.see(tokens, stored)

    def _sort(self, phrase: str) -> str:
        """The sort of stored thing that the words of a slot happen to name, if any."""
        if sort := _sort_named_in(phrase):
            return sort * (self._chance.random() < _STORED_SHARE)
        is_stored = self._takes_text(phrase) and self._chance.random() < _STORED_BY_CHANCE
        return self._chance.choice(SORTS) * is_stored

    def _draw(self, template: Template, tool: str, depth: int) -> Iterator[tuple[Token, str]]:
        if isinstance(template, Wording):
            yield from ((Token(word, 0, 0, False), "") for word in template.words)
        elif isinstance(template, Reference):
            name = template.slot or template.kind
            if values := self._values[tool, name] or self._values["", name] or self._values["", template.kind]:
                sort = self._sort(f"{{_:{template.kind}}}")
                yield from ((token, sort) for token in self._chance.choice(values))
            elif self._book.knows(template.kind) and depth < _MAX_DEPTH:
                yield from self._draw(self._book.kind(template.kind), tool, depth + 1)
            elif template.kind == "integer":
                yield Token("7", 0, 0, False), ""
        elif isinstance(template, Alternatives):
            yield from self._draw(self._chance.choice(template.parts), tool, depth)
        elif isinstance(template, Series):
            for part in template.parts:
                yield from self._draw(part, tool, depth)


@functools.cache
def _sort_named_in(phrase: str) -> str:
    return next((sort for sort in SORTS if f":stored_{sort}" in phrase or f":{sort}_name" in phrase), "")
