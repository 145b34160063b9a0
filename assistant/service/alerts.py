"""What the running instance owes to other commands: it rings what is due, and ends a timed mute."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from assistant import wording
from assistant.desktop.volume import set_muted
from assistant.errors import AssistantError
from assistant.events import Alert, AlertEnded, Error, Event, EventBus
from assistant.locales import DEFAULT, say
from assistant.store.schedule import RING_SECONDS, Due, Reminder, Schedule, Timer
from assistant.threads import in_thread

_POLL_SECONDS = 0.25
_MISSED_AFTER_SECONDS = 60
_REPORT_AGAIN_SECONDS = 3600
# "Stop" silences at once, but may go on "... the timer", which is then still about the one that rang.
_REST_OF_SENTENCE = timedelta(seconds=5)


class Alerts:
    """Keep `run()` going. Polling notices a timer that another process set, and a clock or zone that changed."""

    def __init__(self, schedule: Schedule, events: EventBus, now: Callable[[], datetime]) -> None:
        self._schedule = schedule
        self._events = events
        self._now = now
        # While it rings: when that began, and the dismissal that was the latest then.
        self._ringing: tuple[float, float] | None = None
        # When each of those last rang that the database could not be told of.
        self._unsaved: dict[object, datetime] = {}
        self._unmuted_at: float | None = None
        self._reported: dict[str, float] = {}

    async def run(self) -> None:
        unsubscribe = self._events.subscribe(self._on_event)
        try:
            while True:
                await self.check()
                await asyncio.sleep(_POLL_SECONDS)
        finally:
            unsubscribe()

    async def check(self) -> None:
        with suppress(Exception):  # The parts below meet the same fault, and report it.
            if not self._ringing and await asyncio.to_thread(self._schedule.is_quiet, self._now()):
                return
        # No fault in one of these may hold up the others, or the next look.
        for part in (self._end_ringing, self._end_mute, self._ring):
            try:
                await part()
            except Exception as error:
                self._report(error)

    async def _ring(self) -> None:
        now, dismissed_at = self._now(), self._schedule.dismissed_at()
        for due in await in_thread(self._take_due, now):
            keeps_ringing = due.entry.kind != "reminder" and not _is_missed(due, now)
            if keeps_ringing:
                self._ringing = now.timestamp(), dismissed_at
            self._events.emit(Alert(alert_text(due, now), keeps_ringing))

    async def _end_ringing(self) -> None:
        if self._ringing:
            began_at, dismissed_at = self._ringing
            if self._schedule.dismissed_at() != dismissed_at or abs(self._now().timestamp() - began_at) >= RING_SECONDS:
                self._ringing = None
                self._events.emit(AlertEnded())

    def _on_event(self, event: Event) -> None:
        """A stop word has silenced it, which the tools need to know."""
        if isinstance(event, AlertEnded) and self._ringing:
            self._ringing = None
            self._schedule.dismiss(self._now() + _REST_OF_SENTENCE)

    def _take_due(self, now: datetime) -> list[Due]:
        """Where the claim cannot be written, as on a full disk, this instance remembers what it rang."""
        try:
            found, is_saved = self._schedule.claim_due(now), True
        except AssistantError:
            found, is_saved = self._schedule.due(now), False
        fresh = {_identity(due): turn for due in found if (turn := self._not_rung(due, now))}
        self._unsaved = {} if is_saved else self._unsaved | dict.fromkeys(fresh, now)
        return list(fresh.values())

    def _not_rung(self, due: Due, now: datetime) -> Due | None:
        if not (rang_at := self._unsaved.get(_identity(due))):
            return due
        turn = due.entry.after(rang_at) if isinstance(due.entry, Reminder) else None
        return Due(turn, turn.at) if turn and turn.at.timestamp() <= now.timestamp() else None

    async def _end_mute(self) -> None:
        if await in_thread(self._take_unmute, self._now()):
            await in_thread(set_muted, False)

    def _take_unmute(self, now: datetime) -> bool:
        if (ended_at := self._schedule.mute_ended_at(now)) is None:
            return False
        is_ours, self._unmuted_at = ended_at != self._unmuted_at, ended_at
        with suppress(AssistantError):
            return self._schedule.claim_unmute(now) and is_ours
        return is_ours

    def _report(self, error: Exception) -> None:
        text = str(error) if isinstance(error, AssistantError) else say(DEFAULT, "alerts.failed", problem=repr(error))
        if time.monotonic() >= self._reported.get(text, 0):
            self._reported[text] = time.monotonic() + _REPORT_AGAIN_SECONDS
            with suppress(Exception):  # Whoever listens may be what failed.
                self._events.emit(Error(text))


def alert_text(due: Due, now: datetime) -> str:
    """In the language in which it was set."""
    entry, language = due.entry, due.entry.language
    about = entry.about if isinstance(entry, Reminder) else ""
    return say(
        language,
        f"alerts.{entry.kind}{'_missed' if _is_missed(due, now) else ''}",
        title=wording.timer_title(entry.name, entry.seconds, language) if isinstance(entry, Timer) else "",
        text=(entry.label or f"{due.at:%H:%M}") + (about and say(language, "reminders.in_brackets", text=about)),
        when=wording.moment(due.at, now, language),
    )


def _is_missed(due: Due, now: datetime) -> bool:
    return now.timestamp() - due.at.timestamp() >= _MISSED_AFTER_SECONDS


def _identity(due: Due) -> object:
    return due.entry.kind, due.entry.id
