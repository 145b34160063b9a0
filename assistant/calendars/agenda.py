"""The agenda: calendars' events, the user's own events, reminders and alarms, in the order of time. It only reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from assistant.store.calendars import CalendarEvent, Calendars
from assistant.store.database import Database
from assistant.store.schedule import EntryKind, Reminder, Schedule

# How far the copy of a calendar reaches, before and after this year.
YEARS = 10


@dataclass(frozen=True)
class AgendaItem:
    """Times are local. A reminder ends as it starts, and a plain alarm has no title.

    What is `outside` comes from a calendar, so its text was written by others.
    """

    kind: EntryKind
    title: str
    start: datetime
    end: datetime
    all_day: bool = False
    busy: bool = False
    location: str = ""
    link: str = ""
    outside: bool = False
    # Names an event's turn, also after it has moved.
    identity: str = ""


def agenda_between(
    database: Database, start: datetime, end: datetime, now: datetime, titles: Sequence[str] | None = None
) -> list[AgendaItem]:
    """What overlaps the span. Reminders and alarms that have rung are left out, and a series is given once a day.

    `titles` narrows the calendars' events, of which there may be many.
    """
    schedule = Schedule(database)
    items = list(map(calendar_item, Calendars(database).events_between(start, end, titles)))
    for first in (*schedule.events(now, start), *schedule.reminders(now)):
        items += map(own_item, _daily_turns(first, start, end))
    return sorted(items, key=lambda item: (item.start.timestamp(), not item.all_day, item.end.timestamp()))


def agenda_today(database: Database, now: datetime) -> list[AgendaItem]:
    """What is on now, or is still to come today."""
    return agenda_between(database, now, datetime.combine(now + timedelta(days=1), time(), now.tzinfo), now)


def calendar_item(event: CalendarEvent) -> AgendaItem:
    return AgendaItem("event", **vars(event), outside=True)


def own_item(turn: Reminder) -> AgendaItem:
    is_event = turn.kind == "event"
    identity = turn.identity if is_event else ""
    return AgendaItem(
        turn.kind, turn.label, turn.at, turn.ends, turn.all_day, is_event and not turn.all_day, identity=identity
    )


def _daily_turns(first: Reminder, start: datetime, end: datetime) -> Iterator[Reminder]:
    turn = first.after(start - (first.ends - first.at or timedelta.resolution))
    while turn and turn.at < end:
        yield turn
        turn = turn.after(turn.at if turn.kind == "event" else datetime.combine(turn.at, time.max, turn.at.tzinfo))
