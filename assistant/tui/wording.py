"""How values read on the screen."""

import json
import math
from datetime import date, datetime
from typing import Any

from assistant.text import printable

# Each state has a sign of its own, so that none depends on colour.
MARKS = {
    "running": ("●", "primary"),
    "planned": ("○", "muted"),
    "waiting": ("?", "warning"),
    "approval": ("?", "warning"),
    "incomplete": ("?", "warning"),
    "question": ("?", "warning"),
    "success": ("✓", "success"),
    "done": ("✓", "success"),
    "partial": ("!", "warning"),
    "error": ("✗", "error"),
    "failed": ("✗", "error"),
    "skipped": ("–", "muted"),
    "denied": ("–", "muted"),
    "canceled": ("–", "muted"),
    "ignored": ("–", "muted"),
}


def one_line(text: str, most_characters: int = 400) -> str:
    return " ".join(printable(text[:most_characters]).split())


def clipped(text: str, most_characters: int) -> str:
    rest = len(text) - most_characters
    return printable(text[:most_characters]) + (f"\n… and {rest:,} more characters" if rest > 0 else "")


def is_plain(value: Any) -> bool:
    """Whether it is text in which every character can be seen."""
    return isinstance(value, str) and value.isprintable() and value == value.strip() != ""


def exact(value: Any) -> str:
    """Plain text as it is; anything else as JSON, with line breaks and invisible characters spelled out."""
    if is_plain(value):
        return str(value)
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if text.isprintable() else "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)


def brief_arguments(args: dict[str, Any]) -> str:
    return one_line("  ".join(f"{name}={exact(value)}" for name, value in args.items()))


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 60 else stopwatch(seconds)


def stopwatch(seconds: float) -> str:
    minutes, second = divmod(max(0, math.ceil(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def moment(timestamp: float) -> str:
    when = datetime.fromtimestamp(timestamp)
    return when.strftime("%H:%M" if when.date() == date.today() else "%Y-%m-%d %H:%M")
