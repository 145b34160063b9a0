"""Reminders and alarms. Canceling, moving and renaming also reach the user's own events, and a timer by its name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Literal

from assistant import wording
from assistant.calendars.following import follow_own_event, start_of
from assistant.errors import AssistantError
from assistant.locales import Message
from assistant.store.journal import Change
from assistant.store.recurrence import WEEKDAYS
from assistant.store.schedule import Reminder, Schedule, Timer
from assistant.text import printable
from assistant.tools.builtin import agenda_items, ringing
from assistant.tools.builtin.arguments import (
    Ambiguous,
    Choice,
    has_time,
    local_day,
    local_days,
    local_time,
    new_name,
    tidy,
    times_of_day,
)
from assistant.tools.builtin.reminder_names import Entry, kind_named, matching, only, reference, span_of, table_of
from assistant.tools.builtin.reminder_titles import title_of, titles_of
from assistant.tools.builtin.scheduling import drafted, insert_reminder, moment_data, planned, will_ring
from assistant.tools.builtin.timers import timer_change, timer_rename
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

_MAX_LISTED = 30
_MAX_EARLY_DAYS = _MAX_EVENT_DAYS = 366
_SHIFT = re.compile(r"[-+][0-9]{1,9}")


@tool(effect="undoable")
def reminder_add(
    context: Context, text: str, at: str, repeat: str = "", zone: str = "", early_seconds: float = 0
) -> Result:
    """Set a reminder, or an alarm (text "alarm"). `at` is ISO local time; `repeat` an RRULE such as FREQ=DAILY.

    `zone` is a city or time zone whose clock `at` is on. With `at` "event:TITLE" it rings `early_seconds` before that.
    """
    text, item = tidy(context, text), None
    if not 0 <= early_seconds <= _MAX_EARLY_DAYS * 86_400:
        raise AssistantError(context.reply("reminders.too_early", days=_MAX_EARLY_DAYS))
    if at.startswith("event:"):
        item = agenda_items.next_named(context, name := tidy(context, at.removeprefix("event:")))
        at, zone = start_of(item).isoformat(), ""
        text = item.title if text == name and not item.outside else text
    draft = drafted(context, text, at, repeat, zone)
    if not draft.text or not (has_time(at) or times_of_day(at)):
        raise AssistantError(context.reply("reminders.incomplete"))
    if item and not draft.repeat:
        draft = replace(draft, follows=item.identity, early_seconds=early_seconds)
    about = printable(item.title) if item and item.outside else ""
    reminder = planned(context, replace(draft, anchor=draft.anchor - timedelta(seconds=early_seconds), about=about))
    title = title_of(context, reminder)
    said = Message("reminders.added", title=title, capitalised_title=wording.capitalised(title))
    with context.undoable(said) as change:
        insert_reminder(change, reminder)
    result = will_ring(context, said, moment_data(reminder))
    if not item:
        return result
    event = context.reply("agenda.reminder_for", item=agenda_items.named(context, item))
    return Result(wording.sentences([result.text, event], context.language), outside_text=bool(about))


@tool(effect="undoable")
def reminder_cancel(
    context: Context,
    text: str = "",
    at: str = "",
    all: bool = False,
    once: bool = False,
    until: str = "",
    series: Literal["", "keep", "delete"] = "",
) -> Result:
    """Cancel a reminder, alarm or event, picked by its text or its ISO date or time; or all that match.

    With `once`, one that repeats is only skipped that time; with `until` (ISO date), from `at` to that day.
    One that has just rung is silenced and kept, unless the user was asked and `series` is "delete".
    """
    found = matching(context, text, at, until)
    if all and not (text or at or until):
        found = [each for each in found if each.kind != "event"]
    if series != "delete" and not (found and (until or (once and at))):
        spared = _sparing_what_rang(context, text, found, every=all, is_picked=bool(at), keep=series == "keep")
        if isinstance(spared, Result):
            return spared
        found = spared
    if not (all and found):
        found = [only(context, _without_followers(found), **({"series": series} if series else {}))]
        found += [] if once or until else _followers(context, found[0])
    said = Message("reminders.canceled", titles=titles_of(context, found))
    repeating = [each for each in found if isinstance(each, Reminder) and each.repeat] if once or until else []
    if repeating and until:
        when = wording.on_days(*local_days(context, at, until), context.now().date(), context.language)
        said = Message("reminders.skipped_days", titles=titles_of(context, found), when=when)
    elif repeating:
        said = Message("reminders.skipped", titles=titles_of(context, found))
    is_whole_days = until or re.fullmatch(r"\d{4}-\d\d-\d\d", at)
    with context.undoable(said) as change:
        for entry in found:
            if isinstance(entry, Reminder) and entry in repeating:
                _skip(context, change, entry, span_of(context, at, until) if is_whole_days else None)
            else:
                change.delete(table_of(entry), entry.id)
    return Result(context.tell(said))


@tool(effect="undoable")
def reminder_move(
    context: Context,
    to: str,
    text: str = "",
    at: str = "",
    once: bool = False,
    length_seconds: float = 0,
    series: bool = False,
    same_week: bool = False,
    end: bool = False,
    repeat: str = "",
) -> Result:
    """Move a reminder, alarm or event, picked by `text` or `at`, `to` an ISO date, time or both, or by +SECONDS.

    An event can also get a new length; "+0" leaves its start. With `series`, a new day or a shift is for every repeat.
    With `same_week`, `to` means its weekday in the week of the old date. With `end`, only an event's end moves.
    `repeat` is an RRULE from then on.
    """
    with context.database.write():
        old = only(context, _without_followers(matching(context, text, at)))
        if isinstance(old, Timer):
            ends = context.now() + timedelta(seconds=old.remaining_seconds)
            seconds = _moved(context, ends, to).timestamp() - ends.timestamp()
            return timer_change(context, seconds, f"#{old.id}")  # type: ignore[no-any-return]
        if end and old.kind == "event":
            to, length_seconds = "+0", _moved(context, old.ends, to).timestamp() - old.at.timestamp() or -1
        # A new time of day holds for every repeat. A new day, or a delay, is for this one.
        is_time = (times_of_day(to) or to.startswith(":")) and "BYHOUR" not in old.repeat.upper()
        moved = _moved(context, old.at, to)
        moved = _in_week_of(context, old.at, moved) if same_week else moved
        # "Make it Wednesdays" keeps the rest of a rule that is there, such as every other week.
        rule = "" if old.repeat and series and to != "+0" else tidy(context, repeat)
        repeat = rule or (_repeat_for(old, moved) if series or is_time else "")
        once = bool(old.repeat) and not rule and (once or not repeat)
        if old.all_day and moved.time() != time():
            old = replace(old, all_day=False, length_seconds=3600)
        if length_seconds:
            if old.kind != "event" or not 0 < length_seconds <= _MAX_EVENT_DAYS * 86_400:
                raise AssistantError(context.reply("reminders.bad_length", days=_MAX_EVENT_DAYS))
            old = replace(old, all_day=False, length_seconds=length_seconds)
        wall = old.on_its_clock(moved).replace(tzinfo=None)
        if rule or (old.repeat and not once and moved.date() != old.at.date()):
            new = planned(context, replace(old, at=moved, anchor=wall, repeat=repeat, skipped=()))
        elif old.repeat and not once:
            new = _with_time_of_day(context, old, wall - old.on_its_clock(old.at).replace(tzinfo=None))
        else:
            new = planned(context, replace(old, at=moved, anchor=wall, repeat="", skipped=(), follows=""))
        now, language = context.now(), context.language
        before = wording.full_date(old.at, language) if old.all_day else wording.moment(old.at, now, language)
        said = Message(
            "reminders.moved_once" if once else "reminders.moved", before=before, title=title_of(context, new)
        )
        with context.undoable(said) as change:
            if once:
                _skip(context, change, old, None)
                new = replace(new, id=insert_reminder(change, new))
            else:
                change.update("reminders", old.id, new.row())
            if new.kind == "event":
                follow_own_event(context.database, change, old, new, now)
    data = moment_data(new)
    return Result(context.tell(said), data) if new.kind == "event" else will_ring(context, said, data)


@tool(effect="undoable")
def reminder_rename(context: Context, to: str, text: str = "", at: str = "", old: str = "") -> Result:
    """Change the words of a reminder, alarm or event, picked by `text` or `at`. With `old`, only those words."""
    to, old = new_name(context, to), tidy(context, old)
    with context.database.write():
        entry = only(context, matching(context, text or old, at))
        if old:
            label, count = re.subn(rf"(?i)(?<![a-z]){re.escape(old)}(?![a-z])", lambda _: to, entry.label, count=1)
            if not count:
                raise NothingFound(context.reply("reminders.no_such_words", words=old, title=title_of(context, entry)))
            to = tidy(context, label)
        if isinstance(entry, Timer):
            return timer_rename(context, to, f"#{entry.id}")  # type: ignore[no-any-return]
        if entry.kind == "alarm":
            to = context.reply("reminders.alarm") + context.reply("reminders.label", text=to)
        said = Message("reminders.renamed", title=title_of(context, replace(entry, text=to)))
        with context.undoable(said) as change:
            change.update("reminders", entry.id, {"text": to})
    return Result(context.tell(said))


@tool(effect="read")
def reminder_list(context: Context, day: str = "", until: str = "", text: str = "", countdown: bool = False) -> Result:
    """The coming reminders and alarms: all, those from one ISO date `until` another, or those with some words.

    With `countdown`, it also tells how long it is until the first.
    """
    found = [each for each in matching(context, text, day, until) if text or each.kind != "event"]
    if not found and (day or until):
        when = wording.on_days(*local_days(context, day, until), context.now().date(), context.language)
        return Result(context.reply("reminders.none_then", when=when))
    if not found and not matching(context, ""):
        return Result(context.reply("reminders.none_set"))
    if not found and ringing.names_no_one(text):
        return Result(context.reply("reminders.no_alarms" if kind_named(text)[0] == "alarm" else "reminders.none_such"))
    lines = [wording.capitalised(title_of(context, each)) for each in found[:_MAX_LISTED] or [only(context, [])]]
    if (later := len(found) - len(lines)) > 0:
        lines.append(context.reply("reminders.more_later", count=later))
    if countdown and isinstance(first := found[0], Reminder):
        minutes = max(1, round((first.at.timestamp() - context.now().timestamp()) / 60))
        left = wording.duration(minutes * 60, context.language)
        lines[0] = context.reply("reminders.countdown", title=lines[0], left=left)
    return Result(
        "\n".join(lines), moment_data(found[0]) if len(found) == 1 and isinstance(found[0], Reminder) else None
    )


def tick_off(context: Context, found: Sequence[Entry]) -> Result:
    """What a reminder was for has been done: its coming turn goes, and a series stays."""
    if len(found) > 1:
        raise Ambiguous(context, [Choice(titles_of(context, [each]), {"items": [reference(each)]}) for each in found])
    entry, now = found[0], context.now()
    repeats = isinstance(entry, Reminder) and entry.repeat
    if isinstance(entry, Reminder) and repeats and entry.at.date() != now.date():
        # It was today's turn that was done, and that has rung.
        when = wording.moment(entry.at, now, context.language)
        return Result(context.reply("alerts.rings_again", when=when), unchanged=True)
    with context.undoable(said := Message("reminders.ticked_off", title=title_of(context, entry))) as change:
        if isinstance(entry, Reminder) and repeats:
            _skip(context, change, entry, None)
        else:
            change.delete(table_of(entry), entry.id)
    return Result(context.tell(said))


def _sparing_what_rang(
    context: Context, text: str, found: list[Entry], *, every: bool, is_picked: bool, keep: bool
) -> list[Entry] | Result:
    """What is left to cancel; or the reply, where the words were about what has just rung."""
    rung, rings = ringing.just_rung(context), ringing.unanswered(context)
    mine = [each for each in found if isinstance(each, Reminder) and any(each.text == one.text for one in rung)]
    series = [each for each in mine if each.repeat]
    is_plain = ringing.names_no_one(text) and not (is_picked or every)
    # With nothing else to mean, a time that no longer fits is that of the ring.
    meant = ringing.called(context, text, rings if found else rings or rung)
    if meant and (not found or is_plain or (series and not every)):
        return ringing.dismissed(context, meant)
    snoozes = [each for each in mine if not each.repeat and any(one.snoozed for one in rung)]
    if snoozes and not every:
        return list(snoozes)
    # Among several, the user is asked which; but "the alarm" is the one that rang.
    if not series or (len(found) > 1 and not every and not (is_plain and series[0].kind == "alarm")):
        return found
    silenced = ringing.dismissed(context, [one for one in rung if any(one.text == each.text for each in series)])
    if is_plain or keep:
        return ([each for each in found if each not in series] if every else []) or silenced
    choices = {"keep": "alerts.only_this_ring", "delete": "alerts.every_repeat"}
    raise Ambiguous(
        context,
        [Choice(context.reply(key), {"series": each}, context.reply(f"{key}_words")) for each, key in choices.items()],
    )


def _without_followers(found: list[Entry]) -> list[Entry]:
    """Words that fit an event and its reminder mean the event, since the reminder goes with it."""
    events = {each.identity for each in found if isinstance(each, Reminder) and each.kind == "event"}
    return [each for each in found if isinstance(each, Timer) or each.follows not in events]


def _followers(context: Context, entry: Entry) -> list[Entry]:
    """The reminders that were set for an event. They go when it does."""
    if isinstance(entry, Timer) or entry.kind != "event":
        return []
    return [each for each in Schedule(context.database).reminders(context.now()) if each.follows == entry.identity]


def _moved(context: Context, old: datetime, to: str) -> datetime:
    """What `to` leaves out stays as it was; of two times, the nearer is meant."""
    if _SHIFT.fullmatch(to):
        return datetime.fromtimestamp(old.timestamp() + int(to), old.tzinfo)
    if times := times_of_day(f"{old:%H}{to}" if to.startswith(":") else to):
        halves = [datetime.combine(old, each, old.tzinfo) for each in times]
        return min(halves, key=lambda each: (each < context.now(), abs(each - old)))
    wall = local_time(context, to) if has_time(to) else datetime.combine(local_day(context, to), old.time())
    return wall.replace(tzinfo=old.tzinfo)


def _in_week_of(context: Context, old: datetime, moved: datetime) -> datetime:
    """ "It is the Wednesday" is said of next week's Tuesday. A day that is past, or the same, is not meant."""
    near = moved + timedelta(days=(old.date() - moved.date()).days + moved.weekday() - old.weekday())
    return near if near > context.now() and near != old else moved


def _repeat_for(old: Reminder, moved: datetime) -> str:
    """The rule of the series if it fell on that day; empty if it has several days, or hours, that cannot all move."""
    if "BYHOUR" in (rule := old.repeat.upper()):
        return ""
    if moved.date() == old.at.date():
        return old.repeat
    rule = re.sub(r"(?<=BYDAY=)[A-Z]{2}(?=;|$)", WEEKDAYS[moved.weekday()], rule)
    rule = re.sub(r"(?<=BYMONTHDAY=)\d+(?=;|$)", str(moved.day), rule)
    return rule if rule != old.repeat.upper() or not re.search("BY|DAILY|HOURLY|MINUTELY", rule) else ""


def _with_time_of_day(context: Context, turn: Reminder, shift: timedelta) -> Reminder:
    """The whole series, shifted. Days that have rung or are skipped stay so."""
    stored = _stored(context, turn)
    skipped = tuple(
        (start + shift, end + shift) if start.time() != time() else (start, end) for start, end in turn.skipped
    )
    shifted = replace(
        stored, anchor=turn.anchor + shift, skipped=skipped, all_day=turn.all_day, length_seconds=turn.length_seconds
    )
    first = planned(context, shifted)
    return first.after(datetime.combine(stored.at, time(), stored.at.tzinfo) - timedelta(microseconds=1)) or first


def _skip(context: Context, change: Change, turn: Reminder, span: tuple[datetime, datetime] | None) -> None:
    """Leaves out that turn of a series, or all of its turns in a span."""
    start, end = (turn.on_its_clock(each).replace(tzinfo=None) for each in span or (turn.at, turn.at))
    series = replace(
        _stored(context, turn), skipped=(*turn.skipped, (start, end if span else end + timedelta(seconds=1)))
    )
    if series.kind == "event":
        change.update("reminders", turn.id, series.row())
    elif following := series.after(context.now()):
        change.update("reminders", turn.id, following.row())
    else:
        change.delete("reminders", turn.id)


def _stored(context: Context, turn: Reminder) -> Reminder:
    """A series that was picked by a day stands for its turn on that day, which need not be its first."""
    now, schedule = context.now(), Schedule(context.database)
    firsts = schedule.events(now, now) if turn.kind == "event" else schedule.reminders(now)
    return next(each for each in firsts if each.id == turn.id)
