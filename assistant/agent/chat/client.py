"""The `openai` package at one endpoint, and what its failures mean. Slow to import."""

import asyncio
import json
import re
from typing import Any

import httpx2
import openai

from assistant.agent.chat.endpoints import Endpoint, transport_options
from assistant.agent.chat.receiving import receive
from assistant.agent.chat.reply import ContextOverflow, NoPastCalls, NoTools, OnText, Reply
from assistant.agent.redaction import Redactor
from assistant.errors import AssistantError, TemporaryError

_HTTP_RETRIES = 2
_OVERFLOW = re.compile(
    r"context[ _](?:size|length|window)|exceeds? .*(?:context|tokens)|too (?:long|many tokens)", re.I
)
_NO_TOOLS = re.compile(
    r"not support\w* (?:\w+ )?(?:tool|function)|tools? (?:\w+ ){0,3}not supported|--jinja|tool.choice", re.I
)
# Gemini's name for a call's reasoning, and DeepSeek's and Kimi's.
_WANTS_REASONING = re.compile(r"thought[_ ]signature|reasoning_content", re.I)


class _Discreet(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, Any]:
        """Without those that describe this machine, or that come from OPENAI_* variables meant for another service."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


class Client:
    def __init__(self, endpoint: Endpoint, timeout_seconds: float, redactor: Redactor) -> None:
        self._endpoint = endpoint
        self._timeout_seconds = timeout_seconds
        self._redactor = redactor
        self._openai = _Discreet(
            base_url=endpoint.url,
            # Keys that are left out are taken from the environment.
            api_key=endpoint.key or "none",
            timeout=timeout_seconds,
            max_retries=_HTTP_RETRIES,
            http_client=openai.DefaultAsyncHttpxClient(**transport_options(endpoint.url)),
        )
        self._openai.admin_api_key = None

    async def complete(self, messages: list[dict[str, Any]], tools: list[dict[str, Any]], on_text: OnText) -> Reply:
        body = {"model": self._endpoint.model or "default", "messages": messages, "stream": True}
        body |= {"stream_options": {"include_usage": True}} | ({"tools": tools} if tools else {})
        url, content = f"{self._endpoint.url}/chat/completions", json.dumps(body).encode()
        try:
            # One limit over all tries, so that a stalled server is not waited for three times.
            async with asyncio.timeout(self._timeout_seconds):
                # The raw response, because many servers break the types that the package would build.
                response = await self._openai.post(url, content=content, cast_to=httpx2.Response, stream=True)
            return await receive(response, on_text)
        except (openai.APIError, httpx2.RequestError, TemporaryError, TimeoutError, ValueError) as error:
            raise self._explain(error, bool(tools)) from error

    async def close(self) -> None:
        await self._openai.close()

    def _explain(self, error: Exception, sent_tools: bool) -> AssistantError:
        body = getattr(error, "body", None)
        said = str(body.get("message", body) if isinstance(body, dict) else body or error)
        detail = " ".join(self._redactor.text(said).split())[:300].rstrip(".")
        who = f"The chat model at {self._endpoint.host}"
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
            case openai.BadRequestError() if _WANTS_REASONING.search(said):
                return NoPastCalls(f"{who} answered 400: {detail}. Choose a model that does not reason.")
            case openai.APIError() if sent_tools and _NO_TOOLS.search(said):
                return NoTools()
            case openai.APIError() if _OVERFLOW.search(said):
                return ContextOverflow(f"{who} cannot take this much text. Shorten it, or give the model more context.")
            case openai.APIStatusError():
                return TemporaryError(
                    f"{who} answered {error.status_code}: {detail}. Check the model's name and the server."
                )
        return TemporaryError(f"{who} failed: {detail}. Try again.")
