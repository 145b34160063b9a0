"""Tries the chat model for `assistant doctor`: it must answer, and should call a tool when it is told to."""

import time
from dataclasses import dataclass

from assistant.agent.chat.endpoints import Endpoint, context_size
from assistant.agent.chat.model import Abilities, ChatRequest, Json, Model
from assistant.agent.redaction import Redactor
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.events import Event, Notice
from assistant.threads import no_progress

_PARAMETERS = {"type": "object", "properties": {"seconds": {"type": "integer"}}, "required": ["seconds"]}
_TIMER = {"name": "timer_start", "description": "Starts a timer.", "parameters": _PARAMETERS}


@dataclass(frozen=True)
class Checkup:
    endpoint: Endpoint
    seconds: float
    called_tool: bool
    # Zero if the server does not say.
    context_tokens: int
    notices: list[str]


async def check_chat_model(settings: Settings) -> Checkup | None:
    """None if there is no chat model. The call that the model makes is not run."""

    def build(_: int, abilities: Abilities) -> tuple[list[Json], list[Json]]:
        tools = [{"type": "function", "function": _TIMER}] if abilities.calls_tools else []
        return [{"role": "user", "content": "Start a timer for 60 seconds."}], tools

    told: list[Event] = []
    model = Model(settings, told.append, Redactor(settings), no_progress)
    try:
        if not (endpoints := await model.endpoints()):
            return None
        started = time.monotonic()
        reply = await model.ask(ChatRequest(build))
        seconds = time.monotonic() - started
    finally:
        await model.close()
    notices = [event.text for event in told if isinstance(event, Notice)]
    if model.used != endpoints[0]:
        raise AssistantError(f"{notices[0]} The fallback answered.")
    called_tool = any(call.name == _TIMER["name"] for call in reply.calls)
    tokens, _ = await context_size(endpoints[0])
    return Checkup(endpoints[0], seconds, called_tool, tokens, notices)
