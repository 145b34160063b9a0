"""The decider for a tool that the user names, as with `assistant tools run`."""

from typing import Any

from assistant.agent.turn import Decision, Turn
from assistant.errors import AssistantError
from assistant.store.runs import Step
from assistant.tools.mcp import McpTools
from assistant.tools.registry import Registry


class NamedToolDecider:
    name = "commands"
    is_quick = False

    def __init__(self, tool: str, args: dict[str, Any], registry: Registry, mcp: McpTools) -> None:
        self._step = Step(tool, args)
        self._registry = registry
        self._mcp = mcp

    async def decide(self, turn: Turn) -> Decision | None:
        if turn.steps:
            return None
        await self._mcp.connect_for(self._step.tool)
        if self._registry[self._step.tool].internal:
            raise AssistantError(f"Only skills call {self._step.tool}. 'assistant tools list' shows what can be run.")
        return [self._step]
