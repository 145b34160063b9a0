"""Spoken durations, days, times and repetition. The phrase files name the parts; this adds them up."""

import calendar
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import combinations
from typing import TYPE_CHECKING, Any

from assistant.commands.templates import Bindings, resolve

if TYPE_CHECKING:
    from assistant.commands.sentence import Sentence

# What was said of a moment, part by part; the section on times in phrases/en.toml lists the parts.
When = dict[str, Any]

DAY_SECONDS = 86_400
MAX_SECONDS = 100 * 366 * DAY_SECONDS
_DAY_PARTS = {"days", "weekday", "day", "month", "months", "nth"}
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_JOINT_PERIODS = {"night pm": "pm", "noon pm": "pm", "am night": "small hours"}
_RANGES = {"hour": (0, 24), "minute": (0, 59), "before": (1, 59), "day": (1, 31), "month": (1, 12)}
_RANGES |= {"year": (1600, 2999), "interval": (1, 999), "days": (-40_000, 40_000), "months": (-1200, 1200)}


def read_duration(sentence: "Sentence", start: int) -> dict[int, float]:
    """Seconds. Each further amount has a smaller unit: "1 hour and 5 minutes", but not "5 minutes 10 minutes"."""
    found: dict[int, float] = {}
    pending = [(start, 0.0, float("inf"))]
    for position, total, larger_unit in pending:
        for end, bound in sentence.match("further_amount" if total else "amount", position).items():
            part = resolve(bound)
            unit = part.get("unit") or larger_unit / 60
            seconds = total + (part.get("count", 1) + part.get("extra", 0)) * unit
            implied = "unit" not in part
            if implied and (larger_unit not in (60, 3600) or part["count"] >= 60):
                continue
            if unit < larger_unit and 0 < seconds <= MAX_SECONDS and end not in found:
                found[end] = int(seconds) if round(seconds, 3).is_integer() else round(seconds, 3)
                pending.append((end, seconds, 0 if implied else unit))
    return dict(sorted(found.items(), reverse=True))


def read_when(sentence: "Sentence", start: int, first_kind: str = "when_part") -> dict[int, When]:
    """Parts in any order, none of them twice."""
    found: dict[int, When] = {}
    pending: list[tuple[int, When]] = [(start, {})]
    for position, so_far in pending:
        for end, bound in sentence.match("when_part" if position > start else first_kind, position).items():
            if end not in found and (when := _joined(so_far, resolve(bound))):
                found[end] = when
                pending.append((end, when))
    return dict(sorted(found.items(), reverse=True))


def _joined(so_far: When, part: When) -> When | None:
    """None if the part contradicts or repeats what came before it, or is out of range."""
    part |= part.pop("digits", {})
    if ahead := part.pop("ahead", 0):
        part |= {"after": ahead} if ahead % DAY_SECONDS else {"days": ahead // DAY_SECONDS}
    if (part.keys() & so_far.keys()) - {"period"}:
        return None
    when = so_far | part
    if len(periods := {each["period"] for each in (so_far, part) if "period" in each}) > 1:
        when["period"] = _JOINT_PERIODS.get(" ".join(sorted(periods)))
    in_range = all(low <= when.get(key, low) <= high for key, (low, high) in _RANGES.items())
    makes_sense = when.get("period", "") is not None and not (when.get("period") == "am" and when.get("hour", 0) > 12)
    return when if in_range and makes_sense else None


def read_digital_time(sentence: "Sentence", start: int) -> dict[int, When]:
    """ "7:30", "7.30" or "730". A leading zero means the 24-hour clock."""
    hour, end = sentence.word(start), start + 1
    if sentence.word(end) == ":":
        minute, end = sentence.word(end + 1), end + 2
    else:
        hour, minute = hour.split(".") if "." in hour else (hour[:-2], hour[-2:])
    if not (hour.isdecimal() and minute.isdecimal() and len(hour) <= 2 == len(minute)):
        return {}
    return {end: {"hour": int(hour), "minute": int(minute)} | ({"padded": True} if hour[0] == "0" else {})}


def amended(earlier: When, later: When) -> When:
    """What is said later stands, and keeps what it leaves open."""
    if "after" in later:
        return later
    replaced = _DAY_PARTS | {"weeks", "skip", "year", "years"} if names_day(later) else set()
    return {part: value for part, value in earlier.items() if part not in replaced} | later


def aspects(when: When) -> set[str]:
    """Which sides of a moment were spoken of."""
    said = when.keys() & {"hour", "period", "after", "freq"}
    return said | {"day"} if names_day(when) else said


def has_rival_times(bindings: Bindings) -> bool:
    """Whether two times are bound that cannot add up to one, as in "at 2:30, about the meeting at 3"."""
    said = [aspects(when) - {"period"} for slot, when in bindings if slot == "when" and when]
    return any(one & other or (one and other and "after" in one | other) for one, other in combinations(said, 2))


def day_of(when: When, today: date) -> date | None:
    """The day that was named: the next such day, today included. None if there is none, or no such date."""
    return next(_days(when, today), None) if names_day(when) else None


def names_day(when: When) -> bool:
    return not _DAY_PARTS.isdisjoint(when)


def moment_of(when: When, now: datetime, purpose: str = "") -> datetime | None:
    """The moment that was named, in local time. None unless a time was said: one is never made up."""
    if "hour" not in when or "after" in when:
        seconds = when.get("after") or when.get("every")
        if not seconds or names_day(when) or when.keys() & {"period", "hour"}:
            return None
        # Elapsed time, which a change to or from daylight saving does not stretch.
        later = (now.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(now.tzinfo)
        return later.replace(tzinfo=None, microsecond=0)
    now = now.replace(tzinfo=None)
    days = list(_days(when, now.date()))
    hours = _hours(when, purpose)
    offset = timedelta(minutes=when.get("minute", 0) - when.get("before", 0))
    moments = sorted(datetime.combine(day, time()) + timedelta(hours=hour) + offset for day in days for hour in hours)
    # A time that has passed stays in the past, for the tool to refuse.
    return next((moment for moment in moments if moment > now), moments[-1] if moments else None)


def recurrence_of(when: When) -> str:
    """The body of an RRULE; empty if nothing repeats."""
    if seconds := when.get("every"):
        units = {"WEEKLY": 7 * DAY_SECONDS, "DAILY": DAY_SECONDS, "HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
        frequency = next((name for name, unit in units.items() if seconds % unit == 0), "SECONDLY")
        when = when | {"freq": frequency, "interval": max(1, int(seconds // units[frequency]))}
    if "freq" not in when:
        return ""
    parts = {"FREQ": when["freq"], "INTERVAL": when.get("interval", 1) > 1 and when["interval"]}
    if weekdays := _weekdays(when):
        place = {None: "", -1: "-1"}.get(when.get("nth"), str(when.get("nth", 0) + 1))
        parts |= {"BYDAY": ",".join(place + _WEEKDAYS[day] for day in weekdays)}
        parts |= {"FREQ": "WEEKLY"} if when["freq"] == "DAILY" and not parts["INTERVAL"] else {}
    elif when["freq"] == "MONTHLY":
        parts["BYMONTHDAY"] = when.get("day") or when.get("nth")
    return ";".join(f"{name}={value}" for name, value in parts.items() if value)


def _hours(when: When, purpose: str) -> list[int]:
    """The hours after midnight that may be meant; 24 and more belong to the night after the named day."""
    hour, period = when["hour"], when.get("period")
    if period == "small hours" or (period == "night" and (hour <= 4 or hour == 12)):
        return [hour % 12 + 24 * (names_day(when) and "freq" not in when)]
    if hour > 12 or hour == 0 or (when.get("padded") and not period):
        return [hour]
    if period == "noon":
        return [hour if hour >= 10 else hour + 12]
    if period:
        return [hour % 12 + (0 if period == "am" else 12)]
    return _either_half(when, purpose)


def _either_half(when: When, purpose: str) -> list[int]:
    """Without am or pm: whichever comes next today, and on another day the one at which people are up."""
    morning = when["hour"] % 12
    if purpose == "waking" and morning >= 5:
        return [morning]
    if when.get("days") == 0 or not (names_day(when) or "freq" in when):
        return [morning, morning + 12] if purpose or morning >= 6 or morning == 0 else [morning + 12]
    return [morning if morning >= (4 if purpose else 7) else morning + 12]


def _weekdays(when: When) -> list[int]:
    named = _numbered(when.get("weekday", "0-6" if "but" in when else ""))
    return sorted(named - _numbered(when.get("but", "")))


def _numbered(weekdays: int | str) -> set[int]:
    """One weekday is a number; several are written with spaces between them, and a range as "0-4"."""
    ranges = [(int(each[0]), int(each[-1])) for each in str(weekdays).split()]
    return {(first + step) % 7 for first, last in ranges for step in range((last - first) % 7 + 1)}


def _days(when: When, today: date) -> Iterator[date]:
    """The days that fit, in order, far enough ahead for one of them to lie in the future."""
    if "days" in when:
        yield today + timedelta(days=when["days"])
    elif when.keys() & {"day", "month", "months", "nth"}:
        yield from _dates(when, today)
    elif "weeks" in when:
        yield from (today + timedelta(days=7 * when["weeks"] + day - today.weekday()) for day in _weekdays(when))
    else:
        first = today + timedelta(days=when.get("skip", 0))
        days = (first + timedelta(days=offset) for offset in range(8))
        yield from (day for day in days if not when.keys() & {"weekday", "but"} or day.weekday() in _weekdays(when))


def _dates(when: When, today: date) -> Iterator[date]:
    if "years" in when:
        when = when | {"year": today.year + when["years"]}
    this_month = today.year * 12 + today.month - 1
    if "months" in when:
        months = [this_month + when["months"]]
    elif "month" in when:
        years = [when["year"]] if "year" in when else range(today.year, today.year + 9)
        months = [year * 12 + when["month"] - 1 for year in years]
    else:
        months = list(range(this_month, this_month + 4))
    for year, month in ((count // 12, count % 12 + 1) for count in months):
        days = [date(year, month, day + 1) for day in range(calendar.monthrange(year, month)[1])]
        if "nth" in when:
            days = [[day for day in days if day.weekday() == when.get("weekday", day.weekday())][when["nth"]]]
        else:
            days = [day for day in days if day.day == when.get("day", min(today.day, len(days)))]
        yield from (day for day in days if day >= today or len(months) == 1)
