"""Turns dictation on and off, and knows which speech belongs to it."""

import math
from pathlib import Path

from assistant import events
from assistant.desktop.recent_text import RecentText
from assistant.dictation.dictator import Dictator
from assistant.errors import AssistantError
from assistant.listening.listener import Listener
from assistant.listening.utterances import Utterance

# After this long the cursor is probably elsewhere, so a hold starts with no space and cannot take text back.
_SAME_TEXT_SECONDS = 120


class DictationControl:
    """With `ends_listening`, the listener ends when dictation does, so that nothing said is ever run."""

    def __init__(
        self, listener: Listener, emit: events.Emit, recent: RecentText, *, ends_listening: bool = False
    ) -> None:
        self._recent = recent
        self.ends_listening = ends_listening
        # Whether the assistant's own screen has the focus.
        self._in_sight = False
        self._listener = listener
        self._emit = emit
        # The latest dictation, whether or not it is still on.
        self._dictator: Dictator | None = None
        # The dictation of the held key, which lasts over holds that follow one another.
        self._held: Dictator | None = None
        self._off_seconds = 0.0
        self._spoken_until_seconds = -math.inf

    def set_in_sight(self, in_sight: bool) -> None:
        self._in_sight = in_sight
        for dictator in filter(None, (self._dictator, self._held)):
            dictator.in_sight = in_sight

    async def switch(self, on: bool, output: Path | None = None) -> None:
        """`output` is a file to write to, in place of the focused window."""
        if on and not self._listener.dictating:
            dictator = Dictator(self._listener.settings, self._emit, output, recent=self._recent)
            dictator.in_sight = self._in_sight
            await dictator.start()
            self._dictator, self._listener.dictating = dictator, True
        elif self._listener.dictating and not on:
            self._end()
            self._emit(events.Dictation("off"))

    async def toggle(self, output: Path | None) -> str:
        """For `assistant dictate` in another process, which shows the reply. Naming a file always turns it on."""
        if output and self.ends_listening:
            raise AssistantError("Dictation is on already. 'assistant dictate' ends it.")
        turn_on = bool(output) or not self._listener.dictating
        await self.switch(False)
        await self.switch(turn_on, output)
        return "Dictation is on." if turn_on else "Dictation is off."

    def owns(self, utterance: Utterance) -> bool:
        """Speech that began as dictation is never a command, even if a hotkey ends dictation before its fuse fires."""
        if utterance.key:
            return utterance.key == "dictation" or self.ends_listening
        return self._listener.dictating or utterance.started_seconds < self._off_seconds

    async def key_pressed(self) -> None:
        """Gets ready while the user speaks."""
        if self._listener.dictating:
            return
        if not self._held or self._listener.seconds - self._spoken_until_seconds > _SAME_TEXT_SECONDS:
            self._held = Dictator(self._listener.settings, self._tell_of_held, recent=self._recent, follows_focus=True)
            self._held.in_sight = self._in_sight
            await self._held.start()

    async def take(self, utterance: Utterance) -> None:
        pause_seconds = utterance.started_seconds - self._spoken_until_seconds
        self._spoken_until_seconds = utterance.ended_seconds
        if utterance.key and not self._listener.dictating and self._held:
            # Between two holds the cursor may have moved, so no sentence is mended across them.
            if not await self._held.take(utterance.text, math.inf, utterance.language):
                self._held = None
        elif dictator := self._dictator:
            goes_on = await dictator.take(utterance.text, pause_seconds, utterance.language)
            if not goes_on and dictator is self._dictator and self._listener.dictating:
                self._end()

    def _tell_of_held(self, event: events.Event) -> None:
        """Dictation does not stay on after a hold, and front ends must not show it so."""
        if not isinstance(event, events.Dictation):
            self._emit(event)
        elif event.text:
            self._emit(events.Error(event.text) if event.state == "paused" else events.Dictation("off", event.text))

    def _end(self) -> None:
        if self.ends_listening:
            self._listener.finish()
        else:
            self._listener.dictating, self._off_seconds = False, self._listener.seconds
