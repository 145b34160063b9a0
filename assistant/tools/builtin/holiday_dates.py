"""The dates of holidays, and which days are working days."""

import functools
import re
import tomllib
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from assistant.locales import DEFAULT, LANGUAGES, Language, in_any_language, word_lists
from assistant.text import words
from assistant.tools.builtin.arguments import name_key
from assistant.tools.builtin.places import local_country

# Easter Monday and the August bank holiday are not kept in the whole of the United Kingdom.
_USUAL_REGIONS = {"GB": "ENG"}


@functools.cache
def holiday_names() -> dict[str, str]:
    """The key of each holiday, by its lower-case names in every language."""
    tables = (word_lists(language, "holidays").get("names", {}) for language in LANGUAGES)
    return {name.casefold(): key for table in tables for key, names in table.items() for name in names}


def holiday_date(key: str, today: date, *, past: bool = False, year: int | None = None) -> date | None:
    """The one in that year; else the next, or the last if `past`. Today counts as both."""
    years = [year] if year else [today.year, today.year + (-1 if past else 1)]
    days = filter(None, (_in_year(key, each, local_country()) for each in years))
    return next((day for day in days if year or (day <= today if past else day >= today)), None)


def holiday_named(said: str, today: date, *, past: bool = False) -> date | None:
    """From words such as "Easter", "last Christmas" or "Diwali 2031"."""
    said, year = said.casefold(), None
    if found := re.search(r"(?<!\d)(?:19|2\d)\d\d(?!\d)(?:[^\x00-\x7f](?=..))?", said):
        said, year = said.replace(found[0], " "), int(found[0][:4])
    for language in LANGUAGES:
        for word, ahead in word_lists(language, "holidays").get("years", {}).items():
            if word in said:
                said, year = said.replace(word, " "), today.year + ahead
    for side, step in (("past", -1), ("coming", 1)):
        for word in in_any_language("holidays", side):
            if words(said)[: len(words(word))] == words(word):
                said, past, today = said.replace(word, " ", 1), step < 0, today + timedelta(days=min(step, 0))
    key = {_plain(name): key for name, key in holiday_names().items()}.get(_plain(said))
    return holiday_date(key, today, past=past, year=year) if key else None


def working_days(first: date, last: date, *, with_holidays: bool) -> int:
    """From the first day up to the last, which is left out."""
    calendar = _calendar(with_holidays)
    return sum(calendar.is_working_day(first + timedelta(days=day)) for day in range((last - first).days))


def after_working_days(day: date, count: int, *, with_holidays: bool) -> date:
    found: date = _calendar(with_holidays).get_nth_working_day(day, count)
    return found


def _calendar(with_holidays: bool) -> Any:
    """Monday to Friday; or the working days of the local time zone's country, where that is known."""
    import holidays

    known = public_holidays(local_country()) if with_holidays else None
    return holidays.HolidayBase() if known is None else known


def public_holidays(country: str, language: Language = DEFAULT) -> Any:
    """The name of each by its date; None if the country's are unknown."""
    import holidays

    if not hasattr(holidays, country):
        return None
    spoken = [each for each in holidays.country_holidays(country).supported_languages if each.startswith(language)]
    return holidays.country_holidays(country, _USUAL_REGIONS.get(country), language=next(iter(spoken), "en_US"))


@functools.cache
def _in_year(key: str, year: int, country: str) -> date | None:
    rule = _rules()[key]
    rule = rule[country if country in rule else "other"] if isinstance(rule, dict) else rule
    if isinstance(rule[0], int):
        return date(year, *rule)
    import holidays

    source, name, *shift = rule
    categories = holidays.country_holidays(source).supported_categories
    known = holidays.country_holidays(source, years=year, observed=False, language="en_US", categories=categories)
    pattern = rf"{re.escape(name)}(?:(?<=\W)|\b)"
    days = [day for day in known if any(re.match(pattern, each) for each in known.get_list(day))]
    # A feast of several days may have begun in the year before.
    starts = [day for day in days if day - timedelta(days=1) not in days and (day.month, day.day) != (1, 1)]
    return min(starts) + timedelta(days=sum(shift)) if starts else None


@functools.cache
def _rules() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _plain(name: str) -> str:
    return name_key(re.sub("['’]", "", name)).replace(" ", "")
