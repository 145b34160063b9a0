"""Reads the files of marked sentences, `locales/LANGUAGE/commands/paraphrases/*.txt`. See docs/commands.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from assistant.commands.examples import Intent
from assistant.commands.paraphrases.features import Seen
from assistant.commands.phrasebook import folder_of
from assistant.commands.templates import TemplateError
from assistant.commands.tokens import Spelling, Token
from assistant.locales import Language

# The marks of the words that carry no value, and of a remark beside the request.
UNMARKED, ASIDE = "", "aside"
# The marks of words that are stored as they were said.
STORED_TEXTS = {"text", "more", "title", "items"}

_MARK = re.compile(r"\[(\w+): ([^][]+)\]")
_DEFINITION = re.compile(r"\[(\w*)\] = (.+)")


class Marked(NamedTuple):
    """A sentence, with the mark of each word."""

    tokens: list[Token]
    marks: list[str]


@dataclass(eq=False)
class Section:
    """The sentences under one heading. `definitions` give the phrase that reads each mark."""

    path: Path
    heading: str
    definitions: dict[str, str]
    lines: list[str] = field(default_factory=list)
    # Each sentence with its marks, from when the classifier is trained until the tagger is: they are read only once.
    seen: list[tuple[Seen, list[str]]] = field(default_factory=list, repr=False)

    @property
    def intent(self) -> Intent:
        return Intent.of(self.heading)

    def sentences(self, spelling: Spelling) -> Iterator[Marked]:
        defined = {UNMARKED, ASIDE, *self.definitions}
        for line in self.lines:
            # Between the pieces of plain text stand a mark and its words.
            text, *pieces = _MARK.split(line)
            by_character = [UNMARKED] * len(text)
            for at in range(0, len(pieces), 3):
                mark, value, plain = pieces[at : at + 3]
                if mark not in defined:
                    raise TemplateError(f"{self.path}: nothing defines [{mark}] in '{line}'")
                text += value + plain
                by_character += [mark] * len(value) + [UNMARKED] * len(plain)
            if tokens := spelling.tokens(text):
                yield Marked(tokens, [by_character[token.start] for token in tokens])


def marked_files(language: Language) -> list[Path]:
    return sorted((folder_of(language) / "paraphrases").glob("*.txt"))


def read_sections(path: Path) -> list[Section]:
    """A definition above the first heading holds in the whole file, and one under a heading there alone."""
    sections = [Section(path, "", {})]
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if line.startswith("="):
            sections.append(Section(path, line, dict(sections[0].definitions)))
        elif definition := _DEFINITION.fullmatch(line):
            sections[-1].definitions[definition[1]] = definition[2]
        elif line and not line.startswith("#"):
            sections[-1].lines.append(line)
    return sections[1:]
