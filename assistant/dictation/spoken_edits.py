"""Tells the few spoken commands of dictation from the text around them."""

import functools
import re
from typing import Literal, get_args

from assistant.dictation.rules import expanded, section
from assistant.locales import LANGUAGES
from assistant.text import sentences

Edit = Literal["scratch", "stop", "resume", "again"]

_MARKS = r"[\s,.!?;:，。！？；：、]*"
_BREAKS = {"line": "\n", "paragraph": "\n\n"}


def split_edits(said: str) -> list[tuple[str, Edit | None]]:
    """Each stretch of text, with its line breaks put in, and the command that follows it."""
    said = " ".join(said.split())
    stretches: list[tuple[str, Edit | None]] = []
    text, position = "", 0
    for command in _any_command().finditer(said):
        text += said[position : command.start()].rstrip(" ")
        position = command.end()
        if command.lastgroup in _BREAKS:
            text += _BREAKS[command.lastgroup]
        else:
            stretches.append((text, command.lastgroup))  # type: ignore[arg-type]
            text = ""
    text += said[position:]
    return [*stretches, (text, None)] if text else stretches


def without_last_sentence(text: str) -> str:
    pieces = sentences(text)
    while pieces and not re.search(r"\w", pieces.pop()):
        pass
    return "".join(pieces)


def command_pattern(name: str) -> str:
    """Matches that command in any language."""
    said = (expanded(language, section(language, "commands").get(name, "(?!)")) for language in LANGUAGES)
    return f"(?:{'|'.join(said)})"


@functools.cache
def _any_command() -> re.Pattern[str]:
    commands = "|".join(f"(?P<{name}>{command_pattern(name)})" for name in (*_BREAKS, *get_args(Edit)))
    # The recogniser punctuates a command as if it were text.
    return re.compile(f"(?:^(?:{command_pattern('address')}{_MARKS}){{1,3}})?(?:{commands}){_MARKS}", re.IGNORECASE)
