"""The decider that asks the chat model, if there is one."""

from collections import Counter

from assistant.agent.chat.model import Model
from assistant.agent.chat.session import ChatSession
from assistant.agent.redaction import Redactor
from assistant.agent.report import ending_from_steps
from assistant.agent.turn import Decision, Ending, Turn
from assistant.tools.context import Context
from assistant.tools.mcp import McpTools

MAX_FAILURES_OF_A_TOOL = 3
# The first repeat is skipped with a hint, which is often all that a small model needs.
MAX_REPEATS = 2


class ChatDecider:
    """Takes addressed text that no command took, and sees that run through. A model that fails passes it on."""

    name = "chat"
    is_quick = False

    def __init__(self, context: Context, model: Model, redactor: Redactor, mcp: McpTools) -> None:
        self._context = context
        self._model = model
        self._redactor = redactor
        self._mcp = mcp

    async def decide(self, turn: Turn) -> Decision | None:
        if turn.run.decider != self.name or not turn.run.addressed:
            return None
        if not turn.steps and not await self._model.endpoints():
            return None
        if reason := _reason_to_stop(turn):
            return ending_from_steps(turn, stopped=reason)
        await self._mcp.connect()
        session: ChatSession = turn.scratch.setdefault(
            self.name, ChatSession(self._context, self._model, self._redactor)
        )
        decision = await session.decide(turn)
        if isinstance(decision, Ending) and decision.error and not decision.text and not turn.steps:
            turn.chat_error = decision.error
            return None
        return decision


def _reason_to_stop(turn: Turn) -> str:
    steps = [step for step in turn.steps if step.round >= turn.first_round]
    # Calls made side by side are one attempt.
    failures = Counter(tool for tool, _ in {(step.tool, step.round) for step in steps if step.status == "error"})
    for tool, count in failures.items():
        if count >= MAX_FAILURES_OF_A_TOOL:
            return turn.say("agent.kept_failing", tool=tool, count=count)
    if len({step.round for step in steps if step.status == "skipped"}) >= MAX_REPEATS:
        return turn.say("agent.kept_repeating")
    return ""
