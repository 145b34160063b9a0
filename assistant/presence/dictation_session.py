"""Dictation on its own: a listener whose every word is written down, with no agent behind it."""

import asyncio
import contextlib
from pathlib import Path

from assistant import events
from assistant.config import Settings
from assistant.desktop.terminal import watching_focus
from assistant.dictation.dictation import Dictation
from assistant.errors import AssistantError
from assistant.feedback.feedback import Feedback
from assistant.listening.listener import Listener, Utterance
from assistant.service.alerts import ring_alerts
from assistant.service.instance import Instance
from assistant.store.database import Database
from assistant.store.schedule import Schedule

_LAST_WORDS_SECONDS = 10


class DictationSession:
    """With the microphone it is the home's running instance, so no other takes dictated words for commands."""

    def __init__(
        self, settings: Settings, show: events.Emit, output: Path | None, audio: Path | None, *, fast: bool
    ) -> None:
        self._settings = settings
        self._is_live = audio is None
        self._events = events.EventBus()
        self._dictation = Dictation(self._events.emit, output)
        self._listener = Listener(settings, self._events.emit, self, audio=audio, fast=fast)
        self._listener.dictating = True
        self._feedback = Feedback(settings, self._events.emit, self._listener.own_voice)
        self._feedback.in_sight = False
        self._events.subscribe(show)
        self._events.subscribe(self._feedback.on_event)
        self._events.subscribe(self._follow)
        self._nothing_under_way = asyncio.Event()
        self._nothing_under_way.set()
        # None ends the dictation.
        self._heard: asyncio.Queue[str | None] = asyncio.Queue()

    async def run(self) -> None:
        """Returns on "stop dictation", on a second `assistant dictate`, or at the end of the recording."""
        instance = Instance(self._settings.home)
        if self._is_live and not await instance.start(self._obey):
            raise AssistantError("Another assistant is just starting. Try again in a moment.")
        try:
            await self._dictation.start()
            with watching_focus(self._set_in_sight):
                await self._dictate()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            await instance.close()

    def hear(self, utterance: Utterance) -> None:
        self._heard.put_nowait(utterance.text)
        self._nothing_under_way.set()

    async def settled(self) -> None:
        await self._heard.join()

    def anticipate(self, utterance: Utterance) -> None:
        """Typing cannot be dropped without a trace, so it waits for the fuse."""

    def retract(self) -> None:
        """Nothing was begun."""

    def stop(self) -> None:
        """A bare "stop" is a word like any other."""

    def waives_minimum(self) -> bool:
        return True

    async def _dictate(self) -> None:
        async with asyncio.TaskGroup() as group:
            work = [self._listen(), self._feedback.run(), *([self._ring()] if self._is_live else [])]
            tasks = [group.create_task(each) for each in work]
            try:
                await self._write()
            except asyncio.CancelledError:
                await self._finish()
                await self._write()
                raise
            for task in tasks:
                task.cancel()

    async def _write(self) -> None:
        while (text := await self._heard.get()) is not None and await self._dictation.take(text):
            self._heard.task_done()

    async def _finish(self) -> None:
        """Closing the microphone sends the sentence that is under way, so the last words are not lost."""
        self._listener.set_open(False)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LAST_WORDS_SECONDS):
                await self._nothing_under_way.wait()
        self._heard.put_nowait(None)

    def _follow(self, event: events.Event) -> None:
        match event:
            case events.Countdown(total_seconds=0):
                pass
            case events.Partial() | events.Countdown():
                self._nothing_under_way.clear()
            case events.Held():
                self._nothing_under_way.set()

    def _set_in_sight(self, in_sight: bool) -> None:
        self._dictation.in_sight = self._feedback.in_sight = in_sight

    async def _listen(self) -> None:
        await self._listener.run()
        self._heard.put_nowait(None)

    async def _ring(self) -> None:
        with contextlib.closing(Database(self._settings.database_path)) as database:
            await ring_alerts(Schedule(database), self._events.emit)

    async def _obey(self, command: str) -> str:
        if command == "toggle":
            self._listener.set_open(not self._listener.is_open)
            return "Listening." if self._listener.is_open else "Muted."
        if command != "dictate":
            raise AssistantError("Dictation is on already. 'assistant dictate' ends it.")
        await self._finish()
        return "Dictation is off."
