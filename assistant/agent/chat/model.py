"""Requests to the chat model, through the `openai` package, with its fallback."""

import asyncio
import importlib
import json
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from assistant.agent.chat.endpoints import Endpoint, find_endpoints, transport_options
from assistant.agent.chat.reply import OnText, Reply
from assistant.agent.redaction import Redactor
from assistant.config import Settings
from assistant.errors import AssistantError, TemporaryError
from assistant.events import ChatModel, Emit, Notice
from assistant.threads import Progress, in_thread

if TYPE_CHECKING:
    import openai

Message = dict[str, Any]

_HTTP_RETRIES = 2
_OVERFLOW = re.compile(
    r"context[ _](?:size|length|window)|exceeds? .*(?:context|tokens)|too (?:long|many tokens)", re.I
)
# Models whose chat template opens the reasoning itself, so that it looks like an answer until "</think>" comes.
_REASONS_UNMARKED = re.compile(r"\br1\b|qwq|thinking", re.I)
_NO_TOOLS = re.compile(
    r"not support\w* (?:\w+ )?(?:tool|function)|tools? (?:\w+ ){0,3}not supported|--jinja|tool.choice", re.I
)


class ContextOverflow(AssistantError):
    """The request is larger than the model takes."""


class _NoTools(AssistantError):
    pass


async def _at_once(*_: object) -> None:
    pass


@dataclass
class Request:
    # Takes whether the model can call tools; returns the messages and the tools.
    build: Callable[[bool], tuple[list[Message], list[Message]]]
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
        self._clients: dict[Endpoint, openai.AsyncOpenAI] = {}
        self._without_tools: set[Endpoint] = set()
        self._reasoning_unmarked: set[Endpoint] = set()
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
        await in_thread(importlib.import_module, "openai")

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
        try:
            reply = await self._stream(endpoint, request)
        except _NoTools:
            await request.confirm()
            self._without_tools.add(endpoint)
            self._emit(Notice(f"{endpoint.name} cannot call tools, so it only answers. Built-in commands still act."))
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
            self._clients.setdefault(endpoint, self._connect(endpoint))
        import httpx2
        import openai

        from assistant.agent.chat.receiving import receive

        async def on_text(reply: Reply) -> None:
            if not self._may_be_reasoning(endpoint, reply):
                await request.on_text(reply)

        messages, tools = request.build(endpoint not in self._without_tools)
        body = {"model": endpoint.model or "default", "messages": messages, "stream": True}
        body |= {"stream_options": {"include_usage": True}} | ({"tools": tools} if tools else {})
        try:
            # One limit over all tries, so that a stalled server is not waited for three times.
            async with asyncio.timeout(self._settings.llm_timeout_seconds):
                # The raw response, because many servers break the types that the package would build.
                response = await self._clients[endpoint].post(
                    "/chat/completions", content=json.dumps(body).encode(), cast_to=httpx2.Response, stream=True
                )
            reply = await receive(response, on_text)
        except (openai.APIError, httpx2.RequestError, TemporaryError, TimeoutError, ValueError) as error:
            raise self._explain(endpoint, error, bool(tools)) from error
        if "</think>" in reply.content and "<think>" not in reply.content:
            self._reasoning_unmarked.add(endpoint)
        return reply

    def _may_be_reasoning(self, endpoint: Endpoint, reply: Reply) -> bool:
        suspect = endpoint in self._reasoning_unmarked or _REASONS_UNMARKED.search(endpoint.model)
        return bool(suspect) and not reply.has_reasoned

    def _connect(self, endpoint: Endpoint) -> "openai.AsyncOpenAI":
        import openai

        client = openai.AsyncOpenAI(
            base_url=endpoint.url,
            # Anything left out is taken from OPENAI_* variables, which were not meant for this endpoint.
            api_key=endpoint.key or "none",
            timeout=self._settings.llm_timeout_seconds,
            max_retries=_HTTP_RETRIES,
            http_client=openai.DefaultAsyncHttpxClient(**transport_options(endpoint.url)),
        )
        client.organization = client.project = client.admin_api_key = None
        client._custom_headers = {}
        return client

    def _explain(self, endpoint: Endpoint, error: Exception, sent_tools: bool) -> AssistantError:
        import httpx2
        import openai

        body = getattr(error, "body", None)
        said = str(body.get("message", body) if isinstance(body, dict) else body or error)
        detail = " ".join(self._redactor.text(said).split())[:300].rstrip(".")
        who = f"The chat model at {endpoint.host}"
        match error:
            case openai.APITimeoutError() | httpx2.TimeoutException() | TimeoutError():
                return TemporaryError(f"{who} did not answer in time. Try again, or raise llm_timeout_seconds.")
            case openai.APIConnectionError() | httpx2.NetworkError() | httpx2.ProtocolError():
                return TemporaryError(
                    f"{who} cannot be reached, or hung up. Check that it runs, and ASSISTANT_LLM_URL."
                )
            case openai.AuthenticationError() | openai.PermissionDeniedError():
                return AssistantError(f"{who} refused the key ({error.status_code}). Set ASSISTANT_LLM_KEY.")
            case openai.RateLimitError():
                return TemporaryError(f"{who} is limiting requests (429): {detail}. Try again later.")
            case openai.APIError() if sent_tools and _NO_TOOLS.search(said):
                return _NoTools()
            case openai.APIError() if _OVERFLOW.search(said):
                return ContextOverflow(f"{who} cannot take this much text. Shorten it, or give the model more context.")
            case openai.APIStatusError():
                return TemporaryError(
                    f"{who} answered {error.status_code}: {detail}. Check the model's name and the server."
                )
        return TemporaryError(f"{who} failed: {detail}. Try again.")
