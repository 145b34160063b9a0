"""Instructions, their events, approvals and cancelling."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, contextmanager
from typing import Annotated

from pydantic import BaseModel, StrictBool, StringConstraints
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from assistant.agent.turn import MAX_INSTRUCTION_CHARACTERS
from assistant.api.exchange import while_connected
from assistant.api.feed import Feed, NumberedEvent
from assistant.app import Assistant
from assistant.events import Event, Finished, RunEvent
from assistant.store.runs import Step

MAX_BODY_BYTES = 256 * 1024
_STALLED_READER_SECONDS = 30


class InstructionBody(BaseModel, extra="forbid"):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_INSTRUCTION_CHARACTERS)]
    wait: bool = False


class VerdictBody(BaseModel, extra="forbid"):
    approved: StrictBool
    wait: bool = False


class CancelBody(BaseModel, extra="forbid"):
    trace_id: Annotated[str, StringConstraints(min_length=1)] | None = None


class _EventStream(EventSourceResponse):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A reader that has stalled is dropped. It can come back with its last id."""
        try:
            await super().__call__(scope, receive, send)
        except* TimeoutError:
            pass


class ConversationRoutes:
    def __init__(self, assistant: Assistant, feed: Feed) -> None:
        self._assistant = assistant
        self._feed = feed

    def routes(self) -> list[Route]:
        posts = {"/v1/instructions": self._instruct, "/v1/approvals/{id}": self._approve, "/v1/cancel": self._cancel}
        return [
            Route("/v1/events", self._events),
            Route("/v1/history", self._history),
            Route("/v1/approvals", self._approvals),
            Route("/v1/dismiss", self._dismiss, methods=["POST"]),
            *(Route(path, each, methods=["POST"], max_body_size=MAX_BODY_BYTES) for path, each in posts.items()),
        ]

    async def _instruct(self, request: Request) -> Response:
        body = InstructionBody.model_validate_json(await request.body())
        with self._collecting() as events:
            trace_id = self._assistant.submit(body.text, source="api")
            return await _reply(request, trace_id, events if body.wait else None)

    async def _history(self, request: Request) -> Response:
        events = await self._feed.history()
        return Response(f"[{', '.join(event.to_json() for event in events)}]", media_type="application/json")

    async def _dismiss(self, request: Request) -> Response:
        self._assistant.feedback.silence()
        return JSONResponse({}, 202)

    async def _approvals(self, request: Request) -> Response:
        steps = await self._waiting()
        return JSONResponse(
            [{"id": step.id, "trace_id": step.trace_id, "tool": step.tool, "args": step.args} for step in steps]
        )

    async def _approve(self, request: Request) -> Response:
        body = VerdictBody.model_validate_json(await request.body())
        waiting = {step.id: step for step in await self._waiting()}
        if not (step := waiting.get(request.path_params["id"])):
            raise HTTPException(404, "No step with this id waits for approval. GET /v1/approvals lists those that do.")
        with self._collecting() as events:
            await self._assistant.approve(step.id, body.approved, source="api")
            return await _reply(request, step.trace_id, events if body.wait else None)

    async def _cancel(self, request: Request) -> Response:
        body = CancelBody.model_validate_json(await request.body() or "{}")
        if body.trace_id and not self._assistant.runner.active(body.trace_id):
            waiting = await self._waiting()
            if all(step.trace_id != body.trace_id for step in waiting):
                raise HTTPException(404, "No run with this trace_id is working or waiting. It may have finished.")
        self._assistant.cancel(body.trace_id)
        return JSONResponse({"trace_id": body.trace_id}, 202)

    async def _events(self, request: Request) -> Response:
        trace_id = request.query_params.get("trace_id", "")

        def is_last(entry: NumberedEvent) -> bool:
            return bool(trace_id) and isinstance(entry.event, Finished) and entry.event.outcome != "approval"

        async def stream() -> AsyncIterator[bytes]:
            async with aclosing(self._feed.follow(request.headers.get("last-event-id", ""))) as batches:
                async for batch in batches:
                    wanted = [each for each in batch if trace_id in ("", each.trace_id) or each.event.type == "gap"]
                    # One write for a whole replay: each costs far more than its bytes.
                    if wanted:
                        yield b"".join(
                            ServerSentEvent(each.json, id=self._feed.id_of(each), sep="\n").encode() for each in wanted
                        )
                    if any(map(is_last, wanted)):
                        return

        return _EventStream(stream(), sep="\n", send_timeout=_STALLED_READER_SECONDS)

    async def _waiting(self) -> list[Step]:
        return await self._assistant.approvals.pending()

    @contextmanager
    def _collecting(self) -> Iterator[asyncio.Queue[Event]]:
        events: asyncio.Queue[Event] = asyncio.Queue()
        unsubscribe = self._assistant.events.subscribe(events.put_nowait)
        try:
            yield events
        finally:
            unsubscribe()


async def _reply(request: Request, trace_id: str, events: asyncio.Queue[Event] | None) -> Response:
    if events is None:
        return JSONResponse({"trace_id": trace_id}, 202)
    lines = await while_connected(request, _until_finished(trace_id, events))
    return Response(f'{{"trace_id": "{trace_id}", "events": [{", ".join(lines)}]}}', media_type="application/json")


async def _until_finished(trace_id: str, events: asyncio.Queue[Event]) -> list[str]:
    lines = []
    while True:
        event = await events.get()
        if isinstance(event, RunEvent) and event.trace_id == trace_id:
            lines.append(event.to_json())
            if isinstance(event, Finished):
                return lines
