"""What the loop, its deciders and its executor share."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from assistant.addressing import Request
from assistant.agent.conversation import shareable
from assistant.events import Emit, Event, Outcome
from assistant.locales import say
from assistant.store.runs import Run, Standing, State, Step
from assistant.tools.definition import Result

# The turns that a chat model is sent whole.
WHOLE_TURNS = 6
MAX_INSTRUCTION_CHARACTERS = 8000


@dataclass
class Turn:
    """A run while it is worked on. The work may start inside the pause: its events are then kept until `fire`."""

    run: Run
    _emit: Emit
    request: Request = field(default_factory=lambda: Request(""))
    # The conversation so far, oldest first.
    history: list[Run] = field(default_factory=list)
    fired_at: float = 0.0
    # Set once the fuse has fired, except while a stop word waits for its own fuse. Only the loop waits for it.
    may_act: asyncio.Event = field(default_factory=asyncio.Event)
    # Its stop word has already silenced the voice or an alarm.
    silenced: bool = False
    is_stored: bool = False
    is_ending: bool = False
    in_background: bool = False
    # Limits count from here, so that a user who retries gets them anew.
    first_round: int = 0
    # Why the chat model could not be used.
    chat_error: str = ""
    # What the steps that ran ahead of their time returned or raised, by their ids.
    early_outcomes: dict[str, Result | Exception] = field(default_factory=dict)
    # The tasks of the round that is being run, by their steps' ids.
    tasks: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    # What a decider keeps between the rounds of this turn, by its name.
    scratch: dict[str, Any] = field(default_factory=dict)
    _unsent: list[Event] = field(default_factory=list)

    def fire(self) -> None:
        self.fired_at = time.time()
        self.may_act.set()
        while self._unsent:
            self._emit(self._unsent.pop(0))

    def emit(self, event: Event) -> None:
        (self._emit if self.has_fired else self._unsent.append)(event)

    @property
    def has_fired(self) -> bool:
        return self.fired_at > 0

    @property
    def is_reply(self) -> bool:
        """Whether it came in time to answer the last turn's question without the wake word."""
        return self.request.standing is Standing.REPLY and self._comes_after_last_turn

    @property
    def is_follow_up(self) -> bool:
        return self.request.standing is Standing.FOLLOW_UP and self._comes_after_last_turn

    @property
    def replies_to_model(self) -> bool:
        """A chat model's question takes one reply, and the answer to that takes none."""
        if not self.is_reply or (last := self.history[-1]).standing is not Standing.ADDRESSED:
            return False
        return last.decider == "chat" and all(step.state not in (State.ASKED, State.WAITING) for step in last.steps)

    def take_as_reply(self) -> None:
        """Speech without the wake word gets the rights of the run whose question it answers."""
        if not self.run.addressed:
            self.run.standing, self.run.addressed = Standing.REPLY, self.history[-1].addressed

    @property
    def _comes_after_last_turn(self) -> bool:
        return bool(self.history) and self.history[-1].trace_id == self.request.after

    @property
    def is_at_work(self) -> bool:
        return not all(task.done() for task in self.tasks.values())

    @property
    def steps(self) -> list[Step]:
        """The steps that a decider chose, without those that skills made."""
        return [step for step in self.run.steps if not step.parent]

    @property
    def past(self) -> list[Run]:
        """The turns that a chat model may see, newest first."""
        answered = [run for run in shareable(self.history) if run.answer and (run.steps or run.outcome != "failed")]
        return answered[::-1]

    @property
    def next_round(self) -> int:
        return max((step.round for step in self.run.steps), default=-1) + 1

    def say(self, key: str, /, **values: Any) -> str:
        """A reply from `locales/`, in the language of the run."""
        return say(self.run.language, key, **values)


@dataclass(frozen=True)
class Ending:
    """How a run ends. `text` is the answer or the question."""

    outcome: Outcome
    text: str = ""
    sources: list[str] = field(default_factory=list)
    error: str = ""
    why_ignored: str = ""
    # It is a command, but its standing does not allow it.
    understood: bool = False
    # It belongs to the conversation although it ran no step.
    keep: bool = False
    # The question offers a guess at what was meant.
    is_guess: bool = False
    # What the loop does once the fuse has fired, such as stopping other work.
    effect: Callable[[], Awaitable[None]] | None = None


Decision = list[Step] | Ending


class TooEarly(Exception):
    """A decider would have to send text off the machine before the fuse has fired. The loop asks it again then."""


class Decider(Protocol):
    name: str
    # Later instructions wait for a quick decider, so that "make it ten" finds its timer.
    is_quick: bool

    async def decide(self, turn: Turn) -> Decision | None:
        """The next steps, or how the run ends. None passes the turn to the next decider."""
