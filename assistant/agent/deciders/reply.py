"""The first decider: text that answers the assistant, rather than asking something new of it."""

import time
from datetime import datetime, timedelta
from functools import partial
from typing import Protocol

from assistant.agent.approvals import Approvals
from assistant.agent.continuation import Continuation
from assistant.agent.deciders.choices import picked
from assistant.agent.deciders.misses import last_missed_at
from assistant.agent.deciders.understanding import is_guess, steps_of, understand
from assistant.agent.runner import Runner
from assistant.agent.turn import MAX_INSTRUCTION_CHARACTERS, Decision, Ending, Turn
from assistant.commands.parser import Call, Parser, Understanding
from assistant.errors import AssistantError
from assistant.store.runs import Run, Standing, State, Step
from assistant.text import short_reply
from assistant.threads import in_thread
from assistant.tools.builtin.arguments import Choice
from assistant.tools.context import Context

_NEEDS_WAKE_WORD = "what cannot be undone is approved only with the wake word or a key"


class Sound(Protocol):
    """The assistant's voice and its alarms."""

    @property
    def is_sounding(self) -> bool: ...
    def silence(self) -> bool: ...


class ReplyDecider:
    """Takes a stop word, a verdict on a waiting step, or the answer to the last turn's question."""

    name = "reply"
    is_quick = True

    def __init__(
        self,
        context: Context,
        parser: Parser,
        runner: Runner,
        approvals: Approvals,
        continuation: Continuation,
        sound: Sound,
    ) -> None:
        self._context = context
        self._parser = parser
        self._runner = runner
        self._approvals = approvals
        self._continuation = continuation
        self._sound = sound

    async def decide(self, turn: Turn) -> Decision | None:
        run = turn.run
        if run.steps:
            return None
        if len(run.text) > MAX_INSTRUCTION_CHARACTERS:
            raise AssistantError(f"An instruction has at most {MAX_INSTRUCTION_CHARACTERS:,} characters. Shorten it.")
        if not run.text.strip():
            return Ending("question", turn.say("agent.yes"))
        meaning = short_reply(run.text)
        has_work = turn.request.may_stop_work and self._runner.active(background=False)
        if meaning == "stop" and (turn.silenced or self._sound.is_sounding or has_work):
            return Ending("done", effect=partial(self._stop, turn))
        may_approve = meaning and turn.request.standing in (Standing.ADDRESSED, Standing.REPLY)
        if may_approve and (step := await self._approvals.answered_by(turn)):
            return self._verdict(turn, step, meaning == "yes")
        if not (run.addressed or turn.is_reply):
            return None
        if not turn.history or (asking := turn.history[-1]).outcome != "question":
            return None
        is_declined = asking.decider != "chat" and (meaning == "no" or await in_thread(self._takes_back, run, asking))
        if meaning == "stop" or is_declined:
            # Once this turn is stored, the question is no longer the last thing said.
            turn.take_as_reply()
            return Ending("done", turn.say("agent.never_mind"), keep=True)
        if is_guess(asking):
            return await in_thread(self._confirmed, turn) if meaning == "yes" else None
        if calls := await in_thread(self._filled, run, turn.history, self._context.now()):
            return self._go_ahead(turn, calls)
        return None

    async def _stop(self, turn: Turn) -> None:
        self._sound.silence()
        if turn.request.may_stop_work:
            self._runner.cancel(background=False)

    def _verdict(self, turn: Turn, step: Step, approved: bool) -> Ending:
        tool = self._context.registry.get(step.tool)
        if approved and not turn.run.addressed and (not tool or tool.effect == "change"):
            return Ending("ignored", why_ignored=_NEEDS_WAKE_WORD)
        return Ending("done", effect=partial(self._continuation.approve, step.id, approved, turn.run.source))

    def _takes_back(self, reply: Run, asking: Run) -> bool:
        """Whether it says "undo" to a request that still waits for a value, and so means that one. Blocks."""
        if not asking.steps or any(step.state is State.CHANGED for step in asking.steps):
            return False
        return [call.tool for call in self._parser.parse(reply.text, self._context.now())] == ["undo"]

    def _confirmed(self, turn: Turn) -> Decision | None:
        """The guess that the last turn offered, unless a miss has come between. Blocks."""
        if self._missed_between(turn.history[-1], turn.run):
            return None
        guess = self._understand_again(turn.history, self._context.now()).guess
        return self._go_ahead(turn, guess) if guess else None

    def _go_ahead(self, turn: Turn, calls: list[Call]) -> Decision:
        """A "yes" to a question is an approval too, so the same rule holds for it."""
        is_final = any(self._context.registry[call.tool].effect == "change" for call in calls)
        if is_final and not turn.run.addressed and short_reply(turn.run.text) == "yes":
            return Ending("ignored", why_ignored=_NEEDS_WAKE_WORD)
        turn.run.language = turn.history[-1].language
        turn.take_as_reply()
        return steps_of(calls, self._context.registry)

    def _filled(self, reply: Run, history: list[Run], now: datetime) -> list[Call]:
        """The calls that the last turn left open, the first of them with the reply. Empty if the text is none."""
        steps = [step for step in history[-1].steps if not step.parent]
        incomplete = [Call(step.tool, step.args) for step in steps if step.state is State.INCOMPLETE]
        if asking := [step for step in steps if step.state is State.ASKED]:
            answered = self._answered(asking[0], reply.text, now)
            return answered and [*answered, *(Call(step.tool, step.args) for step in asking[1:]), *incomplete]
        if incomplete:
            # Read again, because a stored step lacks what was said but is no argument yet: a day without its time.
            asked = [call for call in self._read_again(history, now) if self._missing(call)] or incomplete
            fill = partial(self._parser.fill, typed=reply.is_typed, after_miss=self._missed_between(history[-1], reply))
            if filled := fill(asked[0], self._missing(asked[0]), reply.text, now):
                return [filled, *asked[1:]]
        return []

    def _read_again(self, history: list[Run], now: datetime) -> list[Call]:
        *earlier, run = history
        if run.decider != self.name:
            return self._understand_again(history, now).calls
        if earlier and not earlier[-1].steps:
            return self._understand_again(earlier, now).guess
        return self._filled(run, earlier, now) if earlier else []

    def _understand_again(self, history: list[Run], now: datetime) -> Understanding:
        """The last turn, as of when it was said."""
        *earlier, run = history
        then = now - timedelta(seconds=max(0, time.time() - run.started_at))
        return understand(self._context, self._parser, run, earlier, overheard=not run.addressed, now=then)

    def _answered(self, step: Step, reply: str, now: datetime) -> list[Call]:
        if argument := step.data.get("asks_for"):
            is_other_command = any(call.tool != step.tool for call in self._parser.parse(reply, now))
            return [] if is_other_command else [Call(step.tool, step.args | {argument: reply})]
        chosen = picked(reply, [Choice(**each) for each in step.data["choices"]])
        if chosen is None:
            return []
        # The same call asks the same question again.
        return [Call(step.tool, step.args | choice.args) for choice in chosen] or [Call(step.tool, step.args)]

    def _missed_between(self, asking: Run, reply: Run) -> bool:
        return asking.started_at < last_missed_at(self._context.settings.home) < reply.started_at

    def _missing(self, call: Call) -> list[str]:
        return self._context.registry[call.tool].missing(call.args)
