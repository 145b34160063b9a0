"""Stores runs as they happen: in order, off the event loop, without secrets."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import ParamSpec, TypeVar

from assistant.agent.conversation import Conversation
from assistant.agent.processes import this_process
from assistant.agent.redaction import Redactor
from assistant.errors import CannotWrite
from assistant.events import Emit, Notice
from assistant.store.runs import Run, Runs, Step

P = ParamSpec("P")
T = TypeVar("T")


class Recorder:
    """A trace is no reason to fail: on a full disk runs go on unrecorded, and the user is told once."""

    def __init__(self, runs: Runs, redactor: Redactor, emit: Emit) -> None:
        self.runs = runs
        self.conversation = Conversation(runs)
        self._redactor = redactor
        self._emit = emit
        self._worker = ThreadPoolExecutor(1, "recorder")
        self._has_warned = False

    async def queue(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs after every earlier write, and runs even if the caller is canceled meanwhile."""
        return await asyncio.shield(asyncio.wrap_future(self._worker.submit(function, *args, **kwargs)))

    async def history(self, run: Run) -> list[Run]:
        """Puts the run in its conversation, and returns the turns before it."""
        try:
            return await self.queue(self.conversation.join, run)
        except CannotWrite:  # SQLite needs a little space even to read.
            return []

    async def add(self, run: Run) -> None:
        await self._write(self.runs.add, replace(self._stored_run(run), steps=list(map(self._stored_step, run.steps))))

    async def update(self, run: Run) -> None:
        await self._write(self.runs.update, self._stored_run(run))

    async def save(self, *steps: Step) -> None:
        await self._write(self.runs.save_steps, *map(self._stored_step, steps))

    async def save_suspended(self, step: Step) -> None:
        """A step that runs after the user's verdict needs its exact arguments until then, and cannot do without."""
        await self.queue(self.runs.save_steps, replace(self._stored_step(step), args=step.args))

    async def claim(self, step: Step) -> bool:
        """Stores the verdict on a waiting step. False if another process gave one first."""
        args = step.args if step.approved else self._redactor.value(step.args)
        return await self.queue(self.runs.claim_waiting, replace(step, args=args))

    def close(self) -> None:
        self._worker.shutdown()

    async def _write(self, function: Callable[..., None], *records: Run | Step) -> None:
        try:
            await self.queue(function, *records)
        except CannotWrite as error:
            if not self._has_warned:
                self._emit(Notice(f"{error} Until then, conversations are not kept."))
            self._has_warned = True

    def _stored_run(self, run: Run) -> Run:
        redact = self._redactor.value
        process_id, started_at = this_process()
        stored = replace(run, text=redact(run.text), answer=redact(run.answer), memories=redact(run.memories))
        return replace(stored, process_id=process_id, process_started_at=started_at)

    def _stored_step(self, step: Step) -> Step:
        redact = self._redactor.value
        stored = replace(step, args=redact(step.args), result=redact(step.result), data=redact(step.data))
        return replace(stored, updated_at=time.time())
