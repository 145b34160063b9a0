"""Stores runs as they happen: in order, off the event loop, without secrets."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import ParamSpec, TypeVar

from assistant.agent.redaction import Redactor
from assistant.store.runs import Run, Runs, Step

P = ParamSpec("P")
T = TypeVar("T")


class Recorder:
    def __init__(self, runs: Runs, redactor: Redactor) -> None:
        self.runs = runs
        self._redactor = redactor
        self._worker = ThreadPoolExecutor(1, "recorder")

    async def queue(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Runs after every earlier write, and runs even if the caller is canceled meanwhile."""
        return await asyncio.shield(asyncio.wrap_future(self._worker.submit(function, *args, **kwargs)))

    async def add(self, run: Run) -> None:
        await self.queue(self.runs.add, self._redacted(run))

    async def update(self, run: Run) -> None:
        await self.queue(self.runs.update, self._redacted(run))

    async def save(self, *steps: Step, exact: bool = False) -> None:
        """A step that is still to run after the user's reply needs its `exact` arguments until it has."""
        redact = self._redactor.value
        copies = [
            replace(
                step,
                args=step.args if exact else redact(step.args),
                result=redact(step.result),
                data=redact(step.data),
                updated_at=time.time(),
            )
            for step in steps
        ]
        await self.queue(self.runs.save_steps, *copies)

    async def claim(self, step: Step) -> bool:
        """Stores the verdict on a waiting step. False if another process gave one first."""
        args = step.args if step.approved else self._redactor.value(step.args)
        return await self.queue(self.runs.claim_waiting, replace(step, args=args))

    def close(self) -> None:
        self._worker.shutdown()

    def _redacted(self, run: Run) -> Run:
        redact = self._redactor.value
        return replace(run, text=redact(run.text), answer=redact(run.answer), memories=redact(run.memories))
