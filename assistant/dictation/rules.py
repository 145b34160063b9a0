"""Reads a language's dictation patterns from `locales/`, and applies its rewriting rules."""

import functools
import re
import string
from collections.abc import Callable
from typing import Any

from assistant.dictation import capitals
from assistant.dictation.written_forms import written
from assistant.locales import Language, word_lists

# A private character that stands where speech paused and the recogniser ended no sentence.
PAUSE = "\ue002"

_PART = re.compile(r"@([a-z_]{3,})")


def section(language: Language, name: str) -> dict[str, Any]:
    found: dict[str, Any] = word_lists(language, "dictation").get(name, {})
    return found


def expanded(language: Language, pattern: str) -> str:
    """The pattern on one line, with each @name replaced by that part."""
    parts = section(language, "parts")
    return _PART.sub(lambda name: f"(?:{expanded(language, parts[name[1]])})", re.sub(r"\n +", "", pattern))


def apply_rules(text: str, language: Language, stage: str) -> str:
    for pattern, replace in _rules(language, stage):
        text = capitals.resolved(pattern.sub(replace, text))
    return text


@functools.cache
def _rules(language: Language, stage: str) -> list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]]:
    return [
        (re.compile(expanded(language, pattern), re.IGNORECASE), _Template(template, language).fill)
        for pattern, template in section(language, "rules").get(stage, [])
    ]


class _Template(string.Formatter):
    """What a rule writes: {group} as it was said, and {group:form} in one of the written forms."""

    def __init__(self, template: str, language: Language) -> None:
        self._template = template
        self._language = language

    def fill(self, match: re.Match[str]) -> str:
        groups = match.groupdict("")
        if groups.get("keep"):
            return match[0]
        same = capitals.UPPER if match[0][:1].isupper() else ""
        # A capital that follows a word, and no sentence's end or pause, is a name's.
        lower = capitals.LOWER if re.search(rf"[.?!…{PAUSE}]|^\W*$", match[0]) else ""
        try:
            return self.format(self._template, upper=capitals.UPPER, lower=lower, same=same, **groups)
        except ValueError:
            # It only looked like a number.
            return match[0]

    def format_field(self, value: str, format_spec: str) -> str:
        return written(value, format_spec, self._language) if format_spec else value
