"""What an assistant clears away as time passes."""

import asyncio
import time
from contextlib import suppress

from assistant.agent.agent import Agent
from assistant.agent.continuation import Continuation
from assistant.errors import AssistantError

_TIDY_SECONDS = 60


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
