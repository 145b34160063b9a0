"""Sends chat requests to one endpoint, and says what its failures mean. It never sends one twice."""

import json
import re
from contextlib import suppress
from typing import Any

import httpx2

from assistant.agent.chat.endpoints import Endpoint, http_client
from assistant.agent.chat.failures import ContextOverflow, NoPastCalls, NoTools, OptionsRefused, ServerBusy
from assistant.agent.chat.receiving import read_body, receive
from assistant.agent.chat.reply import BrokenReply, ChatReply, OnText
from assistant.agent.redaction import Redactor
from assistant.errors import AssistantError, TemporaryError
from assistant.locales import Message

# Servers word their errors in English, whatever the user speaks.
_OVERFLOW = re.compile(
    r"context[ _](?:size|length|window)|exceeds? .*(?:context|tokens)|too (?:long|many tokens)", re.I
)
_NO_TOOLS = re.compile(
    r"not support\w* (?:\w+ )?(?:tool|function)|tools? (?:\w+ ){0,3}not supported|--jinja|tool.choice", re.I
)
# Gemini's name for a call's reasoning, and DeepSeek's and Kimi's.
_WANTS_REASONING = re.compile(r"thought[_ ]signature|reasoning_content", re.I)


class ChatClient:
    def __init__(self, endpoint: Endpoint, timeout_seconds: float, redactor: Redactor) -> None:
        self._endpoint = endpoint
        self._redactor = redactor
        self._http = http_client(endpoint, timeout_seconds)

    async def complete(
        self, messages: list[dict[str, Any]], tools: list[dict[str, Any]], options: dict[str, Any], on_text: OnText
    ) -> ChatReply:
        body = {"model": self._endpoint.model or "default", "messages": messages, "stream": True, **options}
        body |= {"stream_options": {"include_usage": True}} | ({"tools": tools} if tools else {})
        url, content, response = f"{self._endpoint.url}/chat/completions", json.dumps(body).encode(), None
        try:
            async with self._http.stream("POST", url, content=content) as response:
                if not response.is_success:
                    raise BrokenReply((await read_body(response)).decode(errors="replace"))
                return await receive(response, on_text)
        except httpx2.TimeoutException as error:
            raise TemporaryError(self._message("chat.timed_out")) from error
        except (httpx2.NetworkError, httpx2.ProtocolError) as error:
            raise (TemporaryError if response else ServerBusy)(self._message("chat.unreachable")) from error
        except (BrokenReply, httpx2.HTTPError, ValueError) as error:
            raise self._failure(_reason(str(error)), response, bool(tools), list(options)) from error

    async def close(self) -> None:
        await self._http.aclose()

    def _failure(
        self, reason: str, response: httpx2.Response | None, sent_tools: bool, options: list[str]
    ) -> AssistantError:
        status = response.status_code if response else 200
        detail = " ".join(self._redactor.text(reason).split())[:300].rstrip(".")
        answered = self._message("chat.answered", status=status, detail=detail)
        if status == 401:
            return AssistantError(self._message("chat.key_refused"))
        if status == 403:
            return AssistantError(self._message("chat.forbidden", detail=detail))
        if status == 400 and _WANTS_REASONING.search(reason):
            return NoPastCalls(answered)
        if status in (400, 422) and (named := [name for name in options if name in reason]):
            return OptionsRefused(answered, named)
        if sent_tools and _NO_TOOLS.search(reason):
            return NoTools(detail)
        if status != 429 and _OVERFLOW.search(reason):
            return ContextOverflow(self._message("chat.overflow"))
        if status in (400, 422) and options:
            return OptionsRefused(answered, options)
        if response and (status in (408, 429) or status >= 500):
            message = self._message("chat.rate_limited", detail=detail) if status == 429 else answered
            seconds = re.fullmatch(r"\d+(?:\.\d+)?", response.headers.get("retry-after", ""))
            return ServerBusy(message, float(seconds[0]) if seconds else None)
        return TemporaryError(self._message("chat.failed", detail=detail) if status == 200 else answered)

    def _message(self, key: str, **values: Any) -> Message:
        return Message(key, host=self._endpoint.host, **values)


def _reason(body: str) -> str:
    """The message in OpenAI's shape of an error, or else all that the server said."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        error = json.loads(body)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    return body
