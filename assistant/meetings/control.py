"""Starts and stops taking down a meeting, and knows which speech belongs to it."""

import asyncio
import importlib
import math
from datetime import datetime
from typing import TYPE_CHECKING

from assistant import events
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.listening.controls import untapped
from assistant.listening.listener import Listener
from assistant.listening.utterances import Utterance
from assistant.locales import DEFAULT, LANGUAGES, Language, Message
from assistant.meetings.transcripts import Place
from assistant.meetings.writer import TranscriptWriter
from assistant.threads import in_thread

if TYPE_CHECKING:
    from assistant.meetings.session import MeetingSession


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
        await in_thread(importlib.import_module, "assistant.meetings.session")
        from assistant.desktop.calls import other_recorders
        from assistant.meetings.session import MeetingSession
        from assistant.meetings.system_sound import current_monitor

        async with self._switching:
            if self.is_on:
                return Message("meetings.on_already")
            listener, language = self._listener, language or _usual_language(self._listener.settings)
            hears_system = not listener.audio and bool(await current_monitor())
            is_whole = hears_system or place == "room" or listener.audio
            if not hears_system:
                place = "room"  # The other side of a call is then one more voice in the microphone.
            elif place == "auto":
                recorders = await in_thread(other_recorders)
                place = "call" if recorders else place
            writer = await in_thread(TranscriptWriter, listener.settings.home, now, language)
            self._session = await in_thread(MeetingSession, listener, self._emit, writer, place, hears_system)
            self._running = asyncio.create_task(self._take_down(self._session, writer))
            await asyncio.sleep(0)
            told = Message("meetings.on" if is_whole else "meetings.on_microphone")
            told = told if listener.is_open else Message("meetings.on_muted")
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

    def check(self, utterance: Utterance) -> "asyncio.Task[bool]":
        """Whether it is the user's own speech. Asked inside the pause, the answer is ready when the fuse fires."""
        assert self._session
        if not self._check or self._check[0] != utterance:
            self._check = utterance, asyncio.create_task(self._session.is_from_user(utterance))
        return self._check[1]

    async def _take_down(self, session: "MeetingSession", writer: TranscriptWriter) -> Message:
        listener, path, language = self._listener, writer.file.path, writer.language
        self._off_seconds, listener.tap = math.inf, session.hear
        # Push-to-talk would leave the user's own words out.
        if was_push := listener.settings.mode == "push":
            listener.set_mode("wake")
        told, failed = Message("meetings.off", path=path), False
        try:
            try:
                await session.run()
            finally:
                if not await in_thread(writer.close, session.seconds):
                    told = Message("meetings.off_empty")
        except Exception as error:  # Nobody awaits this, and a meeting must never end unnoticed.
            failed = True
            self._emit(events.Error(error.in_language(language) if isinstance(error, AssistantError) else repr(error)))
        finally:
            self._off_seconds, listener.tap = listener.seconds, untapped
            if was_push and listener.settings.mode == "wake":
                listener.set_mode("push")
            self._emit(events.Meeting("off", str(path) if path.exists() else "", told.in_language(language), failed))
        return told


def _usual_language(settings: Settings) -> Language:
    return next((each for each in (settings.language, *settings.languages) if each in LANGUAGES), DEFAULT)
