"""Reads a chat server's response: a stream of events, or one object from a server that ignores `stream`."""

import asyncio
import json
from contextlib import suppress

import httpx2

from assistant.agent.chat.reply import BrokenReply, ChatReply, OnText

MAX_EVENT_BYTES = 2_000_000
_DRAIN_SECONDS = 0.1


async def receive(response: httpx2.Response, on_text: OnText) -> ChatReply:
    """`on_text` is given the reply each time that its text grows. A reply that was cut short is an error."""
    reply, ended = ChatReply(), True
    if response.headers.get("content-type", "").startswith("application/json"):
        body = await read_body(response)
        if body.startswith(b"data:"):
            return await receive(httpx2.Response(200, content=bytes(body), request=response.request), on_text)
        _add(body, reply)
    else:
        ended = await _follow(response, reply, on_text)
    # Some servers give no reason. A gateway also ends a stream properly when its own source broke off.
    if not (reply.finish_reason or (ended and reply.calls_are_whole)):
        raise BrokenReply("its reply was cut short")
    return reply


async def _follow(response: httpx2.Response, reply: ChatReply, on_text: OnText) -> bool:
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
        _add(event.data or "{}", reply)
        if len(reply.content) > length:
            on_text(reply)
    return False


async def read_body(response: httpx2.Response) -> bytearray:
    body = bytearray()
    async for piece in response.aiter_bytes():
        body += piece
        if len(body) > MAX_EVENT_BYTES:
            raise BrokenReply("its reply does not end")
    return body


def _add(text: str | bytearray, reply: ChatReply) -> None:
    try:
        chunk = json.loads(text)
        if chunk.get("error"):
            raise BrokenReply(json.dumps(chunk, ensure_ascii=False))
        reply.add(chunk)
    except (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError) as error:
        raise BrokenReply(f"its reply is no chat completion ({error})") from error
