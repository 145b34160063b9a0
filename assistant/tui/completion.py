"""Completes the keyboard line from what was typed before, and from what the assistant can do."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.suggester import Suggester

from assistant.locales import DEFAULT, LANGUAGES, in_any_language, word_lists

if TYPE_CHECKING:
    from assistant.tools.registry import Registry

# One letter says too little, though one Chinese character may be a word.
_LEAST_BYTES = 2


class Completer(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self.history: list[str] = []
        self.abilities: list[str] = []

    def complete(self, typed: str) -> str | None:
        """What is typed, with the rest of the newest line that starts so, or else of a command."""
        start = typed.lower()
        if len(typed.strip().encode(errors="replace")) >= _LEAST_BYTES:
            for line in (*self.history, *self.abilities):
                if line[: len(typed)].lower() == start:
                    return typed + rest if (rest := line[len(typed) :]) else None
        return None

    async def get_suggestion(self, value: str) -> str | None:
        return self.complete(value)


def fit_to_offer(lines: Iterable[str]) -> list[str]:
    """Without passwords, which two letters must not bring onto the screen, and without bare tool calls. Blocks."""
    from assistant.agent.credentials import holds_credential

    return [line for line in dict.fromkeys(lines) if not (re.fullmatch(r"\w+\(.*\)", line) or holds_credential(line))]


def abilities(registry: "Registry") -> list[str]:
    """The openings of commands for the tools that are on, and the phrases of the user's own tools."""
    tables = [
        word_lists(language, "screen").get("completions", {}) for language in dict.fromkeys((DEFAULT, *LANGUAGES))
    ]
    built_in = [line for table in tables for tool, lines in table.items() if registry.built_in(tool) for line in lines]
    # A phrase is offered as far as its first argument or choice.
    own = [re.split(r"[{\[(<]", phrase)[0] for tool in registry for phrase in tool.phrases]
    return [*built_in, *own, *in_any_language("screen", "quit")]
