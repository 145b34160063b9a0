"""What the loop, its deciders and its executor share."""

import asyncio
import json
import time
from dataclasses import dataclass, field
from typing import Protocol, cast

from assistant.agent.recorder import Recorder
from assistant.events import Emit, Outcome, StepStatus, ToolResult
from assistant.store.runs import Run, Step
from assistant.tools.definition import Result

MAX_RESULT_CHARACTERS = 1_000_000

# A step that is found "running" was cut off by a crash.
TO_RUN = ("planned", "running")
UNSETTLED = (*TO_RUN, "incomplete", "waiting")
# The data of a change that was interrupted, and so may or may not have happened.
UNKNOWN_OUTCOME = {"outcome": "unknown"}
# The data of steps that were refused before their function ran. The second line of their result is for the model.
NOT_STARTED = {"started": False}
UNKNOWN_TOOL = {"started": False, "unknown_tool": True}
NOTHING_FOUND = {"nothing_found": True}
# In the data of a step that asked the user a question: the argument that takes the reply, or what it picks from.
ASKS, CHOICES = "asks_for", "choices"
# The turns that a chat model is sent whole.
WHOLE_TURNS = 6


def was_refused(step: Step) -> bool:
    return step.data in (NOT_STARTED, UNKNOWN_TOOL)


def asked_the_user(step: Step) -> bool:
    return step.status == "skipped" and isinstance(step.data, dict) and (ASKS in step.data or CHOICES in step.data)


@dataclass
class Turn:
    """A run while it is worked on. That may start inside the pause, so nothing shows or changes before `begin`."""

    run: Run
    emit: Emit
    recorder: Recorder
    # The conversation so far, oldest first.
    history: list[Run] = field(default_factory=list)
    fired: asyncio.Event = field(default_factory=asyncio.Event)
    fired_at: float = 0.0
    begun: bool = False
    in_background: bool = False
    # Limits count from here, so that a user who retries gets them anew.
    first_round: int = 0
    early_results: dict[str, Result] = field(default_factory=dict)
    # The tasks of the round that is being run, by their steps' ids.
    tasks: dict[str, asyncio.Task[None]] = field(default_factory=dict)

    def fire(self) -> None:
        self.fired_at = time.time()
        self.fired.set()

    async def begin(self) -> None:
        """Returns once the fuse has fired. If speech resumes instead, the task is canceled here."""
        await self.fired.wait()
        if not self.begun:
            self.begun = True
            # Overheard speech is stored only once it has turned out to be a command.
            if self.run.addressed:
                await self.recorder.add(self.run)

    async def settle(self, step: Step, status: StepStatus, result: Result) -> None:
        too_long = max(len(result.text), len(json.dumps(result.data, default=str))) > MAX_RESULT_CHARACTERS
        step.status, step.sources, step.partial = status, list(result.sources), result.partial or too_long
        step.result, step.data = result.text[:MAX_RESULT_CHARACTERS], None if too_long else result.data
        if step.result != result.text:
            step.result += self.say(" … (the rest was too long to keep)", "……（其余部分太长，没有保留）")
        try:
            await self.recorder.save(step)
        finally:
            self.announce_result(step)

    def announce_result(self, step: Step) -> None:
        status = cast(StepStatus, step.status)
        self.emit(ToolResult(step.id, step.tool, status, step.result, step.data, step.seconds, trace_id=step.trace_id))

    @property
    def is_at_work(self) -> bool:
        return not all(task.done() for task in self.tasks.values())

    @property
    def steps(self) -> list[Step]:
        """The steps that a decider chose, without those that skills made."""
        return [step for step in self.run.steps if not step.parent]

    @property
    def past(self) -> list[Run]:
        """The turns that a chat model may see, newest first. Overheard speech never reaches one, not even later."""
        answered = [run for run in self.history if run.answer and (run.steps or run.outcome != "failed")]
        return [run for run in reversed(answered) if run.addressed]

    @property
    def next_round(self) -> int:
        return max((step.round for step in self.run.steps), default=-1) + 1

    def say(self, en: str, zh: str) -> str:
        return zh if self.run.language == "zh" else en


@dataclass(frozen=True)
class Ending:
    """`text` is the answer or the question."""

    outcome: Outcome
    text: str = ""
    sources: list[str] = field(default_factory=list)
    error: str = ""
    why_ignored: str = ""


class Decider(Protocol):
    async def decide(self, turn: Turn) -> list[Step] | Ending:
        """The next steps, or how the run ends."""
