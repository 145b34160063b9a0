"""Which reminders, alarms, events or timers the user's words mean."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeVar, get_args

from assistant import wording
from assistant.store.journal import recently_changed
from assistant.store.recurrence import WEEKDAYS
from assistant.store.schedule import EntryKind, Reminder, Schedule, Timer
from assistant.tools.builtin.arguments import (
    Ambiguous,
    Choice,
    bounds,
    has_time,
    listed,
    local_days,
    local_time,
    name_key,
    tidy,
    times_of_day,
)
from assistant.tools.builtin.references import by_place, is_blank, is_only, meant, without
from assistant.tools.builtin.reminder_titles import title_of, titles_of
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound

Entry = Timer | Reminder
AnyEntry = TypeVar("AnyEntry", Timer, Reminder, Entry)

_INSTANT = timedelta(microseconds=1)


def matching(context: Context, text: str, at: str = "", until: str = "") -> list[Entry]:
    """Each as its first turn at that time. A timer is among them only if the words point at one."""
    text, entries = tidy(context, text), list[Entry](_due_at(context, _pending(context), at, until))
    if text and not (at or until):
        entries += Schedule(context.database).timers(context.now())
    return _called(context, text, entries) if text else entries


def only(context: Context, found: Sequence[Entry], **choice_args: Any) -> Entry:
    """The one that was found. Otherwise it says what there is, or asks which."""
    if not found:
        if not (titles := [title_of(context, each) for each in _pending(context)]):
            raise NothingFound(context.reply("reminders.none_now"))
        raise NothingFound(context.reply("reminders.no_match", titles=listed(context, titles)))
    if len(found) > 1:
        raise Ambiguous(context, [_choice(context, each, found, choice_args) for each in found])
    return found[0]


def kind_named(text: str) -> tuple[EntryKind | None, str]:
    """The kind of thing that the words name, and the rest of them."""
    return next(((kind, rest) for kind in get_args(EntryKind) if (rest := without(text, kind)) != text), (None, text))


def table_of(entry: Entry) -> str:
    return "timers" if isinstance(entry, Timer) else "reminders"


def last_changed(context: Context, entries: Sequence[AnyEntry]) -> list[AnyEntry]:
    """The one that was made or changed most recently, if there is any."""
    order = {row: index for index, row in enumerate(recently_changed(context.database))}
    return sorted(entries, key=lambda each: (order.get((table_of(each), each.id), -1), each.id))[-1:]


def by_contrast(context: Context, said: str, line: Sequence[AnyEntry]) -> list[AnyEntry]:
    """ "The other one" is not the one that was changed last, and "the middle one" neither the first nor the last."""
    if is_only(said, "other"):
        return [each for each in line if each not in last_changed(context, line)]
    return list(line[1:-1]) if is_only(said, "middle") else []


def turns_between(reminder: Reminder, start: datetime, end: datetime) -> Iterator[Reminder]:
    turn = reminder.after(start - _INSTANT)
    while turn and turn.at < end:
        yield turn
        turn = turn.after(turn.at)


def _pending(context: Context) -> list[Reminder]:
    now, schedule = context.now(), Schedule(context.database)
    events = (each.after(now - (each.ends - each.at)) for each in schedule.events(now, now))
    return sorted([*schedule.reminders(now), *filter(None, events)], key=lambda each: each.at)


def _called(context: Context, text: str, entries: list[Entry]) -> list[Entry]:
    if found := [each for each in entries if text == reference(each)]:
        return found
    kind, rest = kind_named(text)
    of_kind = [each for each in entries if kind in (None, each.kind)]
    if kind == "event":
        # People also keep a meeting as a reminder.
        of_kind += [each for each in entries if each.kind == "reminder" and kind_named(each.label)[0] == "event"]
    if not kind and (found := [each for each in entries if each.label.casefold() == text.casefold()]):
        return found
    if is_only(rest, "last") or (is_only(rest, "just_mentioned") and len(of_kind) > 1):
        return last_changed(context, of_kind)
    if is_blank(rest) or is_only(rest, "every"):
        return of_kind
    of_kind.sort(key=lambda each: each.at.timestamp() if isinstance(each, Reminder) else 0)
    if (placed := of_kind[:1] if is_only(rest, "next") else by_place(rest, of_kind)) is not None:
        return placed
    timed = [each for each in of_kind if isinstance(each, Reminder)]
    if picked := by_contrast(context, rest, timed):
        return list(picked)
    if in_half := [each for each in timed if is_only(rest, "morning" if each.at.hour < 12 else "evening")]:
        return list(in_half)
    return (
        meant(text, entries, lambda each: each.text if isinstance(each, Reminder) else each.name)
        or meant(without(rest, "next"), of_kind, lambda each: each.label)
        or [each for each in entries if kind == "event" and name_key(each.label) == name_key(rest)]
    )


def _due_at(context: Context, reminders: list[Reminder], at: str, until: str) -> list[Reminder]:
    if times := {f"{each:%H:%M}" for each in times_of_day(at)}:
        return [each for each in reminders if f"{each.at:%H:%M}" in times]
    if (weekdays := set(at.upper().replace(" ", "").split(","))) <= set(WEEKDAYS):
        return [each for each in reminders if _weekdays_of(each) <= weekdays]
    if not (at or until):
        return reminders
    start, end = span_of(context, at, until)
    turns = (next(turns_between(each, start, end), None) for each in reminders)
    return sorted(filter(None, turns), key=lambda each: each.at)


def span_of(context: Context, at: str, until: str) -> tuple[datetime, datetime]:
    """The days from `at` to `until`, or the minute that `at` names. Either may have a time of day."""
    start, end = bounds(context, *local_days(context, at, until))
    if has_time(at):
        start = local_time(context, at).replace(second=0, microsecond=0, tzinfo=start.tzinfo)
        end = end if until else start + timedelta(minutes=1)
    return start, local_time(context, until).replace(tzinfo=end.tzinfo) if has_time(until) else end


def _weekdays_of(reminder: Reminder) -> set[str]:
    days = (reminder.after(reminder.at + timedelta(days=ahead) - _INSTANT) for ahead in range(7))
    return {WEEKDAYS[each.at.weekday()] for each in days if each}


def reference(entry: Entry) -> str:
    return f"#{table_of(entry)}{entry.id}"


def _choice(context: Context, entry: Entry, among: Sequence[Entry], args: dict[str, Any]) -> Choice:
    label = titles_of(context, [entry])
    if isinstance(entry, Timer):
        return Choice(label, {"text": reference(entry)})
    at = entry.at
    has_twin = sum(isinstance(each, Reminder) and each.at == at for each in among) > 1
    half = context.reply("reminders.morning_words" if at.hour < 12 else "reminders.afternoon_words")
    return Choice(
        label,
        {"text": reference(entry) if has_twin else entry.text, "at": f"{at:%Y-%m-%dT%H:%M}"} | args,
        f"{at.hour % 12 or 12} {half} {wording.weekday_name(at.weekday(), context.language)}",
    )
