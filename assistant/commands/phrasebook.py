"""One language's phrasing: the bundled file, and the user's own on top of it."""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from assistant.commands.slots import DIGIT_READERS, FREE_READERS, NUMERIC_READERS, READERS, STARTS_AS
from assistant.commands.templates import (
    ANY_WORD,
    NUMERAL,
    Alternatives,
    Assignment,
    Needs,
    Reference,
    Series,
    Template,
    TemplateError,
    Wording,
    any_of,
    parse_template,
)
from assistant.commands.times import holiday_first_words
from assistant.commands.tokens import Spelling, Words
from assistant.locales import DEFAULT, FOLDER, Language


def folder_of(language: Language) -> Path:
    """Where a language's phrasing is. One that has none gets the English."""
    folder = FOLDER / language / "commands"
    return folder if folder.is_dir() else FOLDER / DEFAULT / "commands"


class Phrasebook:
    """Templates are parsed when first needed, so a simple command pays for few of them."""

    def __init__(self, language: Language, own_spelling: dict[str, str] | None = None) -> None:
        data = tomllib.loads((folder_of(language) / "phrases.toml").read_text(encoding="utf-8"))
        self.language = language
        self.spelling = Spelling(data["spelling"].items(), (own_spelling or {}).items())
        self.readers: Mapping[str, Callable[[Any, int], dict[int, Any]]] = READERS
        self.word_length: int = data["word_length"]
        self.label_separator: str = data["label_separator"]
        self.free_kinds = {*FREE_READERS, *data["free_kinds"]}
        self.word_classes: list[str] = data["word_classes"]
        self.cues: dict[str, str] = data["cues"]
        self.typical: dict[str, str] = data["typical"]
        self.task_list: str = data["task_list"]
        self.endings: list[str] = data["endings"]
        self.synonyms: dict[str, str] = data["synonyms"]
        self.samples: dict[str, str] = data["samples"]
        self.keywords: tuple[str, ...] = tuple(data["keywords"].split())
        self.questions: dict[str, str] = data["questions"]
        self.tools: dict[str, dict[str, list[str]]] = data["tools"]
        self.kinds: dict[str, Any] = data["words"]
        # The kinds that the user has added to, each with the first of its bundled words, which theirs then stand for.
        self.own_words: dict[str, Words] = {}
        self._parsed: dict[str, Template] = {}
        self._phrases: dict[str, Template] = {}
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
            elif kind in DIGIT_READERS:
                self._first_words[kind] = {NUMERAL}
            elif kind == "holiday":
                self._first_words[kind] = holiday_first_words(self)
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

    def parse(self, text: str, kind_of: Callable[[str], str] = str) -> Template:
        return parse_template(text, self.spelling.words, kind_of)

    def phrase(self, text: str) -> Template:
        """A bundled phrase, which is parsed only once."""
        if text not in self._phrases:
            self._phrases[text] = self.parse(text)
        return self._phrases[text]

    def takes_text(self, phrase: str) -> bool:
        """Whether a bundled phrase has a slot for any words at all."""
        return any(isinstance(part, Reference) and part.kind in self.free_kinds for part in self.phrase(phrase).walk())

    def add_words(self, definitions: dict[str, Any]) -> None:
        """Defines kinds, or gives those that exist more alternatives. One bad definition adds nothing."""
        added = {name: self._define(definition) for name, definition in definitions.items()}
        for template in added.values():
            self.check(template, *added)
        for name, template in added.items():
            if name in self.kinds:
                usual = (part.words for part in self.kind(name).walk() if isinstance(part, Wording))
                if words := next(filter(None, usual), ()):
                    self.own_words[name] = words
            self._parsed[name] = Alternatives([template, self.kind(name)]) if self.knows(name) else template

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
