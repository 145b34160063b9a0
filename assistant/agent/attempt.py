"""One tool function at work: its deadline, its retries and its fallback."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from assistant.errors import AssistantError, TemporaryError
from assistant.tools.context import Context
from assistant.tools.definition import Function, Result, Tool, as_result

T = TypeVar("T")

RETRY_DELAYS_SECONDS = (0.2, 0.6)
# The share of its time after which a step is called slow, while the user can still extend it.
_SLOW_SHARE = 0.4


class Interrupted(Exception):
    """The deadline passed, or the user aborted the step."""


class Deadline:
    """A timeout that the user can lift or bring forward, and that rests while a skill waits for a step."""

    def __init__(self, seconds: float | None, on_slow: Callable[[float], None] | None) -> None:
        self.seconds = seconds
        self.aborted = False
        self._on_slow = on_slow
        self._timeout: asyncio.Timeout | None = None
        self._warning: asyncio.TimerHandle | None = None
        self._rests = 0

    async def limit(self, work: Callable[[], Awaitable[T]]) -> T:
        try:
            async with asyncio.timeout(None) as timeout:
                self._timeout = timeout
                self._wind()
                return await work()
        except TimeoutError:
            if timeout.expired():
                raise Interrupted from None
            raise
        finally:
            self._timeout = None
            self._wind()

    def lift(self) -> None:
        self.seconds = None
        self._wind()

    def abort(self) -> None:
        self.aborted = True
        self._wind()

    @contextmanager
    def resting(self) -> Iterator[None]:
        self._rests += 1
        self._wind()
        try:
            yield
        finally:
            self._rests -= 1
            self._wind()

    def _wind(self) -> None:
        if self._warning:
            self._warning.cancel()
        if not self._timeout or self._timeout.expired():
            return
        loop = asyncio.get_running_loop()
        if self.aborted:
            self._timeout.reschedule(loop.time())
        elif self.seconds is None or self._rests:
            self._timeout.reschedule(None)
        else:
            self._timeout.reschedule(loop.time() + self.seconds)
            if self._on_slow:
                remaining = self.seconds * (1 - _SLOW_SHARE)
                self._warning = loop.call_later(self.seconds - remaining, self._on_slow, remaining)


async def attempt(tool: Tool, args: dict[str, Any], new_context: Callable[[], Context], deadline: Deadline) -> Result:
    """Only a tool that reads is ever run again."""

    async def call(function: Function) -> Result:
        context = new_context()
        try:
            return as_result(await tool.invoke(function, context, args))
        except asyncio.CancelledError:
            context.canceled.set()
            raise

    async def with_retries() -> Result:
        for delay in RETRY_DELAYS_SECONDS if tool.effect == "read" else ():
            try:
                return await call(tool.function)
            except Exception as error:
                if not _may_pass(error):
                    raise
            await asyncio.sleep(delay)
        return await call(tool.function)

    try:
        return await deadline.limit(with_retries)
    except Exception as error:
        if (fallback := tool.fallback) and tool.effect == "read" and _may_pass(error) and not deadline.aborted:
            # The first failure is the one that the user can put right.
            with suppress(Exception):
                return await deadline.limit(lambda: call(fallback))
        raise


def _may_pass(error: Exception) -> bool:
    return isinstance(error, TemporaryError) or not isinstance(error, AssistantError)
