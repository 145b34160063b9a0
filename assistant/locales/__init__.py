"""Every phrase, example, word list and reply of a language, as data: one folder a language.

`language.toml` says how the language is recognised, `replies/AREA.toml` holds what the assistant says, and
`words/AREA.toml` the word lists and patterns that an area reads.
"""

import functools
import re
import tomllib
from pathlib import Path
from typing import Any, Self

# The name of a folder here, such as "en".
Language = str

FOLDER = Path(__file__).parent
DEFAULT: Language = "en"
LANGUAGES: tuple[Language, ...] = tuple(sorted(path.parent.name for path in FOLDER.glob("*/language.toml")))


def say(language: Language, key: str, /, **values: Any) -> str:
    """The reply "AREA.name" with its {values}, in English where the language lacks it.

    A reply may be a table of `one` and `other`, which the value `count` chooses between.
    """
    area, _, name = key.partition(".")
    reply = _read(language, f"replies/{area}").get(name)
    if reply is None:
        reply = _read(DEFAULT, f"replies/{area}")[name]
    if isinstance(reply, dict):
        reply = reply["one" if values["count"] == 1 else "other"]
    return str(reply).format(**values)


class Message(str):
    """A reply from code that does not know which language is being spoken. As plain text it is English."""

    key: str
    values: dict[str, Any]

    def __new__(cls, key: str, /, **values: Any) -> Self:
        message = super().__new__(cls, say(DEFAULT, key, **values))
        message.key, message.values = key, values
        return message

    def in_language(self, language: Language) -> str:
        values = {name: translated(value, language) for name, value in self.values.items()}
        return say(language, self.key, **values)


def translated(value: Any, language: Language) -> Any:
    """A `Message` in that language; anything else as it is."""
    return value.in_language(language) if isinstance(value, Message) else value


def word_lists(language: Language, area: str) -> dict[str, Any]:
    """The contents of `words/AREA.toml`; empty if the language has none."""
    return _read(language, f"words/{area}")


def in_any_language(area: str, name: str) -> list[Any]:
    """One list of every language, joined, for text that may mix them."""
    return [entry for language in LANGUAGES for entry in word_lists(language, area).get(name, [])]


@functools.cache
def pattern(area: str, name: str, language: Language = "") -> str:
    """A regular expression for any entry of that list, in one language or in all. A long entry may wrap, indented."""
    listed = word_lists(language, area).get(name, []) if language else in_any_language(area, name)
    entries = (re.sub(r"\n +", "", entry) for entry in listed)
    return f"(?:{'|'.join(entries) or '(?!)'})"


def language_of(text: str) -> Language:
    """The language to answer in.

    A script of its own decides, so "打开 Chrome" is Chinese. Otherwise the common words in the text do.
    """
    for language in LANGUAGES:
        if (script := _read(language, "language").get("script")) and re.search(script, text):
            return language
    said = set(re.findall(r"\w+", text.casefold()))
    return max(
        (DEFAULT, *LANGUAGES), key=lambda each: len(said.intersection(_read(each, "language").get("common_words", [])))
    )


@functools.cache
def _read(language: Language, name: str) -> dict[str, Any]:
    path = FOLDER / language / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
