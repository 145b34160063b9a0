"""Putting timers, reminders and events on the schedule, for the tools that do so."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from assistant import wording
from assistant.errors import AssistantError
from assistant.locales import Message
from assistant.store import recurrence
from assistant.store.journal import Change
from assistant.store.schedule import Reminder
from assistant.tools.builtin.arguments import iso_time, next_time, tidy, times_of_day
from assistant.tools.builtin.places import zone_of
from assistant.tools.context import Context
from assistant.tools.definition import Result

MAX_TIMER_DAYS = 366

# "In five seconds" may have passed while the instruction was being understood.
_GRACE_SECONDS = 10


def will_ring(context: Context, said: Message, data: Any = None) -> Result:
    """The reply, with a warning if nothing is running that would ring."""
    warning = "" if context.will_ring() else context.reply("alerts.will_not_ring")
    return Result(wording.sentences([context.tell(said), warning], context.language), data)


def moment_data(entry: Reminder) -> dict[str, str]:
    """The `data` of a result about one reminder or event. The next turn's "that day" and "before it" rest on it."""
    at = entry.at.date() if entry.all_day else entry.at.replace(tzinfo=None)
    return {"at": at.isoformat()} | ({"event": entry.text} if entry.kind == "event" else {})


def require_sensible(context: Context, seconds: float) -> None:
    if not 1 <= seconds <= MAX_TIMER_DAYS * 86_400:
        raise AssistantError(context.reply("timers.out_of_range", days=MAX_TIMER_DAYS))


def insert_timer(context: Context, change: Change, name: str, seconds: float) -> None:
    row = {"name": name, "seconds": seconds, "language": context.language}
    change.insert("timers", row | countdown(seconds, context.now(), paused=False))


def countdown(left_seconds: float, now: datetime, *, paused: bool) -> dict[str, Any]:
    if paused:
        return {"due_at": None, "paused_seconds": left_seconds}
    return {"due_at": now.timestamp() + left_seconds, "paused_seconds": None}


def drafted(context: Context, text: str, at: str, repeat: str, place: str) -> Reminder:
    """A reminder as it was asked for, on the clock of the place or offset that came with its time."""
    now, repeat = context.now(), tidy(context, repeat)
    there = zone_of(context, place)
    if times := times_of_day(at):
        given = next_time(times, now.astimezone(there or now.tzinfo))
    else:
        given = iso_time(context, at)
        if given.tzinfo and not there:
            # An offset knows no daylight saving, but a zone that it agrees with does.
            there = now.tzinfo if given.astimezone(now.tzinfo).utcoffset() == given.utcoffset() else given.tzinfo
        given = given.astimezone(there) if given.tzinfo else given.replace(tzinfo=there or now.tzinfo)
    # "Every two hours" counts real time, wherever the machine goes.
    zone = recurrence.zone_name(given) if there or (repeat and recurrence.is_interval(repeat)) else ""
    at_here = given.astimezone(now.tzinfo)
    return Reminder(0, text, at_here, repeat, given.replace(tzinfo=None), zone, language=context.language)


def planned(context: Context, draft: Reminder) -> Reminder:
    """The reminder as it will first ring. One that never would is refused; an event may have begun."""
    now = context.now()
    there = draft.on_its_clock(now)
    first = replace(draft, at=datetime.fromtimestamp(recurrence.instant(draft.anchor, there), now.tzinfo))
    if draft.repeat:
        since = now - timedelta(seconds=draft.length_seconds or 0)
        if not (turn := replace(first, at=since).after(since)):
            raise AssistantError(context.reply("reminders.never_due"))
        return turn
    if draft.at.fold:
        first = draft
    if first.ends.timestamp() < now.timestamp() - _GRACE_SECONDS:
        raise AssistantError(context.reply("reminders.passed", when=wording.moment(first.at, now, context.language)))
    return first


def insert_reminder(change: Change, reminder: Reminder) -> int:
    """Returns its id. Saying it twice is no wish to hear it twice, so that may be the id of an earlier one."""
    same = "due_at = :due_at AND text = :text AND repeat = :repeat AND length_seconds IS :length_seconds"
    earlier = change.connection.execute(f"SELECT id FROM reminders WHERE {same}", reminder.row()).fetchall()
    return int(earlier[0][0]) if earlier else change.insert("reminders", reminder.row())
