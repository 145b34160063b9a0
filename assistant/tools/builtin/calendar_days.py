"""Days that the clock looks up for the user: public holidays, changes of the clocks, and numbered weeks."""

from datetime import UTC, date, datetime, timedelta

from assistant import wording
from assistant.errors import AssistantError
from assistant.tools.builtin.holiday_dates import public_holidays
from assistant.tools.builtin.places import country_of, local_country, zones_of
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result

_YEAR_DAYS = 366
# A week that ended longer ago than this is next year's.
_RECENT_WEEKS = 8


def holiday(context: Context, day: date | None, place: str) -> Result:
    """Whether that day is a public holiday, and if it is not, which is the next."""
    countries = {country_of(str(zone)) for zone in zones_of(place)} - {""} if place else {local_country()}
    known = public_holidays(countries.pop(), context.language) if len(countries) == 1 else None
    first = day or context.now().date()
    days = (first + timedelta(days=count) for count in range(_YEAR_DAYS))
    if known is None or not (found := next((each for each in days if each in known), None)):
        raise NothingFound(context.reply("clock.unknown_holidays"))
    dates = {"date": wording.full_date(found, context.language), "asked": wording.full_date(first, context.language)}
    reply = "clock.holiday" if found == first else "clock.no_holiday" if day else "clock.next_holiday"
    return Result(context.reply(reply, name=known[found], **dates), {"at": found.isoformat()})


def clock_change(context: Context, now: datetime) -> Result:
    """The next change to or from daylight saving on the clock of `now`."""
    start = now.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    for hour in range(1, 24 * _YEAR_DAYS):
        moment = (start + timedelta(hours=hour)).astimezone(now.tzinfo)
        if seconds := ((moment.utcoffset() or timedelta()) - (now.utcoffset() or timedelta())).total_seconds():
            reply = "clock.go_forward" if seconds > 0 else "clock.go_back"
            length, day = wording.duration(abs(seconds), context.language), moment.date()
            text = context.reply(reply, length=length, date=wording.full_date(day, context.language))
            return Result(text, {"at": day.isoformat()})
    return Result(context.reply("clock.no_change"))


def numbered_week(context: Context, week: int) -> Result:
    year, this_week, _ = context.now().isocalendar()
    year += week < this_week - _RECENT_WEEKS
    try:
        monday = date.fromisocalendar(year, week, 1)
    except ValueError:
        raise AssistantError(context.reply("clock.no_such_week", week=week, year=year)) from None
    start, end = (wording.full_date(monday + timedelta(days=each), context.language) for each in (0, 6))
    return Result(context.reply("clock.week_runs", week=week, start=start, end=end), {"at": monday.isoformat()})
