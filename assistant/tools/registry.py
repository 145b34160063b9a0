"""The tools on offer, by name."""

from collections.abc import Iterable, Iterator
from types import ModuleType

from assistant.errors import AssistantError, suggestion
from assistant.tools.definition import Tool

BUILT_IN = "built-in"

# Any other built-in tool gives way to a user's tool of its name. The list never grows, so a new tool breaks no pack.
_RESERVED_NAMES = frozenset({
    "calculate", "chat_model", "clock", "dictation", "docs_read", "docs_search", "forget", "help", "history_search",
    "list_add", "list_remove", "list_show", "media", "note_add", "note_remove", "note_search", "open", "recall",
    "remember", "reminder_add", "reminder_cancel", "reminder_list", "reminder_move", "reminder_snooze", "result_read",
    "shell", "timer_cancel", "timer_change", "timer_pause", "timer_resume", "timer_start", "timer_status",
    "transcribe", "type_text", "undo", "volume", "weather",
})  # fmt: skip


class Registry:
    def __init__(self, disabled: Iterable[str] = ()) -> None:
        self._tools: dict[str, Tool] = {}
        self._disabled = set(disabled)
        # Where each tool came from, the disabled ones too.
        self.origins: dict[str, str] = {}

    def add(self, tool: Tool, origin: str) -> None:
        if tool.name in self.origins and (origin == BUILT_IN or self.holder_of(tool.name)):
            raise AssistantError(f"The tool name '{tool.name}' is taken by {self.origins[tool.name]}. Rename it.")
        self.origins[tool.name] = origin
        if not self._disabled & {tool.name, origin}:
            self._tools[tool.name] = tool

    def holder_of(self, name: str) -> str | None:
        """The origin that keeps a user's tool from having this name; None if it may have it."""
        if name in _RESERVED_NAMES:
            return BUILT_IN
        return None if self.origins.get(name) == BUILT_IN else self.origins.get(name)

    def add_module(self, module: ModuleType, origin: str) -> None:
        """Adds the tools that the module defines, not those that it imports."""
        for value in vars(module).values():
            if isinstance(value, Tool) and value.function.__module__ == module.__name__:
                self.add(value, origin)

    def warm(self) -> None:
        """Builds each tool's validator now, so that its first call does not wait for it."""
        for each in self:
            _ = each.schema

    def get(self, name: str) -> Tool | None:
        return self._tools.get(name)

    def built_in(self, name: str) -> Tool | None:
        """For code that knows the tool's arguments. None if it is off, or a user's tool has taken its name."""
        return self._tools.get(name) if self.origins.get(name) == BUILT_IN else None

    def __getitem__(self, name: str) -> Tool:
        if found := self._tools.get(name):
            return found
        if name in self.origins:
            raise AssistantError(f"The tool '{name}' is disabled. 'assistant tools enable {name}' turns it on.")
        raise AssistantError(f"There is no tool '{name}'.{suggestion(name, (each.name for each in self))}")

    def __iter__(self) -> Iterator[Tool]:
        """The tools that a decider may choose."""
        return iter([each for each in self._tools.values() if not each.internal])
