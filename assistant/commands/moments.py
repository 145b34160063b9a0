"""From the parts of a spoken time to days, moments and repetition. The phrase files name the parts."""

import calendar
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import combinations
from typing import Any

from assistant.commands.templates import Bindings

# What was said of a moment, part by part; the section on times in the English phrases.toml lists the parts.
When = dict[str, Any]

DAY_SECONDS = 86_400
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# The `aspects` of which any one settles the day.
DAY_ASPECTS = {"day", "after", "freq"}
WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")

_DAY_PARTS = {"days", "weekday", "day", "month", "months", "years", "nth", "holiday", "that_day"}
# With one of these, a day is the same whether one looks ahead or back.
_ANCHORS = {"days", "weeks", "months", "years", "year", "skip"}
_SHIFTS = {"shift_days", "shift_months", "shift_seconds", "nearest", "toward"}
_JOINT_PERIODS = {"night pm": "pm", "noon pm": "pm", "am night": "small hours"}
_RANGES = {
    "hour": (0, 24),
    "minute": (0, 59),
    "before": (1, 59),
    "day": (1, 31),
    "other_day": (1, 31),
    "holiday_day": (1, 10),
    "month": (1, 12),
}
_RANGES |= {"year": (1600, 2999), "interval": (1, 999), "weeks": (-5200, 5200), "years": (-100, 100)}
_RANGES |= dict.fromkeys(("days", "shift_days", "coming"), (-40_000, 40_000))
_RANGES |= dict.fromkeys(("months", "shift_months"), (-1200, 1200)) | {"count": (1, 1000), "after_minutes": (1, 999)}
_PERIOD_HOURS = {"am": (0, 12), "noon": (11, 14), "pm": (12, 18), "night": (18, 24), "small hours": (0, 6)}
# Before this hour, whoever sets an alarm has not been to bed, and "tomorrow" is the coming morning.
_DAWN_HOUR = 4


def joined(so_far: When, part: When) -> When | None:
    """None if the part contradicts or repeats what came before it, or is out of range."""
    part = part | part.get("digits", {})
    part.pop("digits", None)
    for said, in_days, in_seconds in (("ahead", "days", "after"), ("shift", "shift_days", "shift_seconds")):
        if seconds := part.pop(said, 0):
            part |= {in_seconds: seconds} if seconds % DAY_SECONDS else {in_days: int(seconds // DAY_SECONDS)}
    if any(str(so_far.get(key, value)) != str(value) for key, value in part.items() if key != "period"):
        return None
    if part.keys() & so_far.keys() & {"hour", "after"} or (part.keys() <= {"lasting", "count"} and not so_far):
        return None
    when = so_far | part
    if len(periods := {each["period"] for each in (so_far, part) if "period" in each}) > 1:
        when["period"] = _JOINT_PERIODS.get(" ".join(sorted(periods)))
    in_range = all(low <= when.get(key, low) <= high for key, (low, high) in _RANGES.items())
    if minutes := when.pop("after_minutes", 0):
        when["after"] = minutes * 60
    makes_sense = when.get("period", "") is not None and not (when.get("period") == "am" and when.get("hour", 0) > 12)
    return when if in_range and makes_sense else None


def amended(earlier: When, later: When) -> When:
    """What is said later stands, and keeps what it leaves open."""
    if "after" in later:
        return later
    replaced = _DAY_PARTS | _ANCHORS | _SHIFTS | {"whole"} if names_day(later) else set()
    if "weekday" in later and earlier.get("whole") == "week" and not later.keys() & _ANCHORS:
        replaced -= {"weeks"}
    if "hour" in later:
        replaced |= {"minute", "before", "padded"}
    return without(earlier, *replaced) | later


def without(when: When, *parts: str) -> When:
    return {part: value for part, value in when.items() if part not in parts}


def aspects(when: When) -> set[str]:
    """Which sides of a moment were spoken of."""
    said = when.keys() & {"hour", "period", "after", "freq"}
    return said | {"day"} if names_day(when) or "whole" in when else said


def has_rival_times(bindings: Bindings) -> bool:
    """Whether two times are bound that cannot add up to one, as in "at 2:30, about the meeting at 3"."""
    for one, other in combinations([when for slot, when in bindings if slot == "when" and when], 2):
        ours, theirs = aspects(one) - {"period"}, aspects(other) - {"period"}
        if ours & theirs or (ours and theirs and "after" in ours | theirs) or not joined(one, other):
            return True
    return False


def names_day(when: When) -> bool:
    is_stretch = "whole" in when and not when.keys() & {"weekday", "day", "nth", "holiday", "month"}
    return not is_stretch and not _DAY_PARTS.isdisjoint(when)


def day_of(when: When, today: date, *, past: bool = False) -> date | None:
    """The next such day, or the last one, today included. None if no one day was named, or there is no such date."""
    if not names_day(when):
        return None
    if (past or when.get("past")) and not when.keys() & _ANCHORS:
        return max((day for day in _days_since(when, today - timedelta(days=366)) if day <= today), default=None)
    return next(_days(when, today), None)


def days_spanned(when: When, today: date, *, past: bool = False) -> tuple[date, date] | None:
    """The first and the last day of a stretch such as "next week". One day is both."""
    if "that_day" in when:  # No earlier turn has named one.
        return None
    if coming := when.get("coming"):
        other_end = today + timedelta(days=coming - 1 if coming > 0 else coming)
        return min(today, other_end), max(today, other_end)
    if "whole" in when and not when.keys() & {"weekday", "day", "nth", "holiday"}:
        if not past and today.weekday() == 6 and (when["whole"], when.get("weeks")) == ("week", 0):
            return today, today + timedelta(days=7)  # On a Sunday, "this week" is the one that is coming.
        return _whole(when, today, past)
    if len(named := weekdays_of(when)) > 1:
        last = day_of(when | {"weekday": named[-1]}, today, past=past)
        return (last - timedelta(days=named[-1] - named[0]), last) if last else None
    if "day" in when and "month" not in when and {"day", "month"} <= (end := when.get("end", {})).keys():
        shared = {part: end[part] for part in ("month", "year") if part in end}  # "The 11th to the 15th of May".
        when = when | shared if when["day"] <= end["day"] else when
    day = day_of(when, today, past=past)
    last = day and day_of(when.get("end", {}), day)
    return (day, last or day) if day else None


def hours_spanned(when: When) -> tuple[int, int]:
    """The hours at which the named part of the day starts and ends."""
    return _PERIOD_HOURS["night" if "evening" in when else when["period"]]


def moment_of(when: When, now: datetime, purpose: str = "") -> datetime | None:
    """The moment that was named, on the clock of `now`. None unless a time was said: one is never made up."""
    if "hour" not in when or "after" in when:
        seconds = when.get("after") or when.get("every")
        if not seconds or names_day(when) or when.keys() & {"period", "hour", "whole", "first_day", *_SHIFTS}:
            return None
        # Elapsed time, which a change to or from daylight saving does not stretch.
        later = (now.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(now.tzinfo)
        return later.replace(tzinfo=None, microsecond=0)
    if not names_day(when) and when.keys() & {"whole", "coming", "shift_days", "shift_months"}:
        return None
    now = now.replace(tzinfo=None)
    hours = _hours(when, purpose)
    days = list(_days(when, now.date()))
    if purpose and when.get("days") == 1 and now.hour < _DAWN_HOUR and now.hour < hours[0] < 12:
        days = [now.date()]
    offset = timedelta(minutes=when.get("minute", 0) - when.get("before", 0), seconds=when.get("shift_seconds", 0))
    moments = sorted(datetime.combine(day, time()) + timedelta(hours=hour) + offset for day in days for hour in hours)
    # A time that has passed stays in the past, for the tool to refuse.
    return next((moment for moment in moments if moment > now), moments[-1] if moments else None)


def with_shared_period(when: When) -> When:
    """In "2 to 3 pm" the start takes the end's half of the day, but not in "11 to 1 pm"."""
    end = when.get("end", {})
    if "period" in when or "hour" not in when or "period" not in end or "hour" not in end:
        return when
    crosses_noon = when["hour"] % 12 > end["hour"] % 12
    return when | {"period": "am" if crosses_noon else end["period"]}


def with_shared_days(first: When, second: When) -> When:
    """In "at 8 am and 8 pm every day", the days are those of both times."""
    days = without(second, "hour", "minute", "before", "padded", "period", "evening")
    return first if aspects(first) & DAY_ASPECTS or "after" in second else days | first


def end_of(when: When, start: datetime) -> datetime | None:
    """The first moment after the start that the end of a range may mean."""
    end = when.get("end", {})
    if "hour" not in end:
        return None
    day = datetime.combine(day_of(end, start.date()) or start.date(), time())
    is_open = "period" not in end and not end.get("padded") and 0 < end["hour"] <= 12
    hours = [end["hour"] % 12, end["hour"] % 12 + 12] if is_open else _hours(end, "")
    ends = (day + timedelta(days=days, hours=hour, minutes=end.get("minute", 0)) for days in (0, 1) for hour in hours)
    return next((each for each in ends if each > start), None)


def recurrence_of(when: When, first: datetime | None = None) -> str:
    """The body of an RRULE; empty if nothing repeats. With its `first` moment, the rule has its limits too."""
    if seconds := when.get("every"):
        units = {"WEEKLY": 7 * DAY_SECONDS, "DAILY": DAY_SECONDS, "HOURLY": 3600, "MINUTELY": 60, "SECONDLY": 1}
        frequency = next((name for name, unit in units.items() if seconds % unit == 0), "SECONDLY")
        when = when | {"freq": frequency, "interval": max(1, int(seconds // units[frequency]))}
    if "freq" not in when:
        return ""
    parts = {"FREQ": when["freq"], "INTERVAL": when.get("interval", 1) > 1 and when["interval"]}
    if first and seconds and (last := end_of(when, first)):
        hours = range(first.hour, last.hour + (seconds >= 3600), max(1, int(seconds // 3600)))
        minutes = range(0, 60, max(1, int(seconds // 60))) if seconds < 3600 else ()
        parts = {"FREQ": "DAILY", "BYHOUR": ",".join(map(str, hours)), "BYMINUTE": ",".join(map(str, minutes))}
    # One weekday beside "every day" is the day on which it starts.
    if (weekdays := weekdays_of(when)) and not (when["freq"] == "DAILY" and len(weekdays) == 1):
        place = {None: "", -1: "-1"}.get(when.get("nth"), str(when.get("nth", 0) + 1))
        parts |= {"BYDAY": ",".join(place + WEEKDAY_CODES[day] for day in weekdays)}
        parts |= {"FREQ": "WEEKLY"} if when["freq"] == "DAILY" and not parts["INTERVAL"] else {}
    elif when["freq"] == "MONTHLY":
        parts["BYMONTHDAY"] = ",".join(str(when[part]) for part in ("day", "other_day") if part in when) or when.get(
            "nth"
        )
    parts["COUNT"] = when.get("count")
    if first and (until := _last_repeat(when, first)):
        parts["UNTIL"] = f"{until:%Y%m%dT%H%M%S}"
    return ";".join(f"{name}={value}" for name, value in parts.items() if value)


def weekdays_of(when: When) -> list[int]:
    named = _numbered(when.get("weekday", "0-6" if "but" in when else ""))
    return sorted(named - _numbered(when.get("but", "")))


def weekday_beside(day: date, weekday: int, side: int) -> date:
    """The last such weekday before the day if `side` is -1, and the first after it if that is 1."""
    return day + timedelta(days=side * ((side * (weekday - day.weekday()) - 1) % 7 + 1))


def _last_repeat(when: When, first: datetime) -> datetime | None:
    if lasting := when.get("lasting"):
        return first + timedelta(seconds=lasting - 1)
    day = day_of(when.get("end", {}), first.date())
    return datetime.combine(day, time(23, 59, 59)) if day else None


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
    if when.get("days") == 0 or not (names_day(when) or when.keys() & {"freq", "every"}):
        return [morning, morning + 12] if purpose or morning >= 6 or morning == 0 else [morning + 12]
    return [morning if morning >= (4 if purpose else 7) else morning + 12]


def _numbered(weekdays: int | str) -> set[int]:
    """One weekday is a number; several are written with spaces between them, and a range as "0-4"."""
    ranges = [(int(each[0]), int(each[-1])) for each in str(weekdays).split()]
    return {(first + step) % 7 for first, last in ranges for step in range((last - first) % 7 + 1)}


def _whole(when: When, today: date, past: bool) -> tuple[date, date]:
    if when["whole"] == "week":
        monday = today + timedelta(days=7 * when.get("weeks", 0) - today.weekday())
        return monday, monday + timedelta(days=6)
    year = when.get("year", today.year + when.get("years", 0))
    if "month" in when:
        if not when.keys() & {"year", "years"}:
            year += -(when["month"] > today.month) if past else when["month"] < today.month
        first = date(year, when["month"], 1)
    elif when["whole"] == "year":
        return date(year, 1, 1), date(year, 12, 31)
    else:
        first = _months_later(today.replace(day=1), when.get("months", 0))
    return first, _months_later(first, 1) - timedelta(days=1)


def _days_since(when: When, first: date) -> Iterator[date]:
    """Every such day of the year that starts then."""
    for weeks in range(0, 54, 1 if when.keys() & {"weekday", "day", "nth"} and "month" not in when else 13):
        yield from _days(when, first + timedelta(weeks=weeks))


def _days(when: When, today: date) -> Iterator[date]:
    """The days that fit, in order, far enough ahead for one of them to lie in the future."""
    if opening := "first_day" in when and days_spanned(when["first_day"], today):
        today = max(today, opening[0])
    # A hundred days after 1 January may lie ahead when 1 January does not.
    behind = 0 if when.keys() & {*_ANCHORS, "weekday"} else max(0, when.get("shift_days", 0))
    for day in _unshifted_days(when, today - timedelta(days=behind)):
        day = _months_later(day, when.get("shift_months", 0)) + timedelta(days=when.get("shift_days", 0))
        yield weekday_beside(day, when["nearest"], when["toward"]) if "nearest" in when else day


def _unshifted_days(when: When, today: date) -> Iterator[date]:
    weekdays = weekdays_of(when)
    if "that_day" in when:  # No earlier turn has named one.
        return
    if "years" in when and "year" not in when:
        when = when | {"year": today.year + when["years"]}
    if "holiday" in when:
        from assistant.tools.builtin.holiday_dates import holiday_date

        later = timedelta(days=when.get("holiday_day", 1) - 1)  # The third day of the lunar new year.
        yield from (day + later for day in [holiday_date(when["holiday"], today - later, year=when.get("year"))] if day)
    elif when.keys() & {"day", "month", "nth"}:
        # "Tomorrow, the 5th" names one day twice. If the two differ, it names none.
        named = today + timedelta(days=when["days"]) if "days" in when else None
        yield from (day for day in _dates(when, today) if named in (None, day))
    elif when.keys() & {"days", "weeks", "months", "years"}:
        day = _months_later(today, when.get("months", 0) + 12 * when.get("years", 0))
        day += timedelta(days=when.get("days", 0) + 7 * when.get("weeks", 0))
        if not weekdays:
            yield day
        elif abs(when.get("days", 7)) > 2 or day.weekday() in weekdays:  # "Monday in two weeks" is that week's.
            yield from (day + timedelta(days=each - day.weekday()) for each in weekdays)
    else:
        first = today + timedelta(days=when.get("skip", 0))
        days = (first + timedelta(days=offset) for offset in range(8))
        yield from (day for day in days if not when.keys() & {"weekday", "but"} or day.weekday() in weekdays)


def _dates(when: When, today: date) -> Iterator[date]:
    this_month = today.year * 12 + today.month - 1
    if "months" in when:
        months = [this_month + when["months"]]
    elif "month" in when:
        # A weekday that the next such date does not have is a slip, and no hint at a year far off.
        years = [when["year"]] if "year" in when else range(today.year, today.year + (2 if "weekday" in when else 9))
        months = [year * 12 + when["month"] - 1 for year in years]
    else:
        months = list(range(this_month, this_month + 15))
    weekdays = weekdays_of(when) or range(7)
    for year, month in ((count // 12, count % 12 + 1) for count in months):
        days = [date(year, month, day + 1) for day in range(calendar.monthrange(year, month)[1])]
        days = [day for day in days if day.weekday() in weekdays]
        named = when.get("day"), when.get("other_day")
        days = [days[when["nth"]]] if "nth" in when else [day for day in days if day.day in named]
        yield from (day for day in days if day >= today or len(months) == 1)


def _months_later(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
