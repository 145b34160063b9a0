"""What every endpoint does alike: check a request, refuse it, and stop work that nobody waits for."""

import asyncio
from collections.abc import Coroutine, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from assistant.errors import AssistantError, TemporaryError

T = TypeVar("T")

EXPECTED_FAILURES = (AssistantError, ClientDisconnect, HTTPException, ValidationError)


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """In OpenAI's shape, so that its clients show the message."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return JSONResponse({"error": {"message": message, "type": kind}}, status, headers)


async def explain(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case ValidationError():
            first = error.errors()[0]
            return refusal(400, f"{'.'.join(map(str, first['loc'])) or 'The body'}: {first['msg']}.")
    return refusal(503 if isinstance(error, TemporaryError) else 400, str(error))


async def while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Cancels the work if the client leaves. The body must have been read, so that its leaving is all that can come."""
    working, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
