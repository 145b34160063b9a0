"""The commands that other processes send to the running assistant, through its control socket."""

import math
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from assistant.events import KeyPurpose
from assistant.meetings.transcripts import Place

if TYPE_CHECKING:
    from assistant.routing import Router

_OVERTAKING_SECONDS = 0.5


class ControlCommands:
    """`listening` gives the router, or raises if the assistant is not listening."""

    def __init__(self, listening: Callable[[], "Router"], set_meeting: Callable[[bool, Place], Awaitable[str]]) -> None:
        self._listening = listening
        self._set_meeting = set_meeting
        self._stray_release_seconds = -math.inf

    async def handle(self, command: str) -> str:
        """Carries out "toggle", "dictate [FILE]", "meeting PLACE", "press KEY" or "release KEY", and replies."""
        router = self._listening()
        name, _, argument = command.partition(" ")
        match name:
            case "meeting":
                return await self._set_meeting(not router.meeting.is_on, cast(Place, argument))
            case "dictate":
                return await router.dictation.toggle(Path(argument) if argument else None)
            case "press" | "release":
                self._move_key(router, "dictation" if argument == "dictation" else "command", name == "press")
                return "Listening until the release." if router.listener.is_key_down else "Released."
        router.toggle_microphone()
        return "The microphone is open." if router.listener.is_open else "The microphone is closed."

    def _move_key(self, router: "Router", purpose: KeyPurpose, is_down: bool) -> None:
        # Each comes from a process of its own, so after a quick tap the release may arrive first.
        listener = router.listener
        was_overtaken = listener.seconds - self._stray_release_seconds < _OVERTAKING_SECONDS
        self._stray_release_seconds = -math.inf if is_down or listener.is_key_down else listener.seconds
        router.on_talk_key(purpose, is_down and not was_overtaken)
