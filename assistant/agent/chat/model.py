"""The chat model: its endpoint, its fallback, and what has been learnt of each."""

import importlib
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from assistant.agent.chat.endpoints import Endpoint, find_endpoints
from assistant.agent.chat.reply import ContextOverflow, NoPastCalls, NoTools, OnText, Reply
from assistant.agent.redaction import Redactor
from assistant.config import Settings
from assistant.errors import AssistantError, TemporaryError
from assistant.events import ChatModel, Emit, Notice
from assistant.threads import Progress, in_thread

if TYPE_CHECKING:
    from assistant.agent.chat.client import Client

Message = dict[str, Any]

# Models whose chat template opens the reasoning itself, so that it looks like an answer until "</think>" comes.
_REASONS_UNMARKED = re.compile(r"\br1\b|qwq|thinking", re.I)


async def _at_once(*_: object) -> None:
    pass


@dataclass
class Abilities:
    """What an endpoint's replies and refusals have shown."""

    calls_tools: bool = True
    takes_past_calls: bool = True
    marks_reasoning: bool = True


@dataclass
class Request:
    # Returns the messages and the tools.
    build: Callable[[Abilities], tuple[list[Message], list[Message]]]
    # Is given the reply each time that its text grows.
    on_text: OnText = _at_once
    # Awaited before anything leaves the machine or is shown.
    confirm: Callable[[], Awaitable[None]] = _at_once


class Model:
    def __init__(self, settings: Settings, emit: Emit, redactor: Redactor, progress: Progress) -> None:
        self._settings = settings
        self._emit = emit
        self._redactor = redactor
        self._progress = progress
        self._endpoints: list[Endpoint] = []
        self._clients: dict[Endpoint, Client] = {}
        self._abilities: dict[Endpoint, Abilities] = {}
        self._announced: ChatModel | None = None

    async def endpoints(self) -> list[Endpoint]:
        """Looks again while there is none, so that a server started later is found."""
        if not self._endpoints:
            self._endpoints = await find_endpoints(self._settings, self._progress)
        return self._endpoints

    def announce(self, endpoint: Endpoint | None) -> None:
        event = ChatModel(endpoint.name, endpoint.remote) if endpoint else ChatModel("", False)
        if event != self._announced:
            self._announced = event
            self._emit(event)

    async def warm(self) -> None:
        await in_thread(importlib.import_module, "assistant.agent.chat.client")

    async def ask(self, request: Request) -> tuple[Reply, dict[str, Any]]:
        """The reply, and what it cost."""
        endpoints = await self.endpoints()
        if not endpoints:
            raise AssistantError(
                "This needs a chat model. Start Ollama, llama.cpp or LM Studio, or set ASSISTANT_LLM_URL."
            )
        for endpoint in endpoints[:-1]:
            try:
                return await self._ask(endpoint, request)
            except ContextOverflow:
                raise
            except AssistantError as error:
                await request.confirm()
                self._emit(Notice(f"{error} Trying the fallback."))
        return await self._ask(endpoints[-1], request)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    async def _ask(self, endpoint: Endpoint, request: Request) -> tuple[Reply, dict[str, Any]]:
        if endpoint.remote:
            await request.confirm()
        started = time.monotonic()
        abilities = self._abilities.setdefault(
            endpoint, Abilities(marks_reasoning=not _REASONS_UNMARKED.search(endpoint.model))
        )
        try:
            reply = await self._stream(endpoint, request)
        except NoTools:
            await request.confirm()
            abilities.calls_tools = abilities.takes_past_calls = False
            self._emit(Notice(f"{endpoint.name} cannot call tools, so it only answers. Built-in commands still act."))
            reply = await self._stream(endpoint, request)
        except NoPastCalls:
            abilities.takes_past_calls = False
            reply = await self._stream(endpoint, request)
        except TemporaryError:
            self._endpoints = []
            raise
        cost = {"model": endpoint.model, "seconds": round(time.monotonic() - started, 3)}
        await request.confirm()
        self.announce(endpoint)
        return reply, cost | reply.tokens

    async def _stream(self, endpoint: Endpoint, request: Request) -> Reply:
        if endpoint not in self._clients:
            await self.warm()
            from assistant.agent.chat.client import Client

            self._clients.setdefault(endpoint, Client(endpoint, self._settings.llm_timeout_seconds, self._redactor))

        abilities = self._abilities[endpoint]

        async def on_text(reply: Reply) -> None:
            if abilities.marks_reasoning or reply.has_reasoned:
                await request.on_text(reply)

        reply = await self._clients[endpoint].complete(*request.build(abilities), on_text)
        if "</think>" in reply.content and "<think>" not in reply.content:
            abilities.marks_reasoning = False
        return reply
