"""Reads a chat server's response: a stream of events, or one object from a server that ignores `stream`."""

import asyncio
import json
from contextlib import suppress

import httpx2
import openai

from assistant.agent.chat.reply import OnText, Reply
from assistant.errors import TemporaryError

MAX_EVENT_BYTES = 2_000_000
_DRAIN_SECONDS = 0.1


async def receive(response: httpx2.Response, on_text: OnText) -> Reply:
    """`on_text` is given the reply each time that its text grows. A reply that was cut short is an error."""
    reply, ended = Reply(), True
    try:
        if response.headers.get("content-type", "").startswith("application/json"):
            body = await _body(response)
            if body.startswith(b"data:"):
                return await receive(httpx2.Response(200, content=bytes(body), request=response.request), on_text)
            _add(body, reply, response)
        else:
            ended = await _follow(response, reply, on_text)
    finally:
        await response.aclose()
    # Some servers give no reason. A gateway also ends a stream properly when its own source broke off.
    if not (reply.finish_reason or (ended and reply.calls_are_whole)):
        raise TemporaryError("its reply was cut short")
    return reply


async def _follow(response: httpx2.Response, reply: Reply, on_text: OnText) -> bool:
    """Whether the stream came to its end mark."""
    # Some servers give their stream another type.
    response.headers["content-type"] = "text/event-stream"
    events = aiter(httpx2.EventSource(response, MAX_EVENT_BYTES))
    async for event in events:
        if event.data.startswith("[DONE]"):
            # Only a response that is read to its end leaves the connection open for the next request.
            with suppress(httpx2.RequestError, TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    await anext(events, None)
            return True
        length = len(reply.content)
        _add(event.data or "{}", reply, response)
        if len(reply.content) > length:
            await on_text(reply)
    return False


async def _body(response: httpx2.Response) -> bytearray:
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > MAX_EVENT_BYTES:
            raise TemporaryError("its reply does not end")
    return body


def _add(text: str | bytearray, reply: Reply, response: httpx2.Response) -> None:
    try:
        chunk = json.loads(text)
        if error := chunk.get("error"):
            raise openai.APIError("It sent an error.", response.request, body=error)
        reply.add(chunk)
    except (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError) as error:
        raise TemporaryError(f"its reply is no chat completion ({error})") from error
