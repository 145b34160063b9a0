"""Reminders and alarms."""

import re
from dataclasses import replace
from datetime import datetime

from assistant import wording
from assistant.errors import AssistantError
from assistant.store import recurrence
from assistant.store.journal import Change, undoable
from assistant.store.schedule import Reminder, Schedule
from assistant.tools.builtin.arguments import listed, local_day, local_time, tidy
from assistant.tools.builtin.reminder_names import find, has_time, on_day, times_of_day, title_of
from assistant.tools.builtin.timers import insert_timer, require_sensible, with_ring_warning
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

_MAX_LISTED = 30
# "In five seconds" may have passed while the instruction was being understood.
_GRACE_SECONDS = 10
_MAX_SKIPPED_AHEAD = 32
_SHIFT = re.compile(r"[-+][0-9]{1,9}")


@tool(effect="undoable")
def reminder_add(context: Context, text: str, at: str, repeat: str = "") -> Result:
    """Set a reminder, or an alarm (text "alarm"). `at` is ISO local time; `repeat` an RRULE such as FREQ=DAILY."""
    text, repeat, anchor = tidy(context, text), tidy(context, repeat), local_time(context, at)
    if not text or not has_time(at):
        raise AssistantError(
            context.say("A reminder needs a text and a time of day. Give both.", "提醒需要内容和具体时间，请都说出来。")
        )
    reminder = _planned(context, text, anchor, repeat)
    title = title_of(context, reminder)
    said = context.say(f"{wording.capitalised(title)}.", f"已设置{title}。")
    with undoable(context.database, said) as change:
        _insert(context, change, reminder)
    return Result(with_ring_warning(context, said))


@tool(effect="undoable")
def reminder_cancel(context: Context, text: str = "", at: str = "", all: bool = False, once: bool = False) -> Result:
    """Cancel a reminder or alarm, picked by its text or its ISO date or time; or all that match.

    With `once`, one that repeats is only skipped that time.
    """
    with context.database.write():
        found = find(context, text, at, every=all)
        titles = listed(context, [context.say("the ", "") + title_of(context, reminder) for reminder in found])
        said = context.say(f"Canceled {titles}.", f"已取消{titles}。")
        if once and any(reminder.repeat for reminder in found):
            said = context.say(f"Skipping {titles}, just that once.", f"已跳过{titles}，仅此一次。")
        with undoable(context.database, said) as change:
            for reminder in found:
                _remove(context, change, reminder, once=once)
    return Result(said)


@tool(effect="undoable")
def reminder_move(context: Context, to: str, text: str = "", at: str = "", once: bool = False) -> Result:
    """Move a reminder or alarm, picked by `text` or `at`, `to` an ISO date, time or both, or by seconds: "+600"."""
    with context.database.write():
        (old,) = find(context, text, at, every=False)
        # A new time of day holds for every repeat. A new day, or a delay, is for this one.
        once = once or not times_of_day(to)
        moved, repeat = _moved(context, old.at, to), "" if once else old.repeat
        new = _planned(context, old.text, datetime.combine(old.anchor, moved.time()) if repeat else moved, repeat)
        if repeat:  # Days that have rung or are skipped stay so.
            new = next(iter(on_day(context, [new], f"{_next_ring(context, old).at:%Y-%m-%d}")), new)
        title, before = title_of(context, new), wording.moment(old.at, context.now(), context.language)
        said = context.say(f"Moved from {before}: {title}.", f"已从{before}改为{title}。")
        if old.repeat and once:
            said += context.say(" That is just this once.", "仅此一次。")
        with undoable(context.database, said) as change:
            _remove(context, change, old, once=once)
            _insert(context, change, new)
    return Result(with_ring_warning(context, said))


@tool(effect="undoable")
def reminder_snooze(context: Context, seconds: float = 600) -> Result:
    """Have the alarm, reminder or timer that has just rung ring again later."""
    require_sensible(context, seconds)
    later = datetime.fromtimestamp(context.now().timestamp() + seconds, context.now().tzinfo)
    length = wording.duration(seconds, context.language)
    said = context.say(f"Snoozed for {length}, until {later:%H:%M}.", f"{length}后（{later:%H:%M}）再提醒你。")
    with undoable(context.database, said) as change:
        if not (rung := Schedule(context.database).rung(context.now())):
            raise NothingFound(context.say("Nothing has just rung, so there is nothing to snooze.", "刚才没有响铃。"))
        for each in rung:
            change.delete("rung", each.id)
            if each.seconds:
                insert_timer(context, change, each.text, seconds)
            else:
                _insert(context, change, Reminder(0, each.text, later, "", later.replace(tzinfo=None)))
    return Result(with_ring_warning(context, said))


@tool(effect="read")
def reminder_list(context: Context, day: str = "") -> Result:
    """The coming reminders and alarms, or those of one ISO date."""
    now = context.now()
    reminders = Schedule(context.database).reminders(now)
    when = ""
    if day:
        reminders = on_day(context, reminders, day)
        when = wording.on_day(local_day(context, day), now.date(), context.language)
    if not reminders:
        return Result(context.say(f"No reminders or alarms {when or 'are set'}.", f"{when}没有提醒或闹钟。"))
    lines = [wording.capitalised(title_of(context, reminder)) for reminder in reminders[:_MAX_LISTED]]
    if later := len(reminders) - len(lines):
        lines.append(context.say(f"And {later:,} later. Ask for one day.", f"之后还有{later}个，可以按日期查询。"))
    return Result("\n".join(lines))


def _planned(context: Context, text: str, anchor: datetime, repeat: str) -> Reminder:
    """The reminder as it will first ring. One that never would is refused."""
    now = context.now()
    first = recurrence.next_occurrence(repeat, anchor, now) if repeat else anchor
    if first is None:
        raise AssistantError(
            context.say("That rule never falls due. Give another.", "按这个规则永远不会提醒，请换一个。")
        )
    due = datetime.fromtimestamp(recurrence.instant(first, now), now.tzinfo)
    if due.timestamp() < now.timestamp() - _GRACE_SECONDS:
        when = wording.moment(due, now, context.language)
        raise AssistantError(
            context.say(f"{when} has passed. Name a later time.", f"{when}已经过去了，请说一个将来的时间。")
        )
    return Reminder(0, text, due, repeat, anchor)


def _moved(context: Context, old: datetime, to: str) -> datetime:
    """On the wall clock. What `to` leaves out stays as it was; of two times, the nearer is meant."""
    if _SHIFT.fullmatch(to):
        return datetime.fromtimestamp(old.timestamp() + int(to), old.tzinfo).replace(tzinfo=None)
    old = old.replace(tzinfo=None)
    if not (times := times_of_day(to)):
        return local_time(context, to) if has_time(to) else datetime.combine(local_day(context, to), old.time())
    halves = [datetime.combine(old, each) for each in times]
    return min(halves, key=lambda each: (each < context.now().replace(tzinfo=None), abs(each - old)))


def _next_ring(context: Context, reminder: Reminder) -> Reminder:
    """A series that was picked by a day stands for its time on that day, which need not be its next."""
    return next(each for each in Schedule(context.database).reminders(context.now()) if each.id == reminder.id)


def _insert(context: Context, change: Change, reminder: Reminder) -> None:
    row = {"text": reminder.text, "due_at": reminder.at.timestamp(), "repeat": reminder.repeat}
    # Saying it twice is no wish to hear it twice.
    if not change.connection.table("reminders").count_where(
        "due_at = :due_at AND text = :text AND repeat = :repeat", row
    ):
        change.insert("reminders", row | {"anchor": reminder.anchor.isoformat(), "language": context.language})


def _remove(context: Context, change: Change, reminder: Reminder, *, once: bool) -> None:
    """To skip one time, the series resumes after it, and the times before it become reminders of their own."""
    if once and reminder.repeat:
        earlier = _next_ring(context, reminder)
        for _ in range(_MAX_SKIPPED_AHEAD):
            if earlier.at >= reminder.at:
                break
            _insert(context, change, replace(earlier, repeat=""))
            earlier = earlier.after(earlier.at) or reminder
        else:
            raise AssistantError(context.say("That is too far ahead. Ask nearer the time.", "太靠后了，请到时再说。"))
    if once and (following := reminder.after(reminder.at)):
        change.update("reminders", reminder.id, {"due_at": following.at.timestamp()})
    else:
        change.delete("reminders", reminder.id)
