"""What an assistant does by itself as time passes."""

import asyncio
import time
from contextlib import suppress

from assistant.agent.agent import Agent
from assistant.agent.continuation import Continuation
from assistant.errors import AssistantError
from assistant.events import Alert, Error
from assistant.store.schedule import Schedule

_ALERT_POLL_SECONDS = 0.25
_TIDY_SECONDS = 60


async def ring_alerts(agent: Agent, schedule: Schedule) -> None:
    """Polling notices both a timer that another process set and a clock that jumped during sleep."""
    while True:
        try:
            for text in await agent.recorder.queue(schedule.claim_due, agent.context.now()):
                agent.emit(Alert(text))
        except AssistantError as error:
            agent.emit(Error(str(error)))
            await asyncio.sleep(_TIDY_SECONDS)
        await asyncio.sleep(_ALERT_POLL_SECONDS)


async def tidy(agent: Agent, continuation: Continuation) -> None:
    """Expires unanswered approvals and old traces."""
    with suppress(AssistantError):  # Whatever needs the database reports trouble with it.
        await continuation.expire_approvals()
        if days := agent.context.settings.trace_days:
            await agent.recorder.queue(agent.recorder.runs.expire, time.time() - days * 86_400)


async def keep_tidy(agent: Agent, continuation: Continuation) -> None:
    while True:
        await tidy(agent, continuation)
        await asyncio.sleep(_TIDY_SECONDS)
