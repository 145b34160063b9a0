"""Turns a model's calls into steps. A call that must not run becomes a step that says how to put it right."""

import re
from typing import Any

from assistant.agent.chat.reply import ChatReply, RawCall, parse_arguments
from assistant.agent.turn import Turn
from assistant.errors import AssistantError, suggestion
from assistant.memory.quotes import strings_in
from assistant.store.runs import NOT_STARTED, State, Step
from assistant.tools.builtin.chat import full_text, result_read
from assistant.tools.definition import Tool
from assistant.tools.registry import BUILT_IN, Registry

MAX_CALLS_A_ROUND = 16
UNREADABLE = "The arguments are not a whole JSON object.\nSend the call again with valid JSON."

_ASK_INSTEAD = "Take it from the conversation, or ask the user for all that is missing in one question. Invent nothing."
# An address, or an order, phone or account number; not a date.
_IDENTIFIER = re.compile(r"[\w.+-]+@[\w.-]+|(?!\d{4}-\d\d-\d\d)[A-Za-z#+]{0,6}-?\d[\d -]{3,}\d")


def steps_from(reply: ChatReply, turn: Turn, registry: Registry, offered: list[Tool]) -> list[Step]:
    calls = reply.calls[:MAX_CALLS_A_ROUND]
    steps: list[Step] = []
    for call in calls:
        # Repairing arguments that ran out of tokens would act on half of them.
        cut_off = reply.was_stopped and call is calls[-1]
        args = None if cut_off else parse_arguments(call.arguments)
        step = Step(call.name, {name: each for name, each in (args or {}).items() if each is not None})
        step.call_id = _unique_id(call, [*turn.steps, *steps])
        try:
            if args is None:
                raise AssistantError(UNREADABLE)
            tool = _checked_tool(step, turn, registry, offered)
            if earlier := _repeated(step, tool, turn, steps, registry):
                step.state = State.SKIPPED
                step.result = f"Not run again: the same call was already made ({earlier.status}). Use its result."
        except AssistantError as error:
            step.result = str(error)
            step.state = State.REFUSED if step.tool in registry.origins or args is None else State.UNKNOWN_TOOL
        steps.append(step)
    return steps


def _unique_id(call: RawCall, earlier: list[Step]) -> str:
    return "" if any(step.call_id == call.id for step in earlier) else call.id


def _checked_tool(step: Step, turn: Turn, registry: Registry, offered: list[Tool]) -> Tool:
    tool = registry.get(step.tool)
    if not tool or (tool.internal and tool is not result_read):
        nearest = suggestion(step.tool, (each.name for each in registry))
        names = ", ".join(each.name for each in offered)
        raise AssistantError(f"Unknown tool '{step.tool}'.\n{nearest.strip()} Tools: {names}.")
    # A misnamed argument is not one to ask the user for.
    misnamed = not tool.json_schema and step.args.keys() - tool.parameters.keys()
    if not misnamed and (missing := tool.missing(step.args)):
        raise AssistantError(f"Missing for {tool.name}: {', '.join(missing)}.\n{_ASK_INSTEAD}")
    tool.validate(step.args)
    # The built-in readings take sums and search words, which may look like a phone number and harm nobody.
    harmless = tool.effect == "read" and registry.origins[tool.name] == BUILT_IN
    if not harmless and (invented := _invented(step.args, turn)):
        raise AssistantError(f"Nobody gave the value '{invented}'.\n{_ASK_INSTEAD}")
    return tool


def _repeated(step: Step, tool: Tool, turn: Turn, same_round: list[Step], registry: Registry) -> Step | None:
    """A change never runs twice. A reading may, after it failed or after something changed."""
    for earlier in reversed([*turn.steps, *same_round]):
        other = registry.get(earlier.tool)
        if other is tool and _same_arguments(tool, step.args, earlier.args) and earlier.status != "skipped":
            ran = earlier.status != "error" or (tool.effect != "read" and earlier.state not in NOT_STARTED)
            return earlier if ran else None
        if tool.effect == "read" and other and other.effect != "read" and earlier.status in ("success", "planned"):
            return None
    return None


def _same_arguments(tool: Tool, args: dict[str, Any], earlier: dict[str, Any]) -> bool:
    defaults = {name: each.default for name, each in tool.parameters.items()}
    try:
        return defaults | tool.validate(args) == defaults | tool.validate(earlier)
    except AssistantError:
        return False


def _invented(args: dict[str, Any], turn: Turn) -> str:
    identifiers = [each for each in strings_in(args) if len(each) <= 100 and _IDENTIFIER.fullmatch(each)]
    if not identifiers:
        return ""
    runs = [*turn.history, turn.run]
    said = [text for run in runs for text in (run.text, run.answer, *run.memories)]
    said += [full_text(step) for step in turn.run.steps if step.status == "success"]
    known = _squeezed(" ".join(said).replace(" at ", "@").replace(" dot ", "."))
    return next((each for each in identifiers if _essence(each) not in known), "")


def _essence(identifier: str) -> str:
    """Of a number only the end counts, because a model may add a prefix or a country code to what it was given."""
    return _squeezed(identifier) if "@" in identifier else re.sub(r"\D", "", identifier)[-7:]


def _squeezed(text: str) -> str:
    return re.sub(r"[^\w@]", "", text.casefold())
