"""Reads the example files, `locales/LANGUAGE/commands/examples/*.txt`. docs/commands.md explains their notation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from assistant.commands.phrasebook import Phrasebook, folder_of
from assistant.commands.templates import Alternatives, Reference, Series, Template, TemplateError
from assistant.locales import LANGUAGES, Language

OUT_OF_SCOPE = "none"

_HEADING = re.compile(r"= (?P<tool>\w+)(?P<slots>(?: \{[^{}]+\})*)(?P<conditions>(?: [\w*]+)*)")
_DEFINITION = re.compile(r"(?:<(?P<macro>\w+)>|\{(?P<slot>\w+)\}) = (?P<body>.+)")
_CONDITIONS = ("after", "varies", "if", "ask", "reads")


class Intent(NamedTuple):
    """What the examples under one heading mean, and when they may mean it."""

    tool: str
    # The slots that the heading sets, as in a phrase: "{how=set}".
    slots: str = ""
    # It acts on what an earlier call of one of these tools made or read. "*" stands for any letters.
    after: tuple[str, ...] = ()
    # It is an earlier call of its tool again, with a difference.
    varies: bool = False
    # Something of this sort must be stored.
    needs: str = ""
    # It is only ever offered as a guess.
    asks: bool = False
    # It changes nothing, although its tool can.
    reads: bool = False

    @classmethod
    def of(cls, heading: str) -> "Intent":
        if not (found := _HEADING.fullmatch(heading)):
            raise TemplateError("a heading is '= TOOL {slot=value} after TOOLS'")
        conditions: dict[str, list[str]] = {}
        for word in found["conditions"].split():
            if word in _CONDITIONS:
                conditions[word] = []
            elif conditions:
                conditions[next(reversed(conditions))].append(word)
            else:
                raise TemplateError(f"'{word}' is none of {', '.join(_CONDITIONS)}")
        after, needs = tuple(conditions.get("after", ())), "".join(conditions.get("if", ()))
        varies, asks, reads = (word in conditions for word in ("varies", "ask", "reads"))
        return cls(found["tool"], found["slots"].strip(), after, varies, needs, asks, reads)

    @property
    def follows(self) -> bool:
        return bool(self.after) or self.varies

    def may_follow(self, tool: str) -> bool:
        return any(fnmatchcase(tool, each) for each in self.after) if self.after else self.varies and tool == self.tool


def example_files(language: Language) -> list[Path]:
    """common.txt comes first, as the others use its definitions."""
    return sorted((folder_of(language) / "examples").glob("*.txt"), key=lambda path: (path.stem != "common", path))


def read_examples(book: Phrasebook) -> Iterator[tuple[str, Template]]:
    """Each example with its heading. A definition holds to the end of its file, and one in common.txt everywhere."""
    common = _ExampleReader(book, {}, {})
    for path in example_files(book.language):
        reader = common if path.stem == "common" else _ExampleReader(book, dict(common.macros), dict(common.kinds))
        for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
            try:
                yield from reader.read(line.strip())
            except TemplateError as error:
                raise TemplateError(f"{path}:{number}: {error}") from None


@dataclass
class _ExampleReader:
    book: Phrasebook
    macros: dict[str, Template]
    # The kind of each slot that names none.
    kinds: dict[str, str]
    heading: str = f"= {OUT_OF_SCOPE}"

    def read(self, line: str) -> list[tuple[str, Template]]:
        definition = _DEFINITION.fullmatch(line)
        if line.startswith("="):
            Intent.of(line)
            self.heading = line
        elif definition and definition["slot"]:
            self.kinds[definition["slot"]] = definition["body"]
        elif definition:
            self.macros[definition["macro"]] = self._parsed(definition["body"])
        elif line and not line.startswith("#"):
            self.book.check(template := self._parsed(line))
            return [
                (self.heading, each) for each in (template.parts if isinstance(template, Alternatives) else [template])
            ]
        return []

    def _parsed(self, text: str) -> Template:
        return _expanded(self.book.parse(text, lambda slot: self.kinds.get(slot, slot)), self.macros)


def phrasing_of(tool: str = "") -> str:
    """The text of a tool's examples in every language, or of all examples, for those who need only their words."""
    texts = (path.read_text(encoding="utf-8") for language in LANGUAGES for path in example_files(language))
    sections = (section for text in texts for section in re.split(r"^= ", text, flags=re.MULTILINE))
    return "".join(section for section in sections if not tool or section.split(maxsplit=1)[:1] == [tool])


def _expanded(template: Template, macros: dict[str, Template]) -> Template:
    if isinstance(template, Reference) and not template.slot:
        return macros.get(template.kind, template)
    if isinstance(template, Series | Alternatives):
        return type(template)([_expanded(part, macros) for part in template.parts])
    return template
