"""Turns dictation on and off, and knows which speech belongs to it."""

import math
from pathlib import Path

from assistant import events
from assistant.dictation.dictator import Dictator
from assistant.errors import AssistantError
from assistant.listening.listener import Listener
from assistant.listening.utterances import Utterance


class DictationControl:
    """With `ends_listening`, the listener ends when dictation does, so that nothing said is ever run."""

    def __init__(self, listener: Listener, emit: events.Emit, *, ends_listening: bool = False) -> None:
        self.ends_listening = ends_listening
        # Whether the assistant's own screen has the focus.
        self._in_sight = False
        self._listener = listener
        self._emit = emit
        # The latest dictation, whether or not it is still on.
        self._dictator: Dictator | None = None
        self._off_seconds = 0.0
        self._spoken_until_seconds = -math.inf

    def set_in_sight(self, in_sight: bool) -> None:
        self._in_sight = in_sight
        if self._dictator:
            self._dictator.in_sight = in_sight

    async def switch(self, on: bool, output: Path | None = None) -> None:
        """`output` is a file to write to, in place of the focused window."""
        if on and not self._listener.dictating:
            dictator = Dictator(self._listener.settings, self._emit, output)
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
        return self._listener.dictating or utterance.started_seconds < self._off_seconds

    async def take(self, utterance: Utterance) -> None:
        pause_seconds = utterance.started_seconds - self._spoken_until_seconds
        self._spoken_until_seconds = utterance.ended_seconds
        if dictator := self._dictator:
            goes_on = await dictator.take(utterance.text, pause_seconds)
            if not goes_on and dictator is self._dictator and self._listener.dictating:
                self._end()

    def _end(self) -> None:
        if self.ends_listening:
            self._listener.finish()
        else:
            self._listener.dictating, self._off_seconds = False, self._listener.seconds
