"""The calendars that the user added, and the last copy of their events."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

from assistant.store.database import Database
from assistant.store.erasing import erasing

_COLUMNS = "starts_at, ends_at, floating, all_day, busy, title, location, link, identity"
# A day either side allows for floating times. Few events are longer than a day, so those have an index of their own.
_OVERLAPPING = f"""
    SELECT {_COLUMNS} FROM calendar_events WHERE starts_at >= :start - 172800 AND starts_at < :end + 86400
    UNION ALL SELECT {_COLUMNS} FROM calendar_events INDEXED BY long_calendar_events
    WHERE ends_at - starts_at > 86400 AND ends_at > :start - 86400 AND starts_at < :start - 172800"""


@dataclass(frozen=True)
class Calendar:
    """A row of the table `calendars`, where its fields are explained. `source` may be a secret.

    `events` counts every turn of one that repeats.
    """

    id: int
    source: str
    name: str
    version: str
    read_at: float
    checked_at: float
    problem: str
    events: int
    skipped: list[str]


@dataclass(frozen=True)
class CalendarEvent:
    start: datetime
    end: datetime
    all_day: bool
    busy: bool
    title: str
    location: str
    link: str
    identity: str


class Calendars:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Calendar]:
        with self._database.read() as connection:
            rows = connection.query("SELECT * FROM calendars ORDER BY id")
            return [Calendar(**row | {"skipped": json.loads(row["skipped"])}) for row in rows]

    def count_series(self, calendar_id: int) -> int:
        """The events of the copy, with one that repeats counted once."""
        # An identity names the series in 12 characters, and then the day if it repeats.
        series = "iif(length(identity) > 12, substr(identity, 1, 12), rowid)"
        with self._database.read() as connection:
            query = f"SELECT count(DISTINCT {series}) FROM calendar_events WHERE calendar_id = ?"
            return int(connection.execute(query, [calendar_id]).fetchone()[0])

    def add(self, source: str, name: str, default_name: str) -> int:
        """One that is there already keeps its name unless another is given."""
        with self._database.write() as connection:
            connection.execute("INSERT OR IGNORE INTO calendars (source, name) VALUES (?, ?)", [source, default_name])
            connection.execute("UPDATE calendars SET name = ?1 WHERE source = ?2 AND ?1 != ''", [name, source])
            return int(connection.execute("SELECT id FROM calendars WHERE source = ?", [source]).fetchone()[0])

    def save(self, calendar_id: int, events: Sequence[Sequence[object]], skipped: Sequence[str]) -> None:
        """Replaces the copy, unless the calendar was removed meanwhile. An event is `_COLUMNS` and a digest."""
        with self._database.write(durable=False) as connection:
            update = "UPDATE calendars SET events = ?, skipped = ? WHERE id = ?"
            if connection.execute(update, [len(events), json.dumps(skipped), calendar_id]).rowcount:
                connection.execute("DELETE FROM calendar_events WHERE calendar_id = ?", [calendar_id])
                insert = f"INSERT INTO calendar_events (calendar_id, {_COLUMNS}, digest) VALUES (?{', ?' * 10})"
                connection.conn.executemany(insert, ((calendar_id, *event) for event in events))

    def rows_by_digest(self, calendar_id: int) -> dict[str, list[Sequence[object]]]:
        """The copy, in the form that `save` takes."""
        found = defaultdict(list)
        with self._database.read() as connection:
            query = f"SELECT {_COLUMNS}, digest FROM calendar_events WHERE calendar_id = ?"
            for row in connection.execute(query, [calendar_id]):
                found[row[-1]].append(row)
        return dict(found)

    def mark_checked(self, calendar_id: int, at: float, version: str, problem: str) -> None:
        values = "checked_at = ?1, version = ?2, problem = ?3, read_at = iif(?3 = '', ?1, read_at)"
        with self._database.write(durable=False) as connection:
            connection.execute(f"UPDATE calendars SET {values} WHERE id = ?4", [at, version, problem, calendar_id])

    def remove(self, calendar_id: int) -> None:
        with erasing(self._database) as connection:
            connection.execute("DELETE FROM calendars WHERE id = ?", [calendar_id])

    def titles_between(self, start: datetime, end: datetime) -> list[str]:
        """Those of the events that overlap the span, and of some just beside it."""
        with self._database.read() as connection:
            span = {"start": start.timestamp(), "end": end.timestamp()}
            return [title for (title,) in connection.execute(f"SELECT DISTINCT title FROM ({_OVERLAPPING})", span)]

    def events_between(
        self, start: datetime, end: datetime, titles: Sequence[str] | None = None
    ) -> list[CalendarEvent]:
        """Those that overlap the span, in its zone. One that is in two calendars is given once."""
        wanted = "" if titles is None else "WHERE title IN (SELECT value FROM json_each(:titles))"
        values = {"start": start.timestamp(), "end": end.timestamp(), "titles": json.dumps(titles)}
        with self._database.read() as connection:
            rows = connection.execute(f"SELECT * FROM ({_OVERLAPPING}) {wanted}", values).fetchall()
        events = (_event(row, start.tzinfo) for row in {row[:-1]: row for row in rows}.values())
        return [each for each in events if each.start < end and (each.end > start or each.start >= start)]

    def events_with(self, identity: str, zone: tzinfo | None) -> list[CalendarEvent]:
        """Several, if the event repeats within a day or is in two calendars."""
        with self._database.read() as connection:
            rows = connection.execute(f"SELECT {_COLUMNS} FROM calendar_events WHERE identity = ?", [identity])
            return [_event(row, zone) for row in rows]


def _event(row: Sequence[Any], zone: tzinfo | None) -> CalendarEvent:
    starts_at, ends_at, floating, all_day, busy, *texts = row
    start, end = (
        datetime.fromtimestamp(each, UTC if floating else zone).replace(tzinfo=zone) for each in (starts_at, ends_at)
    )
    return CalendarEvent(start, end, bool(all_day), bool(busy), *texts)
