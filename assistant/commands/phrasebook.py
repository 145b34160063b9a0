"""One language's phrasing: the bundled file, and the user's own on top of it."""

import functools
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from assistant.commands.slots import NUMERIC_READERS, READERS, STARTS_AS
from assistant.commands.templates import (
    ANY_WORD,
    NUMERAL,
    Assignment,
    Choice,
    Lookahead,
    Needs,
    Reference,
    Series,
    Template,
    TemplateError,
    Wording,
    any_of,
    parse_template,
)
from assistant.commands.tokens import Spelling
from assistant.locales import DEFAULT, FOLDER, LANGUAGES, Language


def folder_of(language: Language) -> Path:
    """Where a language's phrasing is. One that has none gets the English."""
    folder = FOLDER / language / "commands"
    return folder if folder.is_dir() else FOLDER / DEFAULT / "commands"


def phrasing_of(tool: str = "") -> str:
    """The text of a tool's phrases in every language, or of all phrasing, for those who need only its words."""
    books = list(map(_bundled, LANGUAGES))
    if not tool:
        return str([(book.tools, book.kinds) for book in books])
    return str([phrases for book in books for name, phrases in book.tools.get(tool, {}).items() if name != "unless"])


@functools.cache
def _bundled(language: Language) -> "Phrasebook":
    return Phrasebook(language)


class Phrasebook:
    """Templates are parsed when first needed, so a simple command pays for few of them."""

    def __init__(self, language: Language, own_spelling: dict[str, str] | None = None) -> None:
        data = tomllib.loads((folder_of(language) / "phrases.toml").read_text(encoding="utf-8"))
        self.language = language
        self.spelling = Spelling(data["spelling"].items(), (own_spelling or {}).items())
        self.keywords: tuple[str, ...] = tuple(data["keywords"].split())
        self.questions: dict[str, str] = data["questions"]
        self.tools: dict[str, dict[str, list[str]]] = data["tools"]
        self.kinds: dict[str, Any] = data["words"]
        self._parsed: dict[str, Template] = {}
        self._first_words: dict[str, set[str]] = {}
        self._needs: dict[Template, Needs] = {}
        self._rules: dict[tuple[str, str], list[Template]] = {}

    def kind(self, name: str) -> Template:
        if name not in self._parsed:
            self._parsed[name] = self._define(self.kinds[name])
        return self._parsed[name]

    def first_words(self, kind: str) -> set[str]:
        if kind not in self._first_words:
            self._first_words[kind] = {ANY_WORD}  # Stands while a kind that starts with itself is looked into.
            if kind in NUMERIC_READERS:
                self._first_words[kind] = {NUMERAL} | self.first_words("numeral") | self.first_words("decimal_point")
            elif kind in STARTS_AS or kind not in READERS:
                template = Reference(STARTS_AS[kind]) if kind in READERS else self.kind(kind)
                self._first_words[kind] = template.first_words(self)
        return self._first_words[kind]

    def needs(self, template: Template) -> Needs:
        """The most telling first: few words, and none that every other sentence has."""
        if template not in self._needs:
            self._needs[template] = []  # Stands while a kind that contains itself is looked into.
            common = self.first_words("function_word")
            self._needs[template] = sorted(template.needs(self), key=lambda words: (len(words & common), len(words)))
        return self._needs[template]

    def rules(self, tool: str, section: str) -> list[Template]:
        if (tool, section) not in self._rules:
            self._rules[tool, section] = [self.parse(each) for each in self.tools.get(tool, {}).get(section, [])]
        return self._rules[tool, section]

    def vocabulary(self, tool: str) -> set[str]:
        """Every word that the tool's rules can take, and the words of politeness."""
        pending = [rule for section in ("phrases", "terse", "cues", "slots") for rule in self.rules(tool, section)]
        pending += map(Reference, ("opening", "asking", "closing", "function_word"))
        words: set[str] = set()
        seen = set(READERS)
        for template in pending:
            if isinstance(template, Wording):
                words.update(template.words)
            elif isinstance(template, Reference) and template.kind not in seen:
                seen.add(template.kind)
                pending.append(self.kind(template.kind))
            elif not isinstance(template, Lookahead):
                pending += template.parts
        return words

    def parse(self, text: str, kind_of: Callable[[str], str] = str) -> Template:
        return parse_template(text, self.spelling.words, kind_of)

    def add_words(self, definitions: dict[str, Any]) -> None:
        """Defines kinds, or gives those that exist more alternatives. One bad definition adds nothing."""
        added = {name: self._define(definition) for name, definition in definitions.items()}
        for template in added.values():
            self.check(template, *added)
        for name, template in added.items():
            self._parsed[name] = Choice([template, self.kind(name)]) if self.knows(name) else template

    def knows(self, kind: str) -> bool:
        return kind in self._parsed or kind in self.kinds

    def check(self, template: Template, *also_known: str) -> None:
        for part in template.walk():
            if isinstance(part, Reference) and not (self.knows(part.kind) or part.kind in (*READERS, *also_known)):
                raise TemplateError(f"nothing defines '{part.kind}'")

    def _define(self, definition: Any) -> Template:
        """From one template, a list of them, or a table from templates to their values."""
        if isinstance(definition, dict):
            return any_of(self._with_value(self.parse(text), value) for text, value in definition.items())
        texts = definition if isinstance(definition, list) else [definition]
        return any_of(self.parse(str(text)) for text in texts)

    @staticmethod
    def _with_value(template: Template, value: Any) -> Template:
        return Series([template, Assignment("value", value)])
