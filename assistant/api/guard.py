"""Who may call: a program on this machine that has the token, and no page but our own."""

import secrets
from pathlib import Path

from filelock import FileLock
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from assistant.api.exchange import refusal
from assistant.errors import AssistantError

TOKEN_FILE = "api-token"
# The page's files hold nothing of the user's, and a browser cannot send a token for them.
PAGE_FILES = {"/": "index.html"} | {f"/{name}": name for name in ("page.css", "page.js", "cards.js", "server.js")}

_SHORTEST_TOKEN = 16


def load_token(home: Path) -> str:
    """Made once, so that other programs keep working after a restart."""
    path = home / TOKEN_FILE
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock"), mode=0o600):
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(32), encoding="ascii")
        token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise AssistantError(f"{path} needs {_SHORTEST_TOKEN} or more ASCII characters. Delete it to get a new token.")
    return token


class Guard:
    """Judges a request by its headers, before any of its body is read."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        scheme, _, token = headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and secrets.compare_digest(token.strip().encode(), self._token)
        respond = self._app
        if host not in self._hosts:
            # A foreign name that resolves to 127.0.0.1 is how a web page reaches a local port.
            respond = refusal(403, f"This Host is not allowed. Use http://{min(self._hosts)}.")
        elif headers.get("origin", f"http://{host}") != f"http://{host}":
            respond = refusal(403, "Pages from another origin may not call this API.")
        elif not has_token and scope["path"] not in PAGE_FILES:
            remedy = f"Send 'Authorization: Bearer TOKEN', with the token in the assistant's {TOKEN_FILE} file."
            respond = refusal(401, f"The token is missing or wrong. {remedy}", {"WWW-Authenticate": "Bearer"})
        await respond(scope, receive, send)
