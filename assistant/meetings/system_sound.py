"""What the computer plays, from whichever output the call is on."""

import asyncio
from collections.abc import Callable
from pathlib import Path

import numpy as np

from assistant import audio
from assistant.audio.child import python_child
from assistant.audio.files import Samples
from assistant.desktop.calls import monitor_of_call
from assistant.errors import AssistantError
from assistant.threads import in_thread

_WATCH_SECONDS = 0.4
_RETRY_SECONDS = 1.0
_SCRIPT = str(Path(audio.__file__).with_name("monitor.py"))
_SAMPLE_BYTES = 4


async def follow_system_sound(take: Callable[[Samples], None], on_break: Callable[[], None]) -> None:
    """Runs until canceled. `on_break` is told when the output has changed or failed, and some sound was missed."""
    while True:
        async with python_child(_SCRIPT) as process:
            assert process.stdin and process.stdout
            monitor = await current_monitor()
            process.stdin.write(monitor.encode() + b"\n")
            tasks = [asyncio.create_task(each) for each in (_read(process.stdout, take), _monitor_other_than(monitor))]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
        on_break()
        if not tasks[0].cancelled():
            await asyncio.sleep(_RETRY_SECONDS)


async def current_monitor() -> str:
    """Empty without a sound server or an output."""
    try:
        return await in_thread(monitor_of_call)
    except AssistantError:
        return ""


async def _monitor_other_than(known: str) -> str:
    while True:
        if (monitor := await current_monitor()) != known:
            return monitor
        await asyncio.sleep(_WATCH_SECONDS)


async def _read(output: asyncio.StreamReader, take: Callable[[Samples], None]) -> None:
    rest = b""
    while data := await output.read(1 << 20):
        data = rest + data
        whole = len(data) - len(data) % _SAMPLE_BYTES
        rest = data[whole:]
        if whole:
            take(np.frombuffer(data[:whole], np.float32))
