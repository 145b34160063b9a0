"""The tools on offer, by name."""

from collections.abc import Iterable, Iterator
from types import ModuleType

from assistant.errors import AssistantError, suggestion
from assistant.tools.definition import Tool

BUILT_IN = "built-in"


class Registry:
    def __init__(self, disabled: Iterable[str] = ()) -> None:
        self._tools: dict[str, Tool] = {}
        self._disabled = set(disabled)
        # Where each tool came from, the disabled ones too.
        self.origins: dict[str, str] = {}

    def add(self, tool: Tool, origin: str) -> None:
        if tool.name in self.origins:
            raise AssistantError(f"The tool name '{tool.name}' is taken by {self.origins[tool.name]}. Rename it.")
        self.origins[tool.name] = origin
        if not self._disabled & {tool.name, origin}:
            self._tools[tool.name] = tool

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

    def __getitem__(self, name: str) -> Tool:
        if found := self._tools.get(name):
            return found
        if name in self.origins:
            raise AssistantError(f"The tool '{name}' is disabled. 'assistant tools enable {name}' turns it on.")
        raise AssistantError(f"There is no tool '{name}'.{suggestion(name, (each.name for each in self))}")

    def __iter__(self) -> Iterator[Tool]:
        """The tools that a decider may choose."""
        return iter([each for each in self._tools.values() if not each.internal])
