"""The last decider: a question that nothing took may still have its answer in what the user has stored."""

import re

from assistant.agent.executor import Executor
from assistant.agent.turn import Decision, Ending, Turn
from assistant.commands.parser import Parser
from assistant.locales import pattern
from assistant.store.runs import Step
from assistant.text import is_question, short_reply
from assistant.threads import in_thread
from assistant.tools.context import Context


class LookUpDecider:
    """Always decides a new turn: if it finds nothing, it says what the assistant can do."""

    name = "look-up"
    is_quick = False

    def __init__(self, context: Context, parser: Parser, executor: Executor) -> None:
        self._context = context
        self._parser = parser
        self._executor = executor

    async def decide(self, turn: Turn) -> Decision | None:
        text = turn.run.text
        if turn.steps:
            return None
        if not turn.chat_error and (reply := await in_thread(self._parser.pleasantry, text, self._context.now())):
            return Ending("done", reply, keep=True)
        step = Step("look_up", {"query": text})
        if self._context.registry.get(step.tool) and await self._executor.may_find(turn, step):
            return [step]
        return Ending("failed", error=turn.chat_error, keep=True) if turn.chat_error else _miss(turn)


def _miss(turn: Turn) -> Ending:
    text, why = turn.run.text, "not a built-in command, and there is no chat model"
    if short_reply(text):
        return Ending("ignored", turn.say("agent.nothing_waits"), why_ignored=why)
    asks = is_question(text) or re.search(pattern("conversation", "question"), text, re.IGNORECASE)
    lead = turn.say("agent.not_known" if asks else "agent.needs_chat_model")
    return Ending("ignored", lead + turn.say("agent.offline_advice"), why_ignored=why)
