"""What a step needs before it may run, whoever chose it."""

import json
import re

from assistant.agent.redaction import REDACTED
from assistant.agent.turn import NOTHING_FOUND, WHOLE_TURNS, Turn, was_refused
from assistant.commands.parser import Call, Parser
from assistant.errors import AssistantError
from assistant.store.runs import Step
from assistant.text import words
from assistant.threads import in_thread
from assistant.tools.context import Context
from assistant.tools.definition import Tool

CHAT_TOOL = "chat_model"

_CLAUSE_BREAK = re.compile(r"[,;.?!](?:\s|$)|[，；。？！]|\b(?:and|then)\b|然后|并且|接着|再")
_MAX_CLAUSES = 8


def may_run_overheard(tool: Tool) -> bool:
    return tool.effect != "change" and not tool.approval and tool.name != CHAT_TOOL


class Permissions:
    def __init__(self, context: Context, parser: Parser) -> None:
        self._context = context
        self._parser = parser

    def require(self, turn: Turn, step: Step, tool: Tool) -> None:
        if not turn.run.addressed and not may_run_overheard(tool):
            raise AssistantError(f"{tool.name} needs the wake word or the keyboard.")
        done = {each.tool for run in (*turn.history, turn.run) for each in run.steps if each.status == "success"}
        if lacking := [name for name in tool.requires if name not in done]:
            raise AssistantError(f"{tool.name} needs {' and '.join(lacking)} to succeed first.")
        if tool.effect != "read" and not step.parent and REDACTED in json.dumps(step.args, default=str):
            raise AssistantError("An argument holds a secret that was not kept. Give the command again yourself.")

    async def reason_for_approval(self, turn: Turn, step: Step, tool: Tool) -> str:
        """Empty if the step needs none."""
        if tool.approval:
            return turn.say(f"{tool.name} always asks first.", f"{tool.name} 每次都需要确认。")
        chosen_by_model = turn.run.decider == "chat" and not step.parent
        if (
            chosen_by_model
            and tool.effect != "read"
            and self._saw_outside_text(turn, step)
            and not await in_thread(self._was_asked_for, turn.run.text, step)
        ):
            return turn.say(
                "The chat model proposed this after reading outside text.", "这是对话模型读过外部内容后提出的操作。"
            )
        return ""

    def _saw_outside_text(self, turn: Turn, step: Step) -> bool:
        # Earlier answers are in the prompt too, and may quote what they read.
        seen = [each for run in turn.past[:WHOLE_TURNS] for each in run.steps]
        seen += [each for each in turn.run.steps if each.round < step.round]
        ran = [each for each in seen if each.status in ("success", "error") and not was_refused(each)]
        tools = [self._context.registry.get(each.tool) for each in ran if each.data != NOTHING_FOUND]
        return any(tool and tool.outside_text for tool in tools)

    def _was_asked_for(self, instruction: str, step: Step) -> bool:
        """Whether the built-in commands find this very change in the user's own words."""
        clauses = _CLAUSE_BREAK.split(instruction)[:_MAX_CLAUSES]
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
