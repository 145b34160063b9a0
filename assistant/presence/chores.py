"""What an assistant does by itself as time passes."""

import asyncio
import time
from contextlib import suppress
from datetime import datetime

from assistant.agent.agent import Agent
from assistant.agent.continuation import Continuation
from assistant.desktop.volume import set_muted
from assistant.errors import AssistantError
from assistant.events import Alert, Error
from assistant.store.schedule import Schedule
from assistant.threads import in_thread

_ALERT_POLL_SECONDS = 0.25
_TIDY_SECONDS = 60


async def ring_alerts(agent: Agent, schedule: Schedule) -> None:
    """Polling notices both a timer that another process set and a clock that jumped during sleep."""

    def claim(now: datetime) -> tuple[bool, list[str]]:
        return schedule.claim_unmute(now), schedule.claim_due(now)

    while True:
        try:
            mute_ended, alerts = await agent.recorder.queue(claim, agent.context.now())
            if mute_ended:
                await _unmute(agent)
            for text in alerts:
                agent.emit(Alert(text))
        except AssistantError as error:
            agent.emit(Error(str(error)))
            await asyncio.sleep(_TIDY_SECONDS)
        await asyncio.sleep(_ALERT_POLL_SECONDS)


async def _unmute(agent: Agent) -> None:
    try:
        await in_thread(set_muted, False)
    except AssistantError as error:
        agent.emit(Error(str(error)))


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
