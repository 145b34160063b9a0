"""Mistakes in a tool's definition, caught when its pack loads rather than in the middle of a conversation."""

import inspect
import re
from typing import get_args

from assistant.errors import AssistantError
from assistant.tools.definition import Effect, Tool

# Chat servers refuse a whole request over one name outside this.
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_PLAIN_TYPES = (str, int, float, bool, list[str])


def vet(tool: Tool, taken_by: str | None) -> None:
    """`taken_by` is the origin of another tool that holds its name."""
    if problem := _with_options(tool, taken_by) or _with_signature(tool):
        raise AssistantError(f"the tool '{tool.name}' {problem}.")


def _with_options(tool: Tool, taken_by: str | None) -> str | None:
    if taken_by:
        return f"has a name that is taken ({taken_by}). Rename it"
    if not _NAME.fullmatch(tool.name):
        return "needs a name of up to 64 ASCII letters, digits and underscores. Give it one with name="
    if tool.effect not in get_args(Effect):
        return f"has the effect {tool.effect!r}. Choose from {', '.join(get_args(Effect))}"
    if isinstance(tool.phrases, str) or isinstance(tool.requires, str):
        return "has text for its phrases or requires. Put the text in a list"
    if not isinstance(tool.timeout_seconds, int | float | None):
        return f"has the timeout {tool.timeout_seconds!r}. Give a number, without quotation marks"
    return None


def _with_signature(tool: Tool) -> str | None:
    if inspect.isgeneratorfunction(tool.function) or inspect.isasyncgenfunction(tool.function):
        return "yields. Return its result instead"
    try:
        parameters = tool.parameters.values()
        # Plain types always have a schema, so most starts are spared building one.
        if any(each.annotation not in _PLAIN_TYPES for each in parameters):
            _ = tool.schema
    except Exception as error:
        return (
            f"has a type that JSON cannot carry ({str(error).split('. ')[0]}). Use text, numbers, lists or dataclasses"
        )
    if "context" in tool.parameters and "context" not in tool.function.__annotations__:
        return "does not say what 'context' is. Write 'context: Context', and import Context from assistant"
    if unnamed := [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL)]:
        return f"takes '{unnamed[0]}' by position. Give every argument a name of its own"
    return None
