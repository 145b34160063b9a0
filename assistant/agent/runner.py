"""Keeps the runs that are at work, and sees that each ends properly however it is interrupted."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from assistant.agent.executor import Executor
from assistant.agent.redaction import Redactor
from assistant.agent.report import ending_from_steps
from assistant.agent.turn import Ending, Turn
from assistant.errors import AssistantError
from assistant.events import Answer, Error, Finished, Ignored, Notice, Question

Work = Callable[[Turn], Awaitable[Ending]]

_FAILURES_BEFORE_HANDOVER = 2
_CANCEL_AGAIN_SECONDS = 0.5


class Runner:
    def __init__(self, executor: Executor, redactor: Redactor) -> None:
        self._executor = executor
        self._redactor = redactor
        self._turns: dict[asyncio.Task[None], Turn] = {}
        self._working: set[asyncio.Task[None]] = set()

    def start(self, turn: Turn, work: Work) -> asyncio.Task[None]:
        task = asyncio.create_task(self._see_through(turn, work))
        self._turns[task] = turn
        task.add_done_callback(self._turns.pop)
        return task

    def active(self, trace_id: str | None = None, *, background: bool = True) -> list[asyncio.Task[None]]:
        return [
            task
            for task, turn in self._turns.items()
            if turn.fired.is_set() and trace_id in (None, turn.run.trace_id) and (background or not turn.in_background)
        ]

    def at_work_on(self, trace_id: str) -> Turn | None:
        """The turn of that run, while any of its steps runs."""
        return next((turn for turn in self._turns.values() if turn.run.trace_id == trace_id and turn.is_at_work), None)

    def cancel(self, trace_id: str | None = None, *, background: bool = True) -> bool:
        """True if there was something to cancel. A run that is already writing its ending is left to finish."""
        tasks = [task for task in self.active(trace_id, background=background) if task is not asyncio.current_task()]
        for task in tasks:
            self.interrupt(task)
        return bool(tasks)

    def interrupt(self, task: asyncio.Task[None]) -> None:
        """Deferred, so that a new task gets far enough to report its end; repeated, as libraries can swallow one."""

        def insist() -> None:
            if task in self._working:
                task.cancel()
                task.get_loop().call_later(_CANCEL_AGAIN_SECONDS, insist)

        task.get_loop().call_soon(insist)

    async def idle(self, trace_id: str | None = None, *, background: bool = True) -> None:
        while tasks := self.active(trace_id, background=background):
            # A run may move to the background at any moment.
            await asyncio.wait(tasks, timeout=None if background else 0.05)

    async def _see_through(self, turn: Turn, work: Work) -> None:
        task = asyncio.current_task()
        assert task
        self._working.add(task)
        try:
            try:
                ending = await work(turn)
            except Exception as error:
                known = isinstance(error, AssistantError)
                ending = Ending("failed", error=str(error) if known else f"{type(error).__name__}: {error}")
            await turn.fired.wait()
        except asyncio.CancelledError:
            if not turn.fired.is_set():
                return
            ending = Ending("canceled")
        finally:
            self._working.discard(task)
        await self._end(turn, ending)

    async def _end(self, turn: Turn, ending: Ending) -> None:
        run = turn.run
        seconds = time.time() - turn.fired_at
        try:
            if ending.outcome == "canceled" and not ending.text:
                await self._executor.cancel_unsettled(turn, run.steps)
                ending = Ending("canceled", ending_from_steps(turn).text)
            # A trace should say why a run came to nothing.
            run.answer = ending.text or ending.error
            run.outcome, run.seconds = ending.outcome, run.seconds + seconds
            await self._store(turn)
        except (AssistantError, OSError) as error:
            if str(error) != ending.error:
                turn.emit(Error(str(error)))
        if ending.why_ignored:
            turn.emit(Ignored(run.text, ending.why_ignored, run.addressed, trace_id=run.trace_id))
        if ending.error:
            turn.emit(Error(self._redactor.text(ending.error)))
        if ending.outcome == "question":
            turn.emit(Question(ending.text, trace_id=run.trace_id))
        elif ending.text:
            turn.emit(Answer(ending.text, ending.sources, trace_id=run.trace_id))
        if ending.outcome in ("failed", "partial") and run.addressed and _failures(turn) >= _FAILURES_BEFORE_HANDOVER:
            turn.emit(
                Notice(f"To hand this to a person, 'assistant trace export {run.trace_id}' writes a redacted bundle.")
            )
        turn.emit(Finished(ending.outcome, seconds, trace_id=run.trace_id))

    async def _store(self, turn: Turn) -> None:
        run = turn.run
        if turn.begun and run.addressed:
            await turn.recorder.update(run)
        elif turn.begun and run.outcome != "ignored":
            await turn.recorder.add(run)
            await turn.recorder.save(*run.steps)


def _failures(turn: Turn) -> int:
    in_this_run = max(1, sum(step.status == "error" for step in turn.steps))
    return in_this_run + (bool(turn.history) and turn.history[-1].outcome == "failed")
