"""The agenda, adding an event to it, and joining a meeting."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Literal
from urllib.parse import urlsplit

from assistant import wording
from assistant.calendars.agenda import YEARS, AgendaItem, agenda_between
from assistant.errors import AssistantError
from assistant.locales import Message
from assistant.store.calendars import Calendars
from assistant.store.schedule import Reminder
from assistant.tools.builtin.agenda_items import (
    called,
    named,
    names_no_title,
    refreshed,
    upcoming,
    what,
    when,
    when_between,
)
from assistant.tools.builtin.arguments import (
    Ambiguous,
    Choice,
    bounds,
    has_time,
    iso_time,
    listed,
    local_days,
    local_time,
    next_time,
    tidy,
    times_of_day,
)
from assistant.tools.builtin.references import without
from assistant.tools.builtin.reminder_titles import title_of
from assistant.tools.builtin.scheduling import drafted, insert_reminder, moment_data, planned
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

MAX_DAYS = 366

_MAX_LISTED = 40
_WORKING_HOURS = time(9), time(18)
_LONG_STRETCH = timedelta(hours=4)
_SHORTEST_GAP = timedelta(minutes=15)
# A meeting that is this near is the one to join, even if the one before is not over.
_ABOUT_TO_START = timedelta(minutes=10)

# The lines of an answer, and the items that it tells of.
_Answer = tuple[list[str], Sequence[AgendaItem]]


@tool(effect="read", outside_text=True)
def agenda(
    context: Context,
    day: str = "",
    until: str = "",
    at: str = "",
    query: str = "",
    show: Literal["all", "next", "free"] = "all",
) -> Result:
    """Calendar events, reminders and alarms: of today, or of an ISO `day` or from a time `at`, `until` another.

    `show` "next" gives the next one, and "free" whether or when the user is free. `query` picks by words.
    """
    notes, now = refreshed(context), context.now()
    if not (day or until or at) and show != "free" and (query or show == "next"):
        lines, items = _next(context, query)
    else:
        start, end = _span(context, day, at, until)
        items = agenda_between(context.database, start, max(end, start + timedelta.resolution), now)
        if max(abs(each.year - now.year) for each in (start, end)) > YEARS and Calendars(context.database).all():
            notes.append(context.reply("agenda.not_covered", years=YEARS))
        if show == "free":
            is_timed = has_time(at) or times_of_day(at)
            # One meeting does not fill an afternoon, so for a long stretch the gaps are the answer.
            has_gaps = end - start >= _LONG_STRETCH and any(each.busy for each in items)
            answer = _whether_free if is_timed and not has_gaps else _when_free
            lines = answer(context, items, start, end)
        else:
            items = called(context, query, items) if query else items
            items = [each for each in items if each.start >= now and not each.all_day][:1] if show == "next" else items
            lines = _listing(context, items, start, end)
    data = [
        {"kind": each.kind, "title": each.title, "all_day": each.all_day}
        | {"start": each.start.isoformat(), "end": each.end.isoformat()}
        for each in items[:_MAX_LISTED]
    ]
    return Result("\n".join([*lines, *notes]), data)


@tool(effect="undoable")
def event_add(context: Context, title: str, at: str, until: str = "", repeat: str = "", zone: str = "") -> Result:
    """Put an event on the agenda. `at` and `until` are ISO local times, or dates for whole days. It lasts an hour."""
    if not (title := tidy(context, title)):
        raise AssistantError(context.reply("agenda.needs_title"))
    all_day = not (has_time(at) or times_of_day(at))
    draft = replace(drafted(context, title, at, repeat, "" if all_day else zone), all_day=all_day)
    event = planned(context, replace(draft, length_seconds=_length_seconds(context, draft, until)))
    others = agenda_between(context.database, event.at, event.ends, context.now())
    clashes = sum(each.busy and not all_day and (each.title, each.start) != (title, event.at) for each in others)
    with context.undoable(said := Message("agenda.added", title=title_of(context, event))) as change:
        insert_reminder(change, event)
    parts = [context.tell(said), context.reply("agenda.clash", count=clashes) if clashes else ""]
    return Result(wording.sentences(parts, context.language), moment_data(event))


@tool(outside_text=True)
def event_join(context: Context, title: str = "") -> Result:
    """Open the call link of the meeting that is on or next, or of the one with that title."""
    from assistant.desktop.opening import show

    refreshed(context)
    now = context.now()
    found = upcoming(context, title, under_way=True, events_only=True)
    found = [each for each in found if not each.all_day and each.start < now + timedelta(days=1)]
    if not found:
        raise NothingFound(context.reply("agenda.nothing_to_join"))
    near = [each for each in found if each.start <= now + _ABOUT_TO_START]
    near = [each for each in near if each.link] or near
    if near and near[-1].start < now - _ABOUT_TO_START and without(title, "next") != title.strip():
        near, found = [], [each for each in found if each.start > now] or found
    rivals = [each for each in near or found if each.start == (near[-1] if near else found[0]).start]
    rivals = list({each.link: each for each in rivals if each.link}.values()) or rivals[:1]
    if len({each.title for each in rivals}) > 1:
        raise Ambiguous(context, [Choice(what(context, each), {"title": each.title}) for each in rivals])
    if not rivals[0].link:
        raise NothingFound(context.reply("agenda.no_link", title=named(context, rivals[0])))
    show(rivals[0].link)
    host = urlsplit(rivals[0].link).hostname
    return Result(context.reply("agenda.joining", title=named(context, rivals[0]), host=host))


def _span(context: Context, day: str, at: str, until: str) -> tuple[datetime, datetime]:
    """Whole days, unless times are given. A time with no end is an instant."""
    now = context.now()
    first = day or ("" if times_of_day(at) else at)
    start, end = bounds(context, *local_days(context, first, "" if times_of_day(until) else until))
    if times := times_of_day(at):
        # Of "3:00 or 15:00", the one at which people are up.
        start = next_time(times, max(start.replace(hour=7), now) if len(times) > 1 else start)
    elif has_time(at):
        start = local_time(context, at).replace(tzinfo=now.tzinfo)
    if times_of_day(until):
        end = next_time(times_of_day(until), start if at else max(start, now))
    elif has_time(until):
        end = local_time(context, until).replace(tzinfo=now.tzinfo)
    elif not until and (times or has_time(at)):
        end = start
    if end < start:
        raise AssistantError(context.reply("arguments.backwards"))
    if (end - start).days > MAX_DAYS:
        raise AssistantError(context.reply("agenda.too_long", days=MAX_DAYS))
    return start, end


def _next(context: Context, query: str) -> _Answer:
    now, found = context.now(), upcoming(context, query, under_way=True)
    current, coming = [each for each in found if each.start < now], [each for each in found if each.start >= now]
    coming = [each for each in coming if each.start == coming[0].start][:_MAX_LISTED]
    lines = [
        context.reply("agenda.now", what=what(context, each), end=wording.moment(each.end, now, context.language))
        for each in current[:_MAX_LISTED]
    ]
    for each in coming:
        wait_seconds = each.start.timestamp() - now.timestamp()
        reply = "agenda.next_soon" if wait_seconds < 6 * 3600 and not each.all_day else "agenda.next"
        wait = wording.duration(max(1, round(wait_seconds / 60)) * 60, context.language)
        lines.append(context.reply(reply, what=what(context, each), when=when(context, each), wait=wait))
    is_plain = names_no_title(query)
    return lines or [
        context.reply("agenda.nothing_ahead" if is_plain else "agenda.no_such", name=query)
    ], current + coming


def _listing(context: Context, items: Sequence[AgendaItem], start: datetime, end: datetime) -> list[str]:
    if not items:
        return [context.reply("agenda.nothing", when=_span_named(context, start, end))]
    lines, heading = [], None
    for item in items[:_MAX_LISTED]:
        if (day := max(item.start, start).date()) != heading:
            heading, named_day = day, wording.on_day(day, context.now().date(), context.language)
            lines.append(
                context.reply("agenda.heading", when=named_day, capitalised_when=wording.capitalised(named_day))
            )
        lines.append(_line(context, item, day))
    if more := len(items[_MAX_LISTED:]):
        lines.append(context.reply("agenda.more", count=more))
    return lines


def _line(context: Context, item: AgendaItem, day: date) -> str:
    if item.start.date() != day or item.end > datetime.combine(day + timedelta(days=1), time(), item.end.tzinfo):
        return wording.capitalised(named(context, item))
    times = "–".join(dict.fromkeys(f"{each:%H:%M}" for each in (item.start, item.end)))
    title = what(context, item) if item.kind == "event" else wording.capitalised(what(context, item))
    return context.reply("agenda.line", times=context.reply("agenda.all_day") if item.all_day else times, what=title)


def _whether_free(context: Context, items: Sequence[AgendaItem], start: datetime, end: datetime) -> list[str]:
    if busy := [named(context, each) for each in items if each.busy]:
        return [context.reply("agenda.busy", items=listed(context, busy))]
    parts = [context.reply("agenda.free", when=when_between(context, start, end))]
    if items:
        parts.append(context.reply("agenda.also", items=listed(context, [named(context, each) for each in items])))
    later = agenda_between(context.database, end, end + timedelta(hours=1), context.now())
    if following := next((each for each in later if each.busy), None):
        parts.append(context.reply("agenda.then", item=named(context, following)))
    return [wording.sentences(parts, context.language)]


def _when_free(context: Context, items: Sequence[AgendaItem], start: datetime, end: datetime) -> list[str]:
    now, lines = context.now(), []
    if not (busy := [each for each in items if each.busy and each.end > now]):
        return [context.reply("agenda.free_all_day", when=_span_named(context, start, end))]
    days = [start + timedelta(days=ahead) for ahead in range(max(1, (end - start).days))]
    for day in [each for each in days if each.date() >= now.date()][:_MAX_LISTED]:
        opening, closing = (datetime.combine(day, each, now.tzinfo) for each in _WORKING_HOURS)
        if max(now, start) + _SHORTEST_GAP > closing:  # Asked in the evening, it is about the evening.
            opening, closing = now, datetime.combine(day, time.max, now.tzinfo)
        closing = min(closing, end)
        free_from, gaps = max(opening, now, start), []
        for begins, ends in [*((each.start, each.end) for each in busy if each.start < closing), (closing, closing)]:
            if begins - free_from >= _SHORTEST_GAP:
                gaps.append(f"{free_from:%H:%M}–{begins:%H:%M}")
            free_from = max(free_from, ends)
        values = {"when": wording.on_day(day.date(), now.date(), context.language)}
        if gaps:
            lines.append(context.reply("agenda.gaps", gaps=wording.joined(gaps, context.language), **values))
        else:
            lines.append(context.reply("agenda.no_gaps", start=f"{opening:%H:%M}", end=f"{closing:%H:%M}", **values))
    return lines


def _span_named(context: Context, start: datetime, end: datetime) -> str:
    if start < end and start.time() == end.time() == time():
        return wording.on_days(start.date(), end.date() - timedelta(days=1), context.now().date(), context.language)
    return when_between(context, start, end)


def _length_seconds(context: Context, draft: Reminder, until: str) -> float:
    start = draft.on_its_clock(draft.at)
    if not until:
        return 86_400 if draft.all_day else 3600
    if re.fullmatch(r"\+[0-9]{1,9}", until):
        seconds = float(until)
    elif times := times_of_day(until):
        seconds = next_time(times, start + timedelta.resolution).timestamp() - start.timestamp()
    else:
        end = iso_time(context, until) + timedelta(days=not has_time(until))
        end = end if end.tzinfo else end.replace(tzinfo=start.tzinfo)
        seconds = (end - start).total_seconds() if draft.all_day else end.timestamp() - start.timestamp()
    if seconds <= 0:
        raise AssistantError(context.reply("arguments.backwards"))
    return -(-seconds // 86_400) * 86_400 if draft.all_day else seconds
