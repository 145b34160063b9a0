"""Starts a task for each turn, and keeps those that are at work so that they can be stopped or waited for."""

import asyncio
from collections.abc import Coroutine, Sequence

from assistant.addressing import Request
from assistant.agent.loop import Loop
from assistant.agent.turn import MAX_INSTRUCTION_CHARACTERS, Decider, Turn
from assistant.events import Emit, Instruction, Source
from assistant.locales import language_of
from assistant.store.runs import Run, Standing
from assistant.text import printable, short_reply

_CANCEL_AGAIN_SECONDS = 0.5


class Runner:
    def __init__(self, loop: Loop, emit: Emit) -> None:
        self._loop = loop
        self._emit = emit
        self._turns: dict[asyncio.Task[None], Turn] = {}
        # The task of the speech whose pause still runs.
        self._speculative: asyncio.Task[None] | None = None

    def speculate(self, request: Request, *, silenced: bool = False) -> None:
        """Starts on speech inside its pause. `submit` confirms that work, and `retract` drops it."""
        self.retract()
        self._speculative = self._start_new(request, "voice", silenced)
        if request.may_stop_work and short_reply(request.text) == "stop":
            self._hold_work_until(self._speculative)

    def retract(self) -> None:
        if self._speculative:
            self._interrupt(self._speculative)
            self._speculative = None

    def submit(
        self,
        request: Request,
        source: Source,
        *,
        heard: str = "",
        silenced: bool = False,
        deciders: Sequence[Decider] = (),
    ) -> str:
        """Returns the run's id. `heard` is the text with its wake word; `deciders` replace the loop's own."""
        task = self._speculative
        if task and source == "voice" and self._turns[task].request == request:
            self._speculative = None
        else:
            self.retract()
            task = self._start_new(request, source, silenced, deciders)
        turn = self._turns[task]
        self._emit(Instruction(printable(heard) or turn.run.text, source, trace_id=turn.run.trace_id))
        turn.fire()
        return turn.run.trace_id

    def start(self, turn: Turn, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._turns[task] = turn
        task.add_done_callback(self._turns.pop)
        return task

    def active(self, trace_id: str | None = None, *, background: bool = True) -> list[asyncio.Task[None]]:
        """The tasks of all runs or of one, less the caller's own and speech whose fuse has not fired."""
        return [
            task
            for task, turn in self._turns.items()
            if turn.has_fired
            and task is not asyncio.current_task()
            and trace_id in (None, turn.run.trace_id)
            and (background or not turn.in_background)
        ]

    def at_work_on(self, trace_id: str) -> Turn | None:
        """The turn of that run, while any of its steps runs."""
        return next((turn for turn in self._turns.values() if turn.run.trace_id == trace_id and turn.is_at_work), None)

    def standing_of(self, trace_id: str) -> Standing | None:
        """What the deciders have taken that run for, while it is at work."""
        return next((turn.run.standing for turn in self._turns.values() if turn.run.trace_id == trace_id), None)

    def cancel(self, trace_id: str | None = None, *, background: bool = True) -> bool:
        """True if there was something to cancel. A run that is already writing its ending is left to finish."""
        tasks = self.active(trace_id, background=background)
        for task in tasks:
            self._interrupt(task)
        return bool(tasks)

    async def idle(self, trace_id: str | None = None, *, background: bool = True) -> None:
        while tasks := self.active(trace_id, background=background):
            # A run may move to the background at any moment.
            await asyncio.wait(tasks, timeout=None if background else 0.05)

    def _start_new(
        self, request: Request, source: Source, silenced: bool, deciders: Sequence[Decider] = ()
    ) -> asyncio.Task[None]:
        text, standing = printable(request.text[: MAX_INSTRUCTION_CHARACTERS + 1]), request.own_standing
        run = Run(text, source, language_of(text), standing is Standing.ADDRESSED, standing)
        turn = Turn(run, self._emit, request, silenced=silenced)
        return self.start(turn, self._loop.run(turn, deciders))

    def _hold_work_until(self, stopping: asyncio.Task[None]) -> None:
        """No run starts another step while a stop word waits for its fuse."""
        held = [self._turns[task] for task in self.active(background=False)]
        for turn in held:
            turn.may_act.clear()

        def release(_: object) -> None:
            for turn in held:
                turn.may_act.set()

        stopping.add_done_callback(release)

    def _interrupt(self, task: asyncio.Task[None]) -> None:
        """Deferred, so that a new task gets far enough to report its end; repeated, as libraries can swallow one."""

        def cancel() -> None:
            if task in self._turns and not self._turns[task].is_ending:
                task.cancel()
                task.get_loop().call_later(_CANCEL_AGAIN_SECONDS, cancel)

        task.get_loop().call_soon(cancel)
