"""Shell commands, each approved by the user with a key."""

import asyncio
import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from typing import IO

from assistant.desktop.programs import user_environment
from assistant.errors import AssistantError
from assistant.text import printable
from assistant.threads import in_thread
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool

MAX_COMMAND_CHARACTERS = 4000
# Of the start of the output, and again of its end.
KEPT_BYTES = 4000

_POLL_SECONDS = 0.02
_DRAIN_SECONDS = 1
_ENCODING = "oem" if sys.platform == "win32" else "utf-8"


@tool(approval="key", outside_text=True, timeout_seconds=30)
async def shell(context: Context, command: str) -> Result:
    """Run a shell command, once the user approves it, and return its output."""
    # What the user approved on the screen must be all there is.
    if len(command) > MAX_COMMAND_CHARACTERS or printable(command) != command:
        raise AssistantError(f"The command has control characters, or more than {MAX_COMMAND_CHARACTERS:,} characters.")
    output = _Output()
    with _running(command) as process:
        assert process.stdout
        reading = asyncio.ensure_future(in_thread(output.read, process.stdout))
        while (status := process.poll()) is None:
            if context.canceled.is_set():
                raise AssistantError(context.reply("general.shell_stopped"))
            await asyncio.sleep(_POLL_SECONDS)
    # A daemon that left the group may hold the pipe open for good.
    await asyncio.wait([reading], timeout=_DRAIN_SECONDS)
    if status:
        failed = context.reply("general.shell_failed", status=status)
        raise AssistantError(f"{failed} {output.text()}".strip())
    return Result(output.text() or context.reply("general.shell_silent"))


@contextlib.contextmanager
def _running(command: str) -> Iterator["subprocess.Popen[bytes]"]:
    """However the block ends, nothing that the command started is left running."""
    process = subprocess.Popen(
        command,
        shell=True,
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=user_environment(),
        start_new_session=True,
    )
    try:
        yield process
    finally:
        if sys.platform == "win32":
            # By its whole path, because Windows looks for a program in the current folder first.
            taskkill = os.path.expandvars(r"%SystemRoot%\System32\taskkill.exe")
            subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        process.poll()


class _Output:
    """Keeps the start and the end, where a command says what it does and how that went."""

    def __init__(self) -> None:
        self._kept = b""
        self._dropped_bytes = 0

    def read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(65_536):
                kept = self._kept + chunk
                excess = max(0, len(kept) - 2 * KEPT_BYTES)
                self._kept = kept[:KEPT_BYTES] + kept[KEPT_BYTES + excess :]
                self._dropped_bytes += excess

    def text(self) -> str:
        gap = f"\n[{self._dropped_bytes:,} bytes left out]\n".encode() if self._dropped_bytes else b""
        kept = self._kept[:KEPT_BYTES] + gap + self._kept[KEPT_BYTES:]
        return printable(kept.decode(_ENCODING, "replace")).rstrip()
