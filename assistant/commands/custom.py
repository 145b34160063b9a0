"""Phrases that users bring: those that their tools declare, and those in `phrases/<language>.toml` in their home."""

import json
import tomllib
from collections.abc import Callable
from datetime import date, datetime, timedelta
from enum import Enum
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from assistant.commands.arguments import argument_names
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.templates import Assignment, Reference, Template, TemplateError, Wording
from assistant.errors import suggestion
from assistant.locales import Language, language_of
from assistant.tools.definition import Tool

Report = Callable[[str], None]

_KINDS = {bool: "switch", int: "integer", float: "number", list: "items"}
_KINDS |= {datetime: "time", date: "date", timedelta: "duration"}
_JSON_TYPES = {"boolean": bool, "integer": int, "number": float, "array": list}
# Arguments of built-in tools that hold ISO dates, and so are plain strings by their annotation.
_KINDS_BY_NAME = {"at": "time", "day": "date", "on": "date", "until": "date"}


class CustomPhrases:
    """A mistake is reported once and costs only the phrase or the file that has it."""

    def __init__(self, language: Language, home: Path, report: Report) -> None:
        self._path = home / "phrases" / f"{language}.toml"
        self._report = report
        self._templates: dict[str, list[Template]] = {}
        data = self._read()
        self._phrases: dict[str, list[str]] = {name: each["phrases"] for name, each in data.get("tools", {}).items()}
        self.book = Phrasebook(language, data.get("spelling"))
        try:
            self.book.add_words(data.get("words", {}))
        except TemplateError as error:
            report(f"The words in {self._path} are left out: {error}. Correct them.")

    def of(self, tool: Tool) -> list[Template]:
        if tool.name not in self._templates:
            declared = [tool.phrases] if isinstance(tool.phrases, str) else tool.phrases
            texts = [text for text in declared if language_of(text) == self.book.language]
            parsed = (self._parse(text, tool) for text in self._phrases.get(tool.name, []) + texts)
            self._templates[tool.name] = [template for template in parsed if template]
        return self._templates[tool.name]

    def check_names(self, tools: list[str]) -> None:
        """Reports a tool's name that looks mistyped. Any other may belong to a server that has yet to connect."""
        for name in self._phrases.keys() - tools:
            if hint := suggestion(name, tools):
                self._report(f"{self._path} has phrases for '{name}', which is no tool so far.{hint}")

    def kind_of(self, tool: Tool, argument: str) -> str:
        """The kind of slot that reads an argument, going by its type and name."""
        annotation = _bare(_annotation(tool, argument))
        choices = get_args(annotation) if get_origin(annotation) is Literal else ()
        if isinstance(annotation, type) and issubclass(annotation, Enum):
            choices = tuple(member.value for member in annotation)
        if choices:
            if not self.book.knows(kind := f"{tool.name}.{argument}"):
                self.book.add_words({kind: {str(each): json.dumps(each) for each in choices}})
            return kind
        if annotation in (int, float) and argument.endswith("seconds"):
            return "duration"
        if annotation is str:
            return _KINDS_BY_NAME.get(argument, "text") if tool.name in self.book.samples else "text"
        return _KINDS.get(get_origin(annotation) or annotation, "text")

    def _parse(self, text: str, tool: Tool) -> Template | None:
        try:
            template = self.book.parse(text, lambda slot: self.kind_of(tool, slot))
            self.book.check(template)
            _check_slots(template, tool)
        except TemplateError as error:
            self._report(f"The phrase '{text}' of {tool.name} is left out: {error}.")
            return None
        return template

    def _read(self) -> dict[str, Any]:
        try:
            data = tomllib.loads(self._path.read_text(encoding="utf-8-sig"))
            _check_shape(data)
        except FileNotFoundError:
            return {}
        except (ValueError, OSError) as error:
            self._report(f"{self._path} is left out: {error}. Correct the file or remove it.")
            return {}
        return data


def _check_shape(data: dict[str, Any]) -> None:
    for name, table in data.items():
        if name not in ("tools", "words", "spelling") or not isinstance(table, dict):
            raise ValueError(f"'{name}' is none of the tables [tools.NAME], [words] and [spelling]")
    for name, table in data.get("tools", {}).items():
        phrases = table.get("phrases") if isinstance(table, dict) and len(table) == 1 else None
        if not (isinstance(phrases, list) and all(isinstance(each, str) for each in phrases)):
            raise ValueError(f'[tools.{name}] must hold just phrases = ["...", "..."]')
    if not all(isinstance(each, str) for each in data.get("spelling", {}).values()):
        raise ValueError('[spelling] must hold lines such as usual = "other | another"')


def _check_slots(template: Template, tool: Tool) -> None:
    names = argument_names(tool)
    for part in template.walk():
        if isinstance(part, Reference | Assignment) and part.slot and part.slot not in names:
            raise TemplateError(f"'{part.slot}' is none of its arguments ({', '.join(names)})")
    if not any(map(_is_specific, template.walk())):
        raise TemplateError("it has no word of its own, so it would take every sentence")


def _is_specific(part: Template) -> bool:
    if isinstance(part, Wording):
        return bool(part.words)
    return isinstance(part, Reference) and part.kind not in ("text", "wording", "items", "verbatim", "any")


def _annotation(tool: Tool, argument: str) -> Any:
    if not tool.json_schema:
        return tool.parameters[argument].annotation if argument in tool.parameters else str
    schema = tool.json_schema.get("properties", {}).get(argument, {})
    return Literal[tuple(schema["enum"])] if "enum" in schema else _JSON_TYPES.get(str(schema.get("type")), str)


def _bare(annotation: Any) -> Any:
    """Without `Annotated` and `| None`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = next(each for each in get_args(annotation) if each is not type(None))
    return annotation
