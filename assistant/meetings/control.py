"""Starts and stops taking down a meeting, and decides what may run as a command meanwhile."""

import asyncio
import importlib
import math
from datetime import datetime
from typing import TYPE_CHECKING

from assistant import events
from assistant.errors import AssistantError
from assistant.listening.listener import Listener
from assistant.listening.utterances import Utterance
from assistant.locales import DEFAULT, LANGUAGES, Language, Message
from assistant.meetings.transcripts import Place
from assistant.meetings.writer import TranscriptWriter
from assistant.text import spoken_words
from assistant.threads import in_thread

if TYPE_CHECKING:
    from assistant.meetings.session import MeetingSession

# Fewer words than this may be a greeting before the wake word.
_TALK_WORDS = 3


class MeetingControl:
    def __init__(self, listener: Listener, emit: events.Emit) -> None:
        self._listener = listener
        self._emit = emit
        self._switching = asyncio.Lock()
        # The latest meeting, whether or not it is still on.
        self._session: MeetingSession | None = None
        self._running: asyncio.Task[Message] | None = None
        self._off_seconds = -math.inf
        self._check: tuple[Utterance, asyncio.Task[bool]] | None = None

    @property
    def is_on(self) -> bool:
        return self._off_seconds == math.inf

    async def start(self, now: datetime, place: Place = "auto", language: Language = "") -> Message:
        """Returns what to tell the user. `language` is that of the labels."""
        async with self._switching:
            if self.is_on:
                return Message("meetings.on_already")
            listener, settings = self._listener, self._listener.settings
            language = language or next(
                (each for each in (settings.language, *settings.languages) if each in LANGUAGES), DEFAULT
            )
            await in_thread(importlib.import_module, "assistant.meetings.session")
            from assistant.meetings.session import MeetingSession
            from assistant.meetings.system_sound import current_monitor

            hears_system = not listener.audio and bool(await current_monitor())
            writer = await in_thread(TranscriptWriter, settings.home, now, language)
            self._session = session = await in_thread(MeetingSession, listener, self._emit, writer)
            self._off_seconds, listener.tap = math.inf, session.hear
            # Push-to-talk would leave the user's own words out.
            if was_push := settings.mode == "push":
                listener.set_mode("wake")
            # Without the system's sound, the other side of a call is one more voice in the room.
            taking_down = self._take_down(
                session, writer, place if hears_system else "room", language, hears_system, was_push
            )
            self._running = asyncio.create_task(taking_down)
            await asyncio.sleep(0)
            is_whole = hears_system or place == "room" or listener.audio
            told = Message(
                "meetings.on_muted" if not listener.is_open else "meetings.on" if is_whole else "meetings.on_microphone"
            )
            self._emit(events.Meeting("on", str(writer.file.path), told.in_language(language)))
            return told

    async def stop(self) -> Message:
        """Returns once all that was said is written."""
        async with self._switching:
            if not (self.is_on and self._session and self._running):
                return Message("meetings.off_already")
            self._session.end()
            if not self._listener.recogniser_name:
                self._running.cancel()  # Its model never loaded, so nothing can be written.
            await asyncio.wait([self._running])
            return Message("meetings.off_empty") if self._running.cancelled() else self._running.result()

    def owns(self, utterance: Utterance) -> bool:
        """Speech that began in a meeting is judged by its rules, even if the meeting ends before the fuse fires."""
        return utterance.started_seconds < self._off_seconds

    def heard_talk(self, utterance: Utterance) -> None:
        if self._session and spoken_words(utterance.text) >= _TALK_WORDS:
            self._session.pass_over_talk()

    def check(self, utterance: Utterance) -> "asyncio.Task[bool]":
        """Whether it is the user's own speech. Asked inside the pause, the answer is ready when the fuse fires."""
        assert self._session
        if not self._check or self._check[0] != utterance:
            self._check = utterance, asyncio.create_task(self._session.is_from_user(utterance))
        return self._check[1]

    async def _take_down(
        self,
        session: "MeetingSession",
        writer: TranscriptWriter,
        place: Place,
        language: Language,
        hears_system: bool,
        was_push: bool,
    ) -> Message:
        path, told = writer.file.path, Message("meetings.off", path=writer.file.path)
        failed = False
        try:
            try:
                await session.run(place, language, hears_system)
            finally:
                if not await in_thread(writer.close, session.seconds):
                    told = Message("meetings.off_empty")
        except Exception as error:  # Nobody awaits this, and a meeting must never end unnoticed.
            failed = True
            self._emit(events.Error(error.in_language(language) if isinstance(error, AssistantError) else repr(error)))
        finally:
            self._off_seconds, self._listener.tap = self._listener.seconds, None
            if was_push and self._listener.settings.mode == "wake":
                self._listener.set_mode("push")
            self._emit(events.Meeting("off", str(path) if path.exists() else "", told.in_language(language), failed))
        return told
