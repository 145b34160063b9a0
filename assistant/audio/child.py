"""The processes in which PortAudio runs."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from subprocess import DEVNULL, PIPE


@asynccontextmanager
async def python_child(script: str) -> AsyncIterator[asyncio.subprocess.Process]:
    """Leaving ends the process, so its device is certainly closed."""
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", script, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            # `process.kill` would reap a child that has just ended, and asyncio would print a warning about it.
            with suppress(OSError):
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        await process.communicate()
