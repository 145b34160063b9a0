"""A step in plain words, such as "Start a timer" and "5 minutes · pasta"."""

import functools
import re
from datetime import datetime
from typing import Any

from assistant import wording
from assistant.locales import DEFAULT, Language, word_lists
from assistant.text import printable

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?")
_SHIFT = re.compile(r"[+-][1-9]\d{0,8}")
# These tell a reader nothing.
_UNSPOKEN = (("to", "+0"), ("same_week", True), ("limit", 1))
_MAX_ITEMS = 20
_MAX_CHARACTERS = 400


def step_name(tool: str, args: dict[str, Any], language: Language) -> str:
    """From `words/steps.toml`. A tool that is not there goes by its own name, with spaces."""
    names = _table("names", language)
    name = names.get(f"{tool} {args.get('action')}") or names.get(tool)
    return name or wording.capitalised(_one_line(tool).replace("_", " "))


def step_details(tool: str, args: dict[str, Any], language: Language) -> str:
    """The values of the arguments, less the action where the step's name says it."""
    names_action = f"{tool} {args.get('action')}" in _table("names", language)
    shown = [(name, value) for name, value in args.items() if not (name == "action" and names_action)]
    shown = [each for each in shown if each not in _UNSPOKEN]
    return _one_line(
        " · ".join(_plain(name, value, language) for name, value in shown if value not in (None, "", [], {}))
    )


def _one_line(text: str) -> str:
    return " ".join(printable(text[:_MAX_CHARACTERS]).split())


@functools.cache
def _table(name: str, language: Language) -> dict[str, str]:
    """In English where the language lacks an entry."""
    return {**word_lists(DEFAULT, "steps")[name], **word_lists(language, "steps").get(name, {})}


def _plain(name: str, value: Any, language: Language) -> str:
    words = _table("arguments", language)
    match value:
        case bool():
            return words.get(f"{name} {value}") or f"{name.replace('_', ' ')}: {words[str(value)]}"
        case int() | float() if name.endswith("seconds") and 1 <= abs(value) < 1e9:
            return "−" * (value < 0) + wording.duration(abs(value), language)
        case int() | float():
            return f"{words.get(name, name.replace('_', ' '))} {value}"
        case str() if name == "repeat":
            return words[name]
        case str() if name in ("to", "until") and _SHIFT.fullmatch(value):
            return value[0].replace("-", "−") + wording.duration(int(value[1:]), language)
        case str() if name in ("at", "until") and value.startswith("event:"):
            return value.removeprefix("event:")
        case str():
            return words.get(f"{name} {value}") or _date(value, language) or value
        case list():
            return ", ".join(map(str, value[:_MAX_ITEMS]))
        case dict():
            return " · ".join(map(str, value.values()))
    return str(value)


def _date(text: str, language: Language) -> str:
    """Never "tomorrow", since a card may stay on the screen for days."""
    try:
        at = datetime.fromisoformat(text) if _ISO_DATE.fullmatch(text) else None
    except ValueError:
        return ""
    if at is None:
        return ""
    day = wording.full_date(at.date(), language, with_year=at.year != datetime.now().year)
    return f"{day} {at:%H:%M}" if "T" in text else day
