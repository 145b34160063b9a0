"""The chat model's part in the loop: one checked decision at a time."""

from dataclasses import replace

from assistant.agent.chat.calls import UNREADABLE, steps_from
from assistant.agent.chat.checks import Checks
from assistant.agent.chat.model import ChatRequest, Model
from assistant.agent.chat.prompt import ChatPrompt
from assistant.agent.chat.reply import ChatReply
from assistant.agent.chat.stream import Stream
from assistant.agent.chat.toolbox import relevant_tools
from assistant.agent.credentials import Origin
from assistant.agent.redaction import Redactor
from assistant.agent.report import ending_from_steps
from assistant.agent.turn import Ending, Turn
from assistant.errors import AssistantError
from assistant.events import Recalled
from assistant.store.runs import Step
from assistant.threads import in_thread
from assistant.tools.context import Context

_MAX_QUOTED_CHARACTERS = 2000


class ChatSession:
    """The requests of one run. It keeps their prompt, most of which is the same in every round."""

    def __init__(self, context: Context, model: Model, redactor: Redactor) -> None:
        self._context = context
        self._model = model
        self._redactor = redactor
        self._prompt: ChatPrompt | None = None

    async def decide(self, turn: Turn) -> list[Step] | Ending:
        if len({step.round for step in turn.steps if step.result == UNREADABLE and step.round >= turn.first_round}) > 1:
            return ending_from_steps(turn, error=turn.say("chat.unreadable_twice"))
        if await in_thread(self._model.withholding.instruction, turn.run.text, turn.history):
            return ending_from_steps(turn, stopped=turn.say("chat.instruction_withheld"))
        if not self._prompt:
            self._prompt = await in_thread(self._prepare, turn)
            turn.emit(Recalled(turn.run.memories, trace_id=turn.run.trace_id))
        prompt = self._prompt
        checks = Checks(turn, self._context.registry)
        stream = Stream(turn, checks)
        try:
            reply = await self._ask(turn, prompt, checks, stream)
        except AssistantError as error:
            shown = stream.shown.strip()
            stopped = shown and shown + turn.say("chat.cut_short")
            return ending_from_steps(turn, stopped=stopped, error=error.in_language(turn.run.language))
        if reply.calls:
            stream.finish_preamble(reply.text)
            return steps_from(reply, turn, self._context.registry, prompt.tools)
        ending = checks.ending(reply.text.rstrip() + (turn.say("chat.cut_short") if reply.was_stopped else ""))
        # The user is told what the model could not be.
        unseen = [step.result[:_MAX_QUOTED_CHARACTERS] for step in prompt.withheld_steps if step.status == "success"]
        ending = replace(ending, text="\n\n".join([ending.text, *(each for each in unseen if each not in ending.text)]))
        if not checks.fault_in(reply.text):
            stream.finish(ending.text)
        return ending

    async def _ask(self, turn: Turn, prompt: ChatPrompt, checks: Checks, stream: Stream) -> ChatReply:
        def review(reply: ChatReply) -> bool:
            if fault := not reply.calls and checks.fault_in(reply.text):
                prompt.correct(reply.text, fault)
            return not fault

        await in_thread(prompt.start_round)
        return await self._model.ask(ChatRequest(prompt.build, stream.follow, turn, review))

    def _prepare(self, turn: Turn) -> ChatPrompt:
        context, withholding = self._context, self._model.withholding
        memories = turn.run.memories or context.memory.bearing_on(turn.run.text, context.now())
        turn.run.memories = [text for text in memories if not withholding.holds(text, Origin.STORED)]
        profile, settings = context.memory.profile(), context.settings
        facts = {
            "Home city": settings.home_city or profile.home_city,
            "Units": profile.units if settings.units == "auto" else settings.units,
            "Private memories that match, which recall shows to the user": len(memories) - len(turn.run.memories),
        }
        described = " ".join(f"{name}: {value}." for name, value in facts.items() if value)
        return ChatPrompt(turn, self._redactor, withholding, context.now(), described, relevant_tools(context, turn))
