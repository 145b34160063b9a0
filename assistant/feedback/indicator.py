"""Tells a user who cannot see the screen whether the assistant listens: by a sound, and by a notification."""

import asyncio
from contextlib import suppress

from assistant import events
from assistant.errors import AssistantError
from assistant.feedback.feedback import Feedback
from assistant.listening.listener import Listener
from assistant.locales import DEFAULT, say
from assistant.threads import in_thread

# The states that have a notification, and its text.
_SHOWN = {
    "dictating": "dictation.indicator_dictating",
    "command": "dictation.indicator_command",
    "meeting": "meetings.indicator",
    "muted meeting": "meetings.indicator_muted",
}


class ListeningIndicator:
    """Subscribe `on_event` to the events, and keep `run()` going beside them.

    The notification stays for as long as speech is typed, is taken down, or counts as addressed.
    """

    def __init__(self, listener: Listener, feedback: Feedback) -> None:
        self._listener = listener
        self._feedback = feedback
        self._key = ""
        self._is_dictating = listener.dictating
        self._is_in_meeting = listener.is_on_standby
        self._state = self._current_state()
        self._is_ready = False
        self._changed = asyncio.Event()

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.TalkKey():
                self._key = event.purpose if event.held else ""
            case events.Dictation():
                self._is_dictating = event.state != "off"
            case events.Meeting():
                self._is_in_meeting = event.state == "on"
            case events.Ready():
                self._is_ready = True
            case events.Microphone():
                pass
            case _:
                return
        before, self._state = self._state, self._current_state()
        if self._is_ready and (self._state != before or isinstance(event, events.Ready)):
            self._changed.set()
        if self._state != before:
            goes_on = self._state in _SHOWN or (before, self._state) == ("muted", "open")
            self._feedback.sound("on" if goes_on else "off")

    async def run(self) -> None:
        from assistant.desktop.notifications import close_notification, standing_notification

        shown = 0
        try:
            while True:
                await self._changed.wait()
                self._changed.clear()
                # The sounds remain where there are no notifications.
                with suppress(AssistantError):
                    if self._state in _SHOWN and self._listener.settings.notifications:
                        text = say(DEFAULT, _SHOWN[self._state])
                        shown = await in_thread(standing_notification, "Assistant", text, shown)
                    elif shown:
                        closing, shown = shown, 0
                        await in_thread(close_notification, closing)
        finally:
            if shown:
                with suppress(AssistantError):
                    await in_thread(close_notification, shown)

    def _current_state(self) -> str:
        if self._key:
            return "dictating" if self._key == "dictation" else "command"
        if self._is_in_meeting:
            return "meeting" if self._listener.is_open else "muted meeting"
        if not self._listener.is_open:
            return "muted"
        if self._is_dictating:
            return "dictating"
        return "command" if self._listener.settings.mode == "push" else "open"
