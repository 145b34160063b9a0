"""The one running instance of a home: the lock that it holds, and the socket on which it takes commands.

A request is one line, the secret and then the command; the reply is the rest of the stream. The address and the
secret are in a file that only the owner can read.
"""

import asyncio
import json
import secrets
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from assistant.errors import AssistantError
from assistant.files import replacing

Handler = Callable[[str], Awaitable[str]]

_ADDRESS_FILE = "control.json"
_TIMEOUT_SECONDS = 30


class Instance:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._secret = secrets.token_hex()
        self._held = ExitStack()

    async def start(self, handle: Handler) -> bool:
        """False if another instance runs. The system frees the lock of one that crashed."""
        if not _lock(self._home, self._held):
            return False
        listening = self._bind()
        self._held.callback((await asyncio.start_server(partial(self._serve, handle), sock=listening)).close)
        published = self._home / _ADDRESS_FILE
        self._held.callback(published.unlink, missing_ok=True)
        # On a full disk other commands cannot reach it, but it can still listen and ring.
        with suppress(OSError), replacing(published, private=True) as draft:
            draft.write_text(json.dumps({"address": listening.getsockname(), "secret": self._secret}))
        return True

    async def close(self) -> None:
        self._held.close()

    def _bind(self) -> socket.socket:
        """A Unix socket, or a loopback port where there can be none: on Windows, and under a very long path."""
        path = self._home / "control.sock"
        with suppress(AttributeError, OSError), socket.socket(socket.AF_UNIX) as unix:
            path.unlink(missing_ok=True)
            unix.bind(str(path))
            self._held.callback(path.unlink, missing_ok=True)
            path.chmod(0o600)
            return unix.dup()
        return socket.create_server(("127.0.0.1", 0))

    async def _serve(self, handle: Handler, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, ValueError):
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                secret, _, command = (await reader.readline()).partition(b" ")
            if not secrets.compare_digest(secret, self._secret.encode()):
                return
            try:
                reply = {"text": await handle(command.decode().strip())}
            except AssistantError as error:
                reply = {"error": str(error)}
            writer.write(json.dumps(reply).encode())
            await writer.drain()


@contextmanager
def keeping_stopped(home: Path) -> Iterator[None]:
    """No assistant starts in this home meanwhile. Raises if one is running."""
    with ExitStack() as held:
        if not _lock(home, held):
            raise AssistantError("The assistant is running. Quit it first; nothing was changed.")
        yield


def _lock(home: Path, held: ExitStack) -> bool:
    from filelock import FileLock, Timeout

    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held.enter_context(FileLock(home / "instance.lock", timeout=0, thread_local=False))
    except Timeout:
        return False
    return True


def is_running(home: Path) -> bool:
    try:
        _connect(home)[0].close()
    except (OSError, ValueError):
        return False
    return True


def send(home: Path, command: str) -> str:
    """The running instance's reply. What it refuses is raised here."""
    try:
        connection, secret = _connect(home)
    except (OSError, ValueError):
        raise AssistantError("The assistant is not running. Start 'assistant' or 'assistant listen' first.") from None
    try:
        with connection, connection.makefile("rb") as replies:
            connection.sendall(f"{secret} {command}\n".encode())
            reply = json.load(replies)
    except (OSError, ValueError):
        raise AssistantError("The running assistant does not answer. Restart it.") from None
    if "error" in reply:
        raise AssistantError(reply["error"])
    return str(reply["text"])


def _connect(home: Path) -> tuple[socket.socket, str]:
    published = json.loads((home / _ADDRESS_FILE).read_bytes())
    address = published["address"]
    on_port = isinstance(address, list)
    with socket.socket(socket.AF_INET if on_port else socket.AF_UNIX) as connection:
        connection.settimeout(_TIMEOUT_SECONDS)
        connection.connect(tuple(address) if on_port else address)
        return connection.dup(), published["secret"]
