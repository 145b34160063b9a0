"""What the running instance owes to other commands: it rings what is due, and ends a timed mute."""

import asyncio
from collections.abc import Awaitable, Callable

from assistant.desktop.volume import set_muted
from assistant.errors import AssistantError
from assistant.events import Alert, Emit, Error
from assistant.store.schedule import Schedule
from assistant.threads import in_thread
from assistant.tools.context import local_now

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 60

# Whether a mute has ended, and the alerts.
_Due = tuple[bool, list[str]]


async def ring_alerts(
    schedule: Schedule, emit: Emit, off_loop: Callable[[Callable[[], _Due]], Awaitable[_Due]] = in_thread
) -> None:
    """Polling notices both a timer that another process set and a clock that jumped during sleep."""

    def claim() -> _Due:
        now = local_now()
        return schedule.claim_unmute(now), schedule.claim_due(now)

    while True:
        try:
            mute_ended, alerts = await off_loop(claim)
            if mute_ended:
                await _unmute(emit)
            for text in alerts:
                emit(Alert(text))
        except AssistantError as error:
            emit(Error(str(error)))
            await asyncio.sleep(_RETRY_SECONDS)
        await asyncio.sleep(_POLL_SECONDS)


async def _unmute(emit: Emit) -> None:
    try:
        await in_thread(set_muted, False)
    except AssistantError as error:
        emit(Error(str(error)))
