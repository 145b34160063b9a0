"""What an assistant clears away as time passes."""

import asyncio
import time
from contextlib import suppress

from assistant.agent.continuation import Continuation
from assistant.agent.recorder import Recorder
from assistant.errors import AssistantError

_TIDY_SECONDS = 60


class Upkeep:
    """Expires unanswered approvals, and traces older than `trace_days`."""

    def __init__(self, continuation: Continuation, recorder: Recorder, trace_days: int) -> None:
        self._continuation = continuation
        self._recorder = recorder
        self._trace_days = trace_days

    async def run(self) -> None:
        while True:
            await self.tidy()
            await asyncio.sleep(_TIDY_SECONDS)

    async def tidy(self) -> None:
        with suppress(AssistantError):  # Whatever needs the database reports trouble with it.
            await self._continuation.expire_approvals()
            if self._trace_days:
                await self._recorder.queue(self._recorder.runs.expire, time.time() - self._trace_days * 86_400)
