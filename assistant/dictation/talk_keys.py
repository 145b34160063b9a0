"""Connects the two keys of hold to talk, as the settings name them, to the desktop."""

import asyncio
import threading
from collections.abc import Callable
from typing import cast

from assistant import events
from assistant.config import FIELDS, Settings
from assistant.errors import AssistantError
from assistant.locales import DEFAULT, say
from assistant.threads import in_thread


async def watch_talk_keys(
    settings: Settings, on_key: Callable[[events.KeyPurpose, bool], None], emit: events.Emit
) -> None:
    """Runs until it is canceled. Where keys cannot be had, listening goes on without them."""
    from assistant.desktop import hotkeys

    loop, stop = asyncio.get_running_loop(), threading.Event()
    named = {"dictation": settings.dictation_key, "command": settings.command_key}
    keys = {name: hotkeys.Hotkey(each, say(DEFAULT, f"dictation.{name}_key")) for name, each in named.items() if each}

    def report(name: str, is_down: bool) -> None:
        if name in keys and not stop.is_set():
            loop.call_soon_threadsafe(on_key, cast("events.KeyPurpose", name), is_down)

    try:
        are_offered = await in_thread(hotkeys.are_offered) if keys else False
        if are_offered:
            await in_thread(hotkeys.watch, keys, report, stop)
        elif any(key.keys != FIELDS[f"{name}_key"].default for name, key in keys.items()):
            emit(events.Notice(say(DEFAULT, "dictation.no_global_keys")))
    except AssistantError as error:
        emit(events.Notice(say(DEFAULT, "dictation.keys_failed", failure=error)))
    finally:
        stop.set()
