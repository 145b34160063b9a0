"""Listening as the rest of the program sees it. Cheap to import: numpy and the models load in `events`."""

import asyncio
import importlib
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import TYPE_CHECKING

from assistant.config import Settings
from assistant.events import Event, Microphone
from assistant.listening.controls import MicrophoneControls
from assistant.listening.own_voice import OwnVoice
from assistant.threads import in_thread

if TYPE_CHECKING:
    from assistant.speech.recogniser import Recogniser


class Listener(MicrophoneControls):
    """Hears the microphone, or the file `audio` in its place; `fast` drops the file's pacing."""

    def __init__(self, settings: Settings, *, audio: Path | None = None, fast: bool = False) -> None:
        self._unread: asyncio.Queue[Event | None] = asyncio.Queue()
        super().__init__(settings, self._unread.put_nowait)
        self.audio = audio
        self.fast = fast and audio is not None
        self.own_voice = OwnVoice(lambda: self.seconds)
        self._hearing: asyncio.Task[None] | None = None
        self._recogniser: Recogniser | None = None

    def use(self, recogniser: "Recogniser") -> None:
        self._recogniser, self.recogniser_name = recogniser, recogniser.name
        self._changed.set()

    async def recogniser(self) -> "Recogniser":
        """Waits until it is loaded."""
        await self.until(lambda: self._recogniser is not None)
        assert self._recogniser
        return self._recogniser

    async def events(self) -> AsyncGenerator[Event, None]:
        """What is heard, until `finish` or the end of a file. Unpaced audio waits while an event is dealt with."""
        hearing = self._hearing = asyncio.create_task(self._hear())
        hearing.add_done_callback(lambda _: self._unread.put_nowait(None))
        try:
            while event := await self._unread.get():
                yield event
                self._unread.task_done()
        finally:
            hearing.cancel()
            await asyncio.wait([hearing])
        if not hearing.cancelled():
            hearing.result()

    def finish(self) -> None:
        """Ends the events, after those of the sentence that is under way."""
        if self._hearing and not (self.is_hearing or self.finishing):
            self._hearing.cancel()
        self.finishing = True
        self.set_open(False)

    async def keep_pace(self) -> None:
        """Unpaced audio waits for its reader, as a speaker would wait for the answer."""
        if self.fast:
            await self._unread.join()

    async def _hear(self) -> None:
        self.emit(Microphone("loading", "Loading the speech model"))
        session = await in_thread(importlib.import_module, "assistant.listening.session")
        await session.listen(self)
