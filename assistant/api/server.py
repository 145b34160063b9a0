"""Puts the endpoints behind the guard, on a loopback port."""

import asyncio
import errno
import logging
import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from assistant.api.conversation import ConversationRoutes
from assistant.api.exchange import EXPECTED_FAILURES, explain
from assistant.api.feed import Feed
from assistant.api.guard import PAGE_FILES, Guard, load_token
from assistant.api.transcriptions import Transcriptions
from assistant.app import Assistant
from assistant.errors import AssistantError

_HOST = "127.0.0.1"
_HEADERS = [
    ("Content-Security-Policy", "default-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
]


async def serve(assistant: Assistant, port: int, announce: Callable[[str, str], None], *, listen: bool) -> None:
    """Runs until a signal comes. Once the port is open, `announce` gets the address and the token."""
    token = load_token(assistant.settings.home)
    feed = Feed(assistant.runs, assistant.registry)
    assistant.events.subscribe(feed.on_event)
    with _open_port(port) as listener:
        port = listener.getsockname()[1]
        app = Guard(_application(assistant, feed), token, port)
        # A log of requests would only repeat the trace.
        config = uvicorn.Config(
            app, lifespan="off", ws="none", log_level="error", proxy_headers=False, headers=_HEADERS
        )
        # Uvicorn would call it an error that a stalled reader's stream is left unfinished.
        logging.getLogger("uvicorn.error").addFilter(lambda record: "without completing" not in record.getMessage())
        server = _Server(config)
        beside = [asyncio.create_task(assistant.run(listen=listen)), asyncio.create_task(feed.follow_database())]
        for task in beside:
            task.add_done_callback(lambda _: setattr(server, "should_exit", True))
        try:
            announce(f"http://{_HOST}:{port}", token)
            await server.serve([listener])
        finally:
            failed = [task for task in beside if not task.cancel()]
            await asyncio.wait(beside)
        for task in failed:
            task.result()


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn would wait for streams and long transcriptions; each ends at once when its client is gone.
        for connection in self.server_state.connections:
            connection.transport.abort()
        await super().shutdown(sockets)


def _application(assistant: Assistant, feed: Feed) -> ASGIApp:
    routes = [
        *ConversationRoutes(assistant, feed).routes(),
        *Transcriptions(assistant.settings).routes(),
        *(Route(path, _page) for path in PAGE_FILES),
    ]
    return Starlette(routes=routes, exception_handlers=dict.fromkeys(EXPECTED_FAILURES, explain))


async def _page(request: Request) -> Response:
    return FileResponse(Path(__file__).parent / "page" / PAGE_FILES[request.scope["path"]])


def _open_port(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except (OSError, OverflowError) as error:
        cause = "it is in use" if getattr(error, "errno", None) == errno.EADDRINUSE else str(error).rstrip(".")
        raise AssistantError(f"Cannot serve on port {port}: {cause}. Choose another with --port.") from None
    # Connections inherit this. Without it, each reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
