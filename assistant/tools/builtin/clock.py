"""The time and the date, here and elsewhere, and how far apart two of them are."""

import re
import string
from datetime import date, datetime, time, timedelta
from typing import Literal

from assistant import wording
from assistant.calendars.following import start_of
from assistant.errors import AssistantError
from assistant.store.schedule import Reminder
from assistant.tools.builtin import calendar_days
from assistant.tools.builtin.agenda_items import next_named
from assistant.tools.builtin.arguments import has_time, iso_time, next_time, tidy, times_of_day
from assistant.tools.builtin.holiday_dates import after_working_days, holiday_named, working_days
from assistant.tools.builtin.places import zone_of
from assistant.tools.builtin.reminder_names import matching
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

Unit = Literal["", "days", "working days", "weeks", "months", "years", "hours", "minutes"]

# Working days are counted one by one.
_MAX_COUNT = 20_000


@tool(effect="read")
def clock(
    context: Context,
    show: Literal["time", "date", "week", "unix", "difference", "holiday", "clock_change"] = "time",
    city: str = "",
    on: str = "",
    until: str = "",
    at: str = "",
    from_city: str = "",
    since: str = "",
    unit: Unit = "",
    plus: int = 0,
    week: int = 0,
) -> Result:
    """The time, date or week number, here or in a city, or its time difference from here or `from_city`.

    `on`, `until` and `since` take an ISO date or time, a holiday or "event:TITLE". `on` gives its weekday, the others
    how long that is, and two of them what lies between.
    `plus` adds that many `unit`s to now or to `on`.
    `at` (ISO time, here or in `from_city`) is a moment to tell instead of now.
    "holiday" tells whether `on` is a public holiday, or else the next one. `week` gives the dates of that week.
    """
    if week:
        return calendar_days.numbered_week(context, week)
    if show == "holiday":  # A country may have several clocks, but it has one calendar.
        return calendar_days.holiday(context, _day(_point(context, on, context.now())) if on else None, city)
    city, from_city = _place(context, city), _place(context, from_city)
    here = context.now()
    now, at_source = (here.astimezone(zone_of(context, each) or here.tzinfo) for each in (city, from_city))
    if show == "clock_change":
        return calendar_days.clock_change(context, now)
    if until or since:
        return Result(_how_long(context, since or on, until, unit, at_source if from_city else now, past=bool(since)))
    point = _point(context, on, now) if on else None
    if plus:
        return _added(context, point, plus, unit or "days", now)
    if at:
        point = _point(context, at, at_source, today=True)
    if show == "week":
        return Result(_week(context, _day(point or now), now.date()))
    if show == "unix" and not at.startswith("@"):
        return Result(context.reply("clock.unix", seconds=int(_moment(point or now, now).timestamp())))
    if show == "difference":
        moment = _moment(point or now, now)
        return Result(
            _difference(context, moment.astimezone(at_source.tzinfo), from_city, moment.astimezone(now.tzinfo), city)
        )
    if at and isinstance(point, datetime):
        local = {"at": point.astimezone(here.tzinfo).replace(tzinfo=None).isoformat()}
        return Result(_converted(context, point, from_city, point.astimezone(now.tzinfo), city), local)
    if point:
        return Result(context.reply("clock.that_day", date=wording.full_date(_day(point), context.language)))
    place = city and context.reply("clock.in_place", place=city)
    if show == "date":
        return Result(context.reply("clock.date", place=place, date=wording.full_date(now.date(), context.language)))
    reply = "clock.time" if now.date() == here.date() else "clock.time_on_weekday"
    weekday = wording.weekday_name(now.weekday(), context.language)
    return Result(context.reply(reply, time=f"{now:%H:%M}", weekday=weekday, place=place))


def _place(context: Context, said: str) -> str:
    """Empty for the local zone, however that was named."""
    said = tidy(context, string.capwords(said) if said.islower() else said)
    return said if zone_of(context, said) else ""


def _point(context: Context, said: str, now: datetime, *, past: bool = False, today: bool = False) -> date:
    """A date, or a datetime if a time was said. A holiday or a time of day is the next one, or the last if `past`."""
    said = tidy(context, said)
    if re.fullmatch(r"@(?:[0-9]{1,10}|[0-9]{13})", said):
        return datetime.fromtimestamp(int(said[1:11]), now.tzinfo)
    if said.startswith("event:"):
        return _start_of(context, said.removeprefix("event:")).astimezone(now.tzinfo)
    if times := times_of_day(said):
        if today and len(times) == 1:
            return datetime.combine(now, times[0], now.tzinfo)
        turns = [next_time([each], now - timedelta(days=past)) for each in times]
        return max(turns) if past else min(turns)
    if re.fullmatch(r"[-+:.\dTZ ]+", said):
        parsed = iso_time(context, said)
        moment = parsed.astimezone(now.tzinfo) if parsed.tzinfo else parsed.replace(tzinfo=now.tzinfo)
        return moment if has_time(said) else moment.date()
    if day := holiday_named(said, now.date(), past=past):
        return day
    raise NothingFound(context.reply("clock.unknown_day", name=said[:80]))


def _start_of(context: Context, name: str) -> datetime:
    """Words that fit an event and the reminder for it mean the event."""
    own = [each for each in matching(context, name) if isinstance(each, Reminder) and each.at > context.now()]
    return min(own, key=lambda each: (each.kind != "event", each.at)).at if own else start_of(next_named(context, name))


def _day(point: date) -> date:
    return point.date() if isinstance(point, datetime) else point


def _moment(point: date, now: datetime) -> datetime:
    return point if isinstance(point, datetime) else datetime.combine(point, time(), now.tzinfo)


def _named(context: Context, point: date, now: datetime) -> str:
    if isinstance(point, datetime):
        return wording.moment(point, now, context.language)
    return wording.full_date(point, context.language)


def _how_long(context: Context, start: str, end: str, unit: Unit, now: datetime, *, past: bool) -> str:
    first = _point(context, start, now, past=past, today=bool(end)) if start else now
    last = _point(context, end, _moment(first, now)) if end else now
    said = [point for text, point in ((start, first), (end, last)) if text]
    is_timed = unit in ("hours", "minutes") or (not unit and any(isinstance(each, datetime) for each in said))
    if not is_timed and len(said) == 1 and _day(said[0]) == now.date():
        return context.reply("clock.is_today", day=_named(context, now.date(), now))
    first, last = sorted((first, last), key=lambda each: _moment(each, now).timestamp())
    if is_timed:
        length = _real_time(context, _moment(last, now).timestamp() - _moment(first, now).timestamp(), unit)
    else:
        length = _calendar_time(context, _day(first), _day(last), unit)
    names = [_named(context, each if is_timed else _day(each), now) for each in (first, last)]
    reply = "clock.between" if len(said) == 2 else "clock.until" if first is now else "clock.ago"
    answer = context.reply(reply, length=length, start=names[0], end=names[1])
    if unit == "working days":
        days = _day(first), _day(last)
        if (count := working_days(*days, with_holidays=True)) != working_days(*days, with_holidays=False):
            counted = context.reply("wording.working_days", number=count, count=count)
            return wording.sentences([answer, context.reply("clock.with_holidays", answer=counted)], context.language)
    return answer


def _real_time(context: Context, seconds: float, unit: Unit) -> str:
    minutes = round(seconds / 60)
    if unit == "minutes" or not minutes:
        return _counted(context, minutes=minutes)
    if unit == "hours":
        return _counted(context, hours=minutes // 60, minutes=minutes % 60)
    return wording.duration(minutes * 60, context.language)


def _calendar_time(context: Context, first: date, last: date, unit: Unit) -> str:
    from dateutil.relativedelta import relativedelta

    days, apart = (last - first).days, relativedelta(last, first)
    match unit:
        case "working days":
            _require_countable(context, days)
            return _counted(context, working_days=working_days(first, last, with_holidays=False))
        case "weeks":
            return _counted(context, weeks=days // 7, days=days % 7)
        case "months":
            return _counted(context, months=apart.years * 12 + apart.months, days=apart.days)
        case "years":
            return _counted(context, years=apart.years, months=apart.months, days=apart.days)
    return _counted(context, days=days)


def _counted(context: Context, **numbers: int) -> str:
    """Such as "3 weeks 2 days". What is zero is left out, unless all is."""
    shown = [(unit, number) for unit, number in numbers.items() if number] or list(numbers.items())[-1:]
    parts = (context.reply(f"wording.{unit}", number=number, count=number) for unit, number in shown)
    return wording.sentences(parts, context.language)


def _added(context: Context, point: date | None, count: int, unit: Unit, now: datetime) -> Result:
    from dateutil.relativedelta import relativedelta

    _require_countable(context, count if unit != "years" else count * 40)
    if unit in ("hours", "minutes"):
        seconds = _moment(point or now, now).timestamp() + count * (3600 if unit == "hours" else 60)
        later = datetime.fromtimestamp(seconds, now.tzinfo)
        return Result(context.reply("clock.that_moment", moment=_named(context, later, now)))
    day = _day(point or now)
    if unit == "working days":
        days = [after_working_days(day, count, with_holidays=each) for each in (False, True)]
    else:
        steps = {"days": relativedelta(days=1), "weeks": relativedelta(weeks=1), "months": relativedelta(months=1)}
        days = [day + steps.get(unit, relativedelta(years=1)) * count]
    plain, *others = (_named(context, each, now) for each in dict.fromkeys(days))
    parts = [
        context.reply("clock.that_day", date=plain),
        *(context.reply("clock.with_holidays", answer=each) for each in others),
    ]
    return Result(wording.sentences(parts, context.language), {"at": days[0].isoformat()})


def _require_countable(context: Context, count: int) -> None:
    if abs(count) > _MAX_COUNT:
        raise AssistantError(context.reply("clock.too_far"))


def _week(context: Context, day: date, today: date) -> str:
    year, week, _ = day.isocalendar()
    reply = "clock.this_week" if day == today else "clock.that_week"
    return context.reply(reply, week=week, year=year, date=wording.full_date(day, context.language))


def _difference(context: Context, at_source: datetime, source: str, at_target: datetime, target: str) -> str:
    seconds = (at_target.replace(tzinfo=None) - at_source.replace(tzinfo=None)).total_seconds()
    return context.reply(
        "clock.ahead" if seconds > 0 else "clock.behind" if seconds else "clock.same_time",
        place=target or context.reply("clock.your_time_first"),
        other=source or context.reply("clock.your_time"),
        length=_real_time(context, abs(seconds), "hours"),
    )


def _converted(context: Context, given: datetime, source: str, there: datetime, target: str) -> str:
    if not (source or target):
        return context.reply("clock.that_moment", moment=wording.moment(there, context.now(), context.language))
    first, second = (
        context.reply("clock.at_place", place=each) if each else context.reply("clock.here")
        for each in (source, target)
    )
    days = (there.date() - given.date()).days
    shift = context.reply("clock.next_day" if days > 0 else "clock.day_before") if days else ""
    return context.reply(
        "clock.converted", given=f"{given:%H:%M}", source=first, time=f"{there:%H:%M}", shift=shift, target=second
    )
