"""What an assistant clears away as time passes."""

import asyncio
import time
from contextlib import suppress

from assistant.agent.continuation import Continuation
from assistant.agent.recorder import Recorder
from assistant.desktop import do_not_disturb
from assistant.errors import AssistantError
from assistant.store.quiet import end_quiet_at, has_quiet_ended
from assistant.threads import in_thread
from assistant.tools.context import Context

_TIDY_SECONDS = 60


class Upkeep:
    """Expires unanswered approvals, traces older than `trace_days`, and a timed "do not disturb"."""

    def __init__(self, continuation: Continuation, recorder: Recorder, context: Context) -> None:
        self._continuation = continuation
        self._recorder = recorder
        self._context = context

    async def run(self) -> None:
        while True:
            await self.tidy()
            await asyncio.sleep(_TIDY_SECONDS)

    async def tidy(self) -> None:
        with suppress(AssistantError):  # Whatever needs the database reports trouble with it.
            await self._continuation.expire_approvals()
            if days := self._context.settings.trace_days:
                await self._recorder.queue(self._recorder.runs.expire, time.time() - days * 86_400)
        with suppress(AssistantError):  # Where the desktop is out of reach, the next look tries again.
            await in_thread(self._end_quiet)

    def _end_quiet(self) -> None:
        if has_quiet_ended(self._context.database, self._context.now().timestamp()):
            do_not_disturb.turn(False)
            end_quiet_at(self._context.database, None)
