"""The chat model's part in the loop: one checked decision at a time."""

import asyncio
from functools import partial

from assistant.agent.chat.calls import UNREADABLE, steps_from
from assistant.agent.chat.checks import Checks
from assistant.agent.chat.model import Model, Request
from assistant.agent.chat.prompt import Prompt
from assistant.agent.chat.reply import ContextOverflow, Reply
from assistant.agent.chat.stream import Stream
from assistant.agent.chat.toolbox import relevant_tools
from assistant.agent.redaction import Redactor
from assistant.agent.report import ending_from_steps
from assistant.agent.turn import Ending, Turn
from assistant.errors import AssistantError
from assistant.events import Recalled
from assistant.store.runs import Step
from assistant.threads import in_thread
from assistant.tools.context import Context

# Each overflow or empty reply halves the budget; some servers answer an overflow with nothing.
_BUDGET_SHARES = (1.0, 0.5, 0.25)
_SMALLEST_BUDGET_TOKENS = 512


class ChatDecider:
    """Serves one run."""

    def __init__(self, context: Context, model: Model, redactor: Redactor) -> None:
        self._context = context
        self._model = model
        self._redactor = redactor
        self._prompt: Prompt | None = None
        self._stream: Stream | None = None
        self._announced = False
        self._shares = list(_BUDGET_SHARES)

    async def decide(self, turn: Turn) -> list[Step] | Ending:
        if len({step.round for step in turn.steps if step.result == UNREADABLE and step.round >= turn.first_round}) > 1:
            return ending_from_steps(turn, error="The chat model sent unreadable arguments twice. Try a larger model.")
        try:
            return await self._decide(turn)
        except AssistantError as error:
            shown = self._stream.shown.strip() if self._stream else ""
            return ending_from_steps(turn, stopped=shown and shown + _cut_off(turn), error=str(error))

    async def _decide(self, turn: Turn) -> list[Step] | Ending:
        prompt = self._prompt = self._prompt or await in_thread(self._prepare, turn)
        checks = Checks(turn, self._context.registry)
        prompt.correction = []
        while True:
            stream = self._stream = Stream(turn, checks)
            # Side by side: a local model is asked inside the pause, while this waits for the fuse.
            begun = asyncio.create_task(self._begin(turn))
            try:
                reply = await self._ask(turn, prompt, stream)
            except AssistantError:
                await begun
                raise
            finally:
                begun.cancel()
            if reply.calls:
                await stream.finish_preamble(reply.text)
                return steps_from(reply, turn, self._context.registry, prompt.tools)
            if not (fault := checks.fault_in(reply.text)):
                break
            if prompt.correction:
                reason = turn.say("The chat model's answer failed its checks.", "对话模型的回答没有通过检查。")
                nothing = "" if turn.steps else turn.say(" Nothing was done.", "没有执行任何操作。")
                return ending_from_steps(turn, stopped=reason + nothing)
            prompt.correction = [
                {"role": "assistant", "content": reply.text[:1000]},
                {"role": "user", "content": fault},
            ]
        ending = checks.ending(reply.text.rstrip() + (_cut_off(turn) if reply.was_stopped else ""))
        stream.finish(ending.text)
        return ending

    async def _ask(self, turn: Turn, prompt: Prompt, stream: Stream) -> Reply:
        while True:
            budget = max(_SMALLEST_BUDGET_TOKENS, int(self._context.settings.context_tokens * self._shares[0]))
            request = Request(partial(prompt.build, budget), stream.follow, partial(self._begin, turn))
            try:
                reply, cost = await self._model.ask(request)
                turn.run.requests.append(cost)
                if reply.calls or reply.text.strip():
                    return reply
                raise ContextOverflow("The chat model's reply is empty. Try again, or give it more context.")
            except ContextOverflow:
                if len(self._shares) == 1:
                    raise
                del self._shares[0]

    async def _begin(self, turn: Turn) -> None:
        """Shows which memories go to the model, as soon as anything may be shown."""
        await turn.fired.wait()
        if not self._announced:
            self._announced = True
            turn.emit(Recalled(turn.run.memories, trace_id=turn.run.trace_id))
        await turn.begin()

    def _prepare(self, turn: Turn) -> Prompt:
        context = self._context
        if not turn.run.memories:
            turn.run.memories = [fact.text for fact in context.memory.relevant(turn.run.text)]
        profile, settings = context.memory.profile(), context.settings
        facts = {
            "Home city": settings.home_city or profile.home_city,
            "Units": profile.units if settings.units == "auto" else settings.units,
        }
        described = " ".join(f"{name}: {value}." for name, value in facts.items() if value)
        return Prompt(turn, self._redactor, context.now(), described, relevant_tools(context, turn))


def _cut_off(turn: Turn) -> str:
    return turn.say(" … (the answer was cut short)", "……（回答被截断）")
