"""Work beside the event loop's main line: in threads, and in tasks of its own."""

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Reports what is being done, how much of it is done, and the total (0 if unknown). May be called from any thread.
Progress = Callable[[str, float, float], None]


def no_progress(label: str, done: float, total: float) -> None:
    """The progress of work that nobody watches."""


async def in_thread(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Like `asyncio.to_thread`, but work that hangs neither holds up exit nor starves a pool."""
    outcome: Future[T] = Future()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(function(*args, **kwargs))
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def progress_on_loop(report: Progress, interval_seconds: float = 0.1) -> Progress:
    """Carries progress from any thread to the running loop, thinned out to what a screen can show."""
    loop = asyncio.get_running_loop()
    last_label, last_time = "", 0.0

    def forward(label: str, done: float, total: float) -> None:
        nonlocal last_label, last_time
        if label != last_label or done >= total > 0 or time.monotonic() - last_time >= interval_seconds:
            last_label, last_time = label, time.monotonic()
            with suppress(RuntimeError):  # The loop has closed, and the thread ends with the process.
                loop.call_soon_threadsafe(report, label, done, total)

    return forward


class Tasks:
    """Work that nobody awaits. It is kept alive here, and its failures are reported."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._running: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[object, object, None]) -> asyncio.Task[None]:
        self._running.add(task := asyncio.create_task(work))
        task.add_done_callback(self._ended)
        return task

    async def idle(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    async def cancel(self) -> None:
        for task in self._running:
            task.cancel()
        await self.idle()

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self._report(str(error))
