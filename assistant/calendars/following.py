"""Reminders that were set before an event move with it. One whose event is gone stays where it is."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from assistant.calendars.agenda import AgendaItem, calendar_item, own_item
from assistant.store.calendars import Calendars
from assistant.store.database import Database
from assistant.store.journal import Change
from assistant.store.schedule import Reminder, Schedule

# A reminder for something that takes a whole day counts back from this time.
_MORNING = time(9)


def start_of(item: AgendaItem) -> datetime:
    """On the local clock, without a zone."""
    return datetime.combine(item.start, _MORNING if item.all_day else item.start.time())


def follow_calendars(database: Database, now: datetime) -> None:
    if _moved_with_calendars(database, now):
        with database.write() as connection:
            # Read again under the write lock, since one may have rung or been changed meanwhile.
            for reminder in _moved_with_calendars(database, now):
                connection.table("reminders").update(reminder.id, reminder.row())


def follow_own_event(database: Database, change: Change, old: Reminder, new: Reminder, now: datetime) -> None:
    """Part of the change that moves the turn `old`, or its whole series if `new` still repeats."""
    for reminder in Schedule(database).followers(now):
        turn = _turn_named(new, reminder.follows) if new.repeat else new if reminder.follows == old.identity else None
        if turn:
            change.update("reminders", reminder.id, _before(reminder, own_item(turn), now).row())


def _turn_named(series: Reminder, identity: str) -> Reminder | None:
    """The identities of a series' turns sort by their days."""
    turn: Reminder | None = series if identity.startswith(f"own {series.id} ") else None
    while turn and turn.identity < identity:
        turn = turn.after(turn.at)
    return turn if turn and turn.identity == identity else None


def _moved_with_calendars(database: Database, now: datetime) -> list[Reminder]:
    moved = []
    for reminder in Schedule(database).followers(now):
        events = Calendars(database).events_with(reminder.follows, now.tzinfo)
        options = [_before(reminder, calendar_item(each), now) for each in events]
        nearest = min(options, key=lambda each: abs(each.at - reminder.at), default=reminder)
        # One that is due rings first, unless its event has been put off.
        if nearest.at != reminder.at and max(nearest.at, reminder.at) > now:
            moved.append(nearest)
    return moved


def _before(reminder: Reminder, event: AgendaItem, now: datetime) -> Reminder:
    """If that moment has passed, it rings at once."""
    wall = start_of(event) - timedelta(seconds=reminder.early_seconds)
    return replace(reminder, at=max(wall.replace(tzinfo=now.tzinfo), now), anchor=wall, follows=event.identity)
