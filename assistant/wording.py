"""Durations, dates and enumerations as an answer says them."""

from collections.abc import Iterable
from datetime import date, datetime

from assistant.locales import Language, say, word_lists

_UNIT_SECONDS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_NEAR_DAYS = {-1: "wording.yesterday", 0: "wording.today", 1: "wording.tomorrow"}


def joined(items: Iterable[str], language: Language, last: str = "and") -> str:
    """`last` is "and" or "or"."""
    *others, final = items
    if not others:
        return final
    return say(language, f"wording.{last}", others=say(language, "wording.comma").join(others), final=final)


def sentences(parts: Iterable[str], language: Language) -> str:
    return say(language, "wording.space").join(part for part in parts if part)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def duration(seconds: float, language: Language, *, before_noun: bool = False) -> str:
    """Such as "5 minutes", or the "5 minute" of "5 minute timer"."""
    rest, parts = max(1, round(seconds)), []
    for unit, size in _UNIT_SECONDS.items():
        number, rest = divmod(rest, size)
        if number:
            parts.append(say(language, f"wording.{unit}", number=number, count=1 if before_noun else number))
    return sentences(parts, language)


def timer_title(name: str, seconds: float, language: Language) -> str:
    """Such as "pasta timer", or "5 minute timer" if it has no name."""
    return say(language, "timers.title", name=name or duration(seconds, language, before_noun=True))


def weekday_name(weekday: int, language: Language) -> str:
    # Not strftime's names, which follow the system's locale instead of the conversation.
    return str(word_lists(language, "wording")["weekdays"][weekday])


def full_date(day: date, language: Language, *, with_year: bool = True) -> str:
    return say(
        language,
        "wording.date_with_year" if with_year else "wording.date",
        weekday=weekday_name(day.weekday(), language),
        day=day.day,
        month=word_lists(language, "wording")["months"][day.month - 1],
        year=day.year,
    )


def on_day(day: date, today: date, language: Language) -> str:
    """Such as "tomorrow" or "on Friday 5 March"."""
    if near := _NEAR_DAYS.get((day - today).days):
        return say(language, near)
    return say(language, "wording.on_date", date=full_date(day, language, with_year=day.year != today.year))


def on_days(first: date, last: date, today: date, language: Language) -> str:
    """Such as "tomorrow" or "from Monday 4 March to Friday 8 March"."""
    if first == last:
        return on_day(first, today, language)
    start, end = (full_date(day, language, with_year=day.year != today.year) for day in (first, last))
    return say(language, "wording.span", start=start, end=end)


def moment(at: datetime, now: datetime, language: Language) -> str:
    """Such as "13:00 tomorrow"."""
    return say(language, "wording.moment", time=f"{at:%H:%M}", day=on_day(at.date(), now.date(), language))


def period(start: datetime, end: datetime, now: datetime, language: Language) -> str:
    """Such as "from 13:00 to 14:00 tomorrow"."""
    if start.date() != end.date():
        return say(language, "wording.span", start=moment(start, now, language), end=moment(end, now, language))
    day = on_day(start.date(), now.date(), language)
    return say(language, "wording.period", start=f"{start:%H:%M}", end=f"{end:%H:%M}", day=day)


def size(count_bytes: float) -> str:
    """Such as "1.5 GB"."""
    power = min(4, (len(str(round(count_bytes))) - 1) // 3)
    return f"{float(f'{count_bytes / 1000**power:.3g}'):g} {('B', 'kB', 'MB', 'GB', 'TB')[power]}"
