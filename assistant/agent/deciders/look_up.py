"""The last decider: a question that nothing took may still have its answer in what the user has stored."""

from functools import partial

from assistant.agent.deciders.misses import miss, offer
from assistant.agent.deciders.understanding import LOOK_UP, steps_of, understand
from assistant.agent.executor import Executor
from assistant.agent.turn import Decision, Ending, Turn
from assistant.commands.parser import Parser
from assistant.store.runs import Standing, Step
from assistant.text import is_question
from assistant.threads import in_thread
from assistant.tools.context import Context


class LookUpDecider:
    """Always decides a new turn: if it finds nothing, it offers a guess, or says what comes nearest."""

    name = LOOK_UP
    is_quick = False

    def __init__(self, context: Context, parser: Parser, executor: Executor) -> None:
        self._context = context
        self._parser = parser
        self._executor = executor

    async def decide(self, turn: Turn) -> Decision | None:
        text = turn.run.text
        if turn.steps:
            return None
        if turn.run.standing is not Standing.ADDRESSED:
            # A reply that was meant for the chat model may recall nothing.
            return Ending("failed", error=turn.chat_error or turn.say("chat.none"))
        if not turn.chat_error and (reply := await in_thread(self._parser.pleasantry, text, self._context.now())):
            return Ending("done", reply, keep=True)
        found = await in_thread(
            partial(understand, overheard=False), self._context, self._parser, turn.run, turn.history
        )
        guess = found.guess if not turn.chat_error else []
        # What sounds like an order is no question to look up.
        if any(self._context.registry[call.tool].effect != "read" for call in guess) and not is_question(text):
            return offer(turn, guess)
        step = Step("look_up", {"query": text})
        if self._context.registry.built_in(step.tool) and await self._executor.may_find(turn, step):
            return [step]
        if found.calls and all(call.tool == "agenda" for call in found.calls):  # It can say that it has no such event.
            return steps_of(found.calls, self._context.registry)
        if turn.chat_error:
            return Ending("failed", error=turn.chat_error, keep=True)
        return offer(turn, guess) if guess else miss(turn, found.nearest, self._parser, self._context.settings.home)
