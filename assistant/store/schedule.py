"""Timers and reminders that wait in the database until some instance rings them."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from assistant import wording
from assistant.locales import Language
from assistant.store import recurrence
from assistant.store.database import Connection, Database

_ALARM = re.compile(r"(?:alarm|闹钟)(?:[:：]\s*(.*))?", re.IGNORECASE)
_MISSED_AFTER_SECONDS = 60
_STALE = "rang_at <= :now - 3600"
_ANY_DUE = f"""SELECT 1 FROM timers WHERE due_at <= :now UNION ALL SELECT 1 FROM reminders WHERE due_at <= :now
    UNION ALL SELECT 1 FROM rung WHERE {_STALE} LIMIT 1"""


@dataclass(frozen=True)
class Timer:
    """`name` is what the user called it, or else its length in words."""

    id: int
    name: str
    remaining_seconds: float
    paused: bool
    seconds: float
    named: bool


@dataclass(frozen=True)
class Reminder:
    id: int
    text: str
    at: datetime
    repeat: str
    anchor: datetime

    @property
    def is_alarm(self) -> bool:
        """An alarm's text is "alarm", or that and a label: "alarm: gym"."""
        return bool(_ALARM.fullmatch(self.text))

    @property
    def alarm_label(self) -> str:
        return _ALARM.sub(r"\1", self.text)

    def after(self, now: datetime) -> "Reminder | None":
        """The reminder as it next rings, if it does."""
        if self.at.timestamp() > now.timestamp():
            return self
        occurrence = recurrence.next_occurrence(self.repeat, self.anchor, now) if self.repeat else None
        if occurrence is None:
            return None
        return replace(self, at=datetime.fromtimestamp(recurrence.instant(occurrence, now), now.tzinfo))


@dataclass(frozen=True)
class Rung:
    """A timer's name and length, or a reminder's text and no length."""

    id: int
    text: str
    seconds: float | None


class Schedule:
    """Each `now` carries the local time zone."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def timers(self, now: datetime) -> list[Timer]:
        """Those that are running or paused, oldest first."""
        with self._database.read() as connection:
            rows = connection.query(
                "SELECT * FROM timers WHERE due_at IS NULL OR due_at > ? ORDER BY id", [now.timestamp()]
            )
            return [_timer(row, now) for row in rows]

    def reminders(self, now: datetime) -> list[Reminder]:
        """Those still to ring, soonest first."""
        with self._database.read() as connection:
            reminders = [_reminder(row, now).after(now) for row in connection.query("SELECT * FROM reminders")]
        return sorted(filter(None, reminders), key=lambda reminder: reminder.at.timestamp())

    def rung(self, now: datetime) -> list[Rung]:
        """What rang last, if that was within the hour."""
        with self._database.read() as connection:
            rows = connection.query(f"SELECT id, text, seconds FROM rung WHERE NOT {_STALE}", {"now": now.timestamp()})
            return [Rung(**row) for row in rows]

    def end_mute_at(self, ends_at: float | None) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM timed_mute")
            if ends_at:
                connection.table("timed_mute").insert({"ends_at": ends_at})

    def claim_unmute(self, now: datetime) -> bool:
        """Whether a timed mute has run out. Only one caller is told."""
        over = "FROM timed_mute WHERE ends_at <= ?"
        with self._database.read() as connection:
            if not connection.execute(f"SELECT 1 {over}", [now.timestamp()]).fetchall():
                return False
        with self._database.write() as connection:
            return bool(connection.execute(f"DELETE {over}", [now.timestamp()]).rowcount)

    def claim_due(self, now: datetime) -> list[str]:
        """The alerts that are due. Each goes to exactly one caller, whichever process that is in."""
        when = {"now": now.timestamp()}
        with self._database.read() as connection:
            if not connection.execute(_ANY_DUE, when).fetchall():
                return []
        alerts = []
        with self._database.write() as connection:
            if not connection.execute(_ANY_DUE, when).fetchall():
                return []  # Another process was first, and what it rang can still be snoozed.
            connection.execute("DELETE FROM rung")
            ring = "INSERT INTO rung (text, seconds, rang_at) VALUES (?, ?, ?)"
            for row in list(connection.query("SELECT * FROM timers WHERE due_at <= :now", when)):
                alerts.append((row["due_at"], _timer_alert(row, now)))
                connection.execute(ring, [row["name"], row["seconds"], now.timestamp()])
                _retire(connection, "timers", row["id"])
            for row in list(connection.query("SELECT * FROM reminders WHERE due_at <= :now", when)):
                alerts.append((row["due_at"], _reminder_alert(row, now)))
                connection.execute(ring, [row["text"], None, now.timestamp()])
                if following := _reminder(row, now).after(now):
                    connection.table("reminders").update(row["id"], {"due_at": following.at.timestamp()})
                else:
                    _retire(connection, "reminders", row["id"])
        return [text for _, text in sorted(alerts)]


def timer_title(name: str, seconds: float, language: Language) -> str:
    """Such as "pasta timer", or "5 minute timer" if it has no name."""
    name = name or " ".join(word.removesuffix("s") for word in wording.duration(seconds, language).split())
    return f"{name}计时器" if language == "zh" else f"{name} timer"


def _timer(row: dict[str, Any], now: datetime) -> Timer:
    paused = row["due_at"] is None
    remaining_seconds = row["paused_seconds"] if paused else row["due_at"] - now.timestamp()
    name = row["name"] or wording.duration(row["seconds"], row["language"])
    return Timer(row["id"], name, remaining_seconds, paused, row["seconds"], bool(row["name"]))


def _reminder(row: dict[str, Any], now: datetime) -> Reminder:
    at, anchor = datetime.fromtimestamp(row["due_at"], now.tzinfo), datetime.fromisoformat(row["anchor"])
    return Reminder(row["id"], row["text"], at, row["repeat"], anchor)


def _retire(connection: Connection, table: str, row_id: int) -> None:
    connection.table(table).delete(row_id)
    # An undo then finds no earlier state to bring back, and does not reach past it to some unrelated change.
    connection.execute("UPDATE journal SET before = NULL WHERE table_name = ? AND row_id = ?", [table, row_id])


def _timer_alert(row: dict[str, Any], now: datetime) -> str:
    title = timer_title(row["name"], row["seconds"], row["language"])
    missed = _missed_at(row, now)
    if row["language"] == "zh":
        return f"错过了{title}（{missed}）。" if missed else f"{title}时间到了。"
    return f"Missed: the {title} ended at {missed}." if missed else f"The {title} is done."


def _reminder_alert(row: dict[str, Any], now: datetime) -> str:
    reminder, missed, chinese = _reminder(row, now), _missed_at(row, now), row["language"] == "zh"
    kind, text = ("提醒" if chinese else "reminder"), reminder.text
    if reminder.is_alarm:
        kind, text = ("闹钟" if chinese else "alarm"), reminder.alarm_label or f"{reminder.at:%H:%M}"
    if chinese:
        return f"错过了{missed}的{kind}：{text}" if missed else f"{kind}：{text}"
    return f"Missed {kind} from {missed}: {text}" if missed else f"{kind.capitalize()}: {text}"


def _missed_at(row: dict[str, Any], now: datetime) -> str:
    """When it should have rung, or nothing if that is about now."""
    if now.timestamp() - row["due_at"] < _MISSED_AFTER_SECONDS:
        return ""
    return wording.moment(datetime.fromtimestamp(row["due_at"], now.tzinfo), now, row["language"])
