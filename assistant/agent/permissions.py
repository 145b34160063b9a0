"""What a step needs before it may run, whoever chose it."""

import json
import re
from collections.abc import Sequence

from assistant import addressing
from assistant.agent.redaction import REDACTED
from assistant.agent.turn import WHOLE_TURNS, Turn
from assistant.commands.parser import Call, Parser
from assistant.errors import AssistantError
from assistant.locales import pattern, translated
from assistant.store.journal import last_changed_by
from assistant.store.runs import NOT_STARTED, NOTHING_FOUND, Standing, State, Step
from assistant.text import words
from assistant.threads import in_thread
from assistant.tools.context import Context
from assistant.tools.definition import Tool
from assistant.tools.registry import Registry

_MAX_CLAUSES = 8


def may_run(standing: Standing, call: addressing.ToolUse, registry: Registry) -> bool:
    """Applies the table of `assistant.addressing` to a call of one of the registry's tools."""
    tool = registry[call.tool]
    if registry.built_in(call.tool):
        is_allowed = addressing.may_call(standing, call)
    else:
        is_allowed = addressing.may_call_users_tool(standing, is_harmless=tool.effect != "change" and not tool.approval)
    return is_allowed and _asks_little(call, tool)


def may_ask_unaddressed(tool: Tool, argument: str) -> bool:
    parameter = tool.parameters.get(argument)
    takes_free_text = not parameter or bool(re.search(r"\bstr\b", str(parameter.annotation)))
    return addressing.may_ask_for(argument, takes_free_text)


def _passes_follow_up_checks(call: Call, tool: Tool, earlier: Sequence[Step]) -> bool:
    return all(
        check(value)
        for name, check in tool.follow_up_checks.items()
        for value in set(call.args.get(name, ())).difference(*(step.args.get(name) or () for step in earlier))
    )


def _asks_little(call: addressing.ToolUse, tool: Tool) -> bool:
    return all(may_ask_unaddressed(tool, name) for name in tool.missing(dict(call.args)))


class Permissions:
    """Says what speech without the wake word may run, and which steps need approval."""

    def __init__(self, context: Context, parser: Parser) -> None:
        self._context = context
        self._parser = parser

    def refusal(self, turn: Turn, calls: Sequence[Call]) -> str:
        """Why speech without the wake word may not make these calls; empty if it may."""
        registry = self._context.registry
        if not all(may_run(Standing.ALONE, call, registry) for call in calls):
            return "this command needs the wake word"
        if not all(may_run(turn.request.own_standing, call, registry) for call in calls):
            return f"the wake word is needed, because {turn.request.needs_wake_word}"
        return ""

    def allow_follow_up(self, turn: Turn, calls: Sequence[Call]) -> bool:
        """Whether the calls only vary what the last turn read, or change what it made. Blocks."""
        last, registry = turn.history[-1], self._context.registry
        if [call.tool for call in calls] == ["undo"]:
            return last_changed_by(self._context.database) == last.trace_id
        done = [step for step in last.steps if step.status == "success" and not step.parent]
        read = [step for step in done if (tool := registry.get(step.tool)) and tool.effect == "read"]
        made = [step for step in done if step.state is State.CHANGED]
        return not addressing.could_be_any_talk(turn.run.text, calls, done) and all(
            call.follows_up
            and not registry[call.tool].approval
            and addressing.may_follow_up(call, read, made)
            and _asks_little(call, registry[call.tool])
            and _passes_follow_up_checks(call, registry[call.tool], done)
            for call in calls
        )

    def require(self, turn: Turn, step: Step, tool: Tool) -> None:
        # The decider has judged its own steps, but could not know those of a skill.
        if step.parent and not turn.run.addressed and not may_run(Standing.ALONE, step, self._context.registry):
            raise AssistantError(f"{tool.name} needs the wake word or the keyboard.")
        done = {each.tool for run in (*turn.history, turn.run) for each in run.steps if each.status == "success"}
        if lacking := [name for name in tool.requires if name not in done]:
            raise AssistantError(f"{tool.name} needs {' and '.join(lacking)} to succeed first.")
        if tool.effect != "read" and not step.parent and REDACTED in json.dumps(step.args, default=str):
            raise AssistantError("An argument holds a secret that was not kept. Give the command again yourself.")

    async def reason_for_approval(self, turn: Turn, step: Step, tool: Tool) -> str:
        """Empty if the step needs none."""
        if tool.approval:
            return turn.say("agent.always_asks", tool=tool.name)
        # In both cases the words had no wake word, and may have been meant for somebody else.
        is_unsure = turn.request.read_back or (turn.run.decider == "chat" and turn.run.standing is Standing.REPLY)
        if is_unsure and not step.parent and addressing.is_deletion(step):
            return turn.say("agent.read_back", text=turn.run.text)
        chosen_by_model = turn.run.decider == "chat" and not step.parent
        if chosen_by_model and tool.model_approval and (reason := tool.model_approval(step.args)):
            return str(translated(reason, turn.run.language))
        if (
            chosen_by_model
            and tool.effect != "read"
            and self._saw_outside_text(turn, step)
            and not await in_thread(self._was_asked_for, turn.run.text, step)
        ):
            return turn.say("agent.after_outside_text")
        return ""

    def _saw_outside_text(self, turn: Turn, step: Step) -> bool:
        # Earlier answers are in the prompt too, and may quote what they read.
        seen = [each for run in turn.past[:WHOLE_TURNS] for each in run.steps]
        seen += [each for each in turn.run.steps if each.round < step.round]
        ran = [each for each in seen if each.status in ("success", "error") and each.state not in NOT_STARTED]
        tools = [self._context.registry.get(each.tool) for each in ran if each.state not in NOTHING_FOUND]
        return any(each.outside_text for each in ran) or any(tool and tool.outside_text for tool in tools)

    def _was_asked_for(self, instruction: str, step: Step) -> bool:
        """Whether the built-in commands find this very change in the user's own words."""
        clauses = re.split(pattern("conversation", "clause_breaks"), instruction)[:_MAX_CLAUSES]
        calls = (call for clause in clauses for call in self._parser.parse(clause, self._context.now()))
        return any(_is_the_same_change(step, call, set(words(instruction))) for call in calls)


def _is_the_same_change(step: Step, call: Call, said: set[str]) -> bool:
    """The step may word a text differently, or add one, but only with the user's own words."""
    differing = [value for name, value in step.args.items() if value and value != call.args.get(name)]
    return (
        call.tool == step.tool
        and call.args.keys() <= step.args.keys()
        and all(isinstance(value, str | list) and said.issuperset(words(str(value))) for value in differing)
    )
