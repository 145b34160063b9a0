"""Timers, reminders and the user's own events, which wait in the database until some instance rings them."""

import json
import math
import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from assistant.locales import DEFAULT, Language, pattern
from assistant.store import recurrence
from assistant.store.database import Connection, Database

EntryKind = Literal["timer", "alarm", "reminder", "event"]

# How long an alarm or a timer rings unless it is dismissed.
RING_SECONDS = 60

_STALE = "rang_at <= :now - 3600"
# The first test lets the index do the work: no two clocks are more than 26 hours apart.
_MAY_BE_DUE = """due_at <= :now + 93600 AND length_seconds IS NULL
    AND (due_at <= :now OR due_at + utc_offset <= :now + :utc_offset)"""


@dataclass(frozen=True)
class Timer:
    """A countdown. `seconds` is its whole length, and `name` may be empty."""

    id: int
    name: str
    remaining_seconds: float
    paused: bool
    seconds: float
    language: Language

    @property
    def kind(self) -> EntryKind:
        return "timer"

    @property
    def label(self) -> str:
        return self.name


@dataclass(frozen=True)
class Reminder:
    """One turn of a reminder or an alarm, or of an event, which has a length and does not ring.

    `at` is in the local zone. `anchor`, from which `repeat` counts, and `skipped` are on the clock of `zone`, or on the
    local clock if that is empty.
    """

    id: int
    text: str
    at: datetime
    repeat: str
    anchor: datetime
    zone: str = ""
    skipped: tuple[tuple[datetime, datetime], ...] = ()
    length_seconds: float | None = None
    all_day: bool = False
    language: Language = DEFAULT
    # The title of the calendar's event that it is for. It is outside text, so only the alert shows it.
    about: str = ""
    # The `identity` of the event that it moves with, and how long before that it rings.
    follows: str = ""
    early_seconds: float = 0

    @property
    def kind(self) -> EntryKind:
        if self.length_seconds is not None:
            return "event"
        return "reminder" if alarm_label(self.text) is None else "alarm"

    @property
    def label(self) -> str:
        """What the user called it; empty for a plain alarm."""
        return alarm_label(self.text) or "" if self.kind == "alarm" else self.text

    @property
    def identity(self) -> str:
        """Names this turn of an event, at whatever time of its day. One that does not repeat may change its day too."""
        return f"own {self.id} {self.on_its_clock(self.at).date() if self.repeat else ''}"

    @property
    def ends(self) -> datetime:
        if self.all_day:
            return self.at + timedelta(seconds=self.length_seconds or 0)
        return datetime.fromtimestamp(self.at.timestamp() + (self.length_seconds or 0), self.at.tzinfo)

    def on_its_clock(self, moment: datetime) -> datetime:
        return moment.astimezone(recurrence.zone_named(self.zone) if self.zone else self.at.tzinfo)

    def after(self, now: datetime) -> "Reminder | None":
        """Its first turn after that moment, if it has one."""
        turn, since = self, self.on_its_clock(now)
        while True:
            if turn.at.timestamp() > now.timestamp():
                if not (resumes := turn._skipped_until()):
                    return turn
                since = resumes.replace(tzinfo=since.tzinfo) - timedelta(microseconds=1)
            if not (self.repeat and (wall := recurrence.next_occurrence(self.repeat, self.anchor, since))):
                return None
            turn = replace(self, at=datetime.fromtimestamp(recurrence.instant(wall, since), self.at.tzinfo))
            since = wall.replace(tzinfo=since.tzinfo)

    def row(self) -> dict[str, Any]:
        follows_local_clock = not self.zone and (self.repeat or self.kind == "alarm" or self.all_day)
        return {
            "text": self.text,
            "due_at": self.at.timestamp(),
            "utc_offset": _offset_seconds(self.at) if follows_local_clock else None,
            "repeat": self.repeat,
            "anchor": self.anchor.isoformat(),
            "zone": self.zone,
            "skipped": json.dumps(self.skipped, default=datetime.isoformat),
            "length_seconds": self.length_seconds,
            "all_day": self.all_day,
            "language": self.language,
            "about": self.about,
            "follows": self.follows,
            "early_seconds": self.early_seconds,
        }

    def _skipped_until(self) -> datetime | None:
        wall = self.on_its_clock(self.at).replace(tzinfo=None)
        return next((end for start, end in self.skipped if start <= wall < end), None)


@dataclass(frozen=True)
class Rung:
    """Something that rang `at` a Unix time: a timer's name and length, or a reminder's text and no length.

    It has no `id` while it is due but no instance has claimed it, as on a full disk.
    """

    text: str
    seconds: float | None
    at: float
    id: int | None = None
    snoozed: bool = False

    @property
    def kind(self) -> EntryKind:
        return "timer" if self.seconds else "reminder" if alarm_label(self.text) is None else "alarm"


@dataclass(frozen=True)
class Due:
    """A timer or a reminder whose time, `at`, has come."""

    entry: Timer | Reminder
    at: datetime

    def as_rung(self, at: float) -> Rung:
        if isinstance(self.entry, Timer):
            return Rung(self.entry.name, self.entry.seconds, at)
        return Rung(self.entry.text, None, at)


class Schedule:
    """Each `now` carries the local time zone."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._dismissal = database.path.with_name("dismissed")

    def timers(self, now: datetime) -> list[Timer]:
        """Those that are running or paused, oldest first."""
        return self._timers("due_at IS NULL OR due_at > :now", now)

    def reminders(self, now: datetime) -> list[Reminder]:
        """The next turn of each reminder and alarm, soonest first."""
        turns = (each.after(now) for each in self._reminders("length_seconds IS NULL", now))
        return sorted(filter(None, turns), key=lambda turn: turn.at.timestamp())

    def events(self, now: datetime, since: datetime) -> list[Reminder]:
        """The first turn of each of the user's own events, leaving out single ones that were over long before."""
        recent = f"repeat != '' OR due_at + length_seconds > {since.timestamp() - 93_600}"
        return self._reminders(f"length_seconds IS NOT NULL AND ({recent})", now)

    def followers(self, now: datetime) -> list[Reminder]:
        """The reminders that move with an event."""
        return self._reminders("follows != ''", now)

    def is_quiet(self, now: datetime) -> bool:
        """Whether there is surely nothing to ring, unmute or clear away. One query, since it is asked all day."""
        query = f"""SELECT 1 FROM timers WHERE due_at <= :now UNION ALL SELECT 1 FROM reminders WHERE {_MAY_BE_DUE}
            UNION ALL SELECT 1 FROM rung WHERE {_STALE} UNION ALL SELECT 1 FROM timed_mute WHERE ends_at <= :now"""
        with self._database.read() as connection:
            return not connection.execute(
                query, {"now": now.timestamp(), "utc_offset": _offset_seconds(now)}
            ).fetchall()

    def due(self, now: datetime) -> list[Due]:
        """What should ring now, oldest first. Nothing is written."""
        due = [
            Due(each, datetime.fromtimestamp(now.timestamp() + each.remaining_seconds, now.tzinfo))
            for each in self._timers("due_at <= :now", now)
        ]
        due += [Due(each, each.at) for each in self._reminders(_MAY_BE_DUE, now)]
        return sorted((each for each in due if each.at.timestamp() <= now.timestamp()), key=lambda each: each.at)

    def claim_due(self, now: datetime) -> list[Due]:
        """What should ring now. Each goes to exactly one caller, whichever process that is in."""
        when = {"now": now.timestamp()}
        with self._database.read() as connection:
            if not (self.due(now) or connection.execute(f"SELECT 1 FROM rung WHERE {_STALE}", when).fetchall()):
                return []
        with self._database.write() as connection:
            connection.execute(f"DELETE FROM rung WHERE {_STALE}", when)
            # Read again under the write lock, since another process may have been first.
            for due in (claimed := self.due(now)):
                rung, entry = due.as_rung(now.timestamp()), due.entry
                connection.table("rung").insert({"text": rung.text, "seconds": rung.seconds, "rang_at": rung.at})
                if isinstance(entry, Reminder) and (following := entry.after(now)):
                    connection.table("reminders").update(entry.id, following.row())
                    _advance_history(connection, following, now)
                else:
                    _retire(connection, "timers" if isinstance(entry, Timer) else "reminders", entry.id)
        return claimed

    def rung(self, now: datetime) -> list[Rung]:
        """What rang within the hour, oldest first."""
        query = f"SELECT text, seconds, rang_at, id, snoozed FROM rung WHERE NOT {_STALE}"
        hour_ago = now.timestamp() - 3600
        with self._database.read() as connection:
            # In this order, a claim between the two reads hides nothing.
            unclaimed = self.due(now)
            rung = [Rung(*row) for row in connection.execute(query, {"now": now.timestamp()})]
        for due in unclaimed:
            turn = due.entry if isinstance(due.entry, Reminder) else None
            at, since = due.at.timestamp(), datetime.fromtimestamp(hour_ago, now.tzinfo)
            while turn and (turn := turn.after(since)) and turn.at.timestamp() <= now.timestamp():
                at, since = turn.at.timestamp(), turn.at
            rung += [due.as_rung(at)] if at > hour_ago else []
        return sorted(rung, key=lambda each: each.at)

    def dismiss(self, now: datetime) -> None:
        """Tells every instance to stop ringing. The note is the date of an empty file, which a full disk can take."""
        with suppress(OSError):  # Ringing ends by itself within the minute.
            self._dismissal.touch(mode=0o600)
            os.utime(self._dismissal, (now.timestamp(), math.ceil(now.timestamp() * 1000) / 1000))

    def dismissed_at(self) -> float:
        try:
            return self._dismissal.stat().st_mtime
        except OSError:
            return 0

    def end_mute_at(self, ends_at: float | None) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM timed_mute")
            if ends_at:
                connection.table("timed_mute").insert({"ends_at": ends_at})

    def mute_ended_at(self, now: datetime) -> float | None:
        """When a timed mute ran out, if one has."""
        with self._database.read() as connection:
            rows = connection.execute("SELECT ends_at FROM timed_mute WHERE ends_at <= ?", [now.timestamp()]).fetchall()
        return float(rows[0][0]) if rows else None

    def claim_unmute(self, now: datetime) -> bool:
        """Whether a timed mute has run out. Only one caller is told."""
        if self.mute_ended_at(now) is None:
            return False
        with self._database.write() as connection:
            return bool(connection.execute("DELETE FROM timed_mute WHERE ends_at <= ?", [now.timestamp()]).rowcount)

    def _timers(self, condition: str, now: datetime) -> list[Timer]:
        with self._database.read() as connection:
            rows = connection.query(f"SELECT * FROM timers WHERE {condition} ORDER BY id", {"now": now.timestamp()})
            return [_timer(row, now) for row in rows]

    def _reminders(self, condition: str, now: datetime) -> list[Reminder]:
        when = {"now": now.timestamp(), "utc_offset": _offset_seconds(now)}
        with self._database.read() as connection:
            return [_reminder(row, now) for row in connection.query(f"SELECT * FROM reminders WHERE {condition}", when)]


def alarm_label(text: str) -> str | None:
    """An alarm's text is "alarm", or that and a label: "alarm: gym". None for any other text."""
    found = re.fullmatch(rf"(?i){pattern('names', 'alarm')}(?:[:：]\s*(.*))?", text)
    return found[1] or "" if found else None


def _timer(row: dict[str, Any], now: datetime) -> Timer:
    paused = row["due_at"] is None
    remaining_seconds = row["paused_seconds"] if paused else row["due_at"] - now.timestamp()
    return Timer(row["id"], row["name"], remaining_seconds, paused, row["seconds"], row["language"])


def _reminder(row: dict[str, Any], now: datetime) -> Reminder:
    at = datetime.fromtimestamp(row["due_at"], now.tzinfo)
    if row["utc_offset"] not in (None, _offset_seconds(at)):
        # The machine is in another zone now, so the same time on the clock is another moment.
        wall = datetime(1970, 1, 1, tzinfo=now.tzinfo) + timedelta(seconds=row["due_at"] + row["utc_offset"])
        at = datetime.fromtimestamp(wall.timestamp(), now.tzinfo)
    read = datetime.fromisoformat
    skipped = tuple((read(start), read(end)) for start, end in json.loads(row["skipped"]))
    return Reminder(
        row["id"], row["text"], at, row["repeat"], read(row["anchor"]), row["zone"], skipped,
        row["length_seconds"], bool(row["all_day"]), row["language"], row["about"],
        row["follows"], row["early_seconds"],
    )  # fmt: skip


def _offset_seconds(moment: datetime) -> int:
    return round((moment.utcoffset() or timedelta()).total_seconds())


def _advance_history(connection: Connection, series: Reminder, now: datetime) -> None:
    """Moves the states that an undo would bring back past this turn as well, or it would ring again as missed."""
    query = "SELECT id, before FROM journal WHERE table_name = 'reminders' AND row_id = ? AND before IS NOT NULL"
    for entry_id, text in connection.execute(query, [series.id]).fetchall():
        before = json.loads(text)
        turn = _reminder(series.row() | before, now).after(now)
        state = turn and json.dumps(before | turn.row(), ensure_ascii=False)
        connection.execute("UPDATE journal SET before = ? WHERE id = ?", [state, entry_id])


def _retire(connection: Connection, table: str, row_id: int) -> None:
    connection.table(table).delete(row_id)
    # An undo then finds no earlier state to bring back, and does not reach past it to some unrelated change.
    connection.execute("UPDATE journal SET before = NULL WHERE table_name = ? AND row_id = ?", [table, row_id])
