"""Durations, dates and enumerations as an answer says them, in English and Chinese."""

from collections.abc import Iterable
from datetime import date, datetime

from assistant.locales import Language

_UNITS = ((86_400, "day", "天"), (3600, "hour", "小时"), (60, "minute", "分钟"), (1, "second", "秒"))
# Not strftime's names, which follow the locale instead of the conversation.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_NEAR_DAYS = {-1: ("yesterday", "昨天"), 0: ("today", "今天"), 1: ("tomorrow", "明天")}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(items: Iterable[str], language: Language, last: str = "and") -> str:
    *others, final = items
    if language == "zh":
        return "、".join([*others, final])
    return f"{', '.join(others)} {last} {final}" if others else final


def sentences(parts: Iterable[str], language: Language) -> str:
    return ("" if language == "zh" else " ").join(part for part in parts if part)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def duration(seconds: float, language: Language) -> str:
    rest, parts = max(1, round(seconds)), []
    for size, english, chinese in _UNITS:
        number, rest = divmod(rest, size)
        if number:
            parts.append(f"{number}{chinese}" if language == "zh" else counted(number, english))
    return sentences(parts, language)


def weekday_name(weekday: int, language: Language) -> str:
    return "星期" + "一二三四五六日"[weekday] if language == "zh" else _WEEKDAYS[weekday]


def full_date(day: date, language: Language, *, with_year: bool = True) -> str:
    weekday = weekday_name(day.weekday(), language)
    if language == "zh":
        return f"{f'{day.year}年' if with_year else ''}{day.month}月{day.day}日{weekday}"
    return f"{weekday} {day.day} {_MONTHS[day.month - 1]}{f' {day.year}' if with_year else ''}"


def on_day(day: date, today: date, language: Language) -> str:
    """Such as "tomorrow" or "on Friday 5 March"."""
    if near := _NEAR_DAYS.get((day - today).days):
        return near[language == "zh"]
    named = full_date(day, language, with_year=day.year != today.year)
    return named if language == "zh" else f"on {named}"


def moment(at: datetime, now: datetime, language: Language) -> str:
    """Such as "13:00 tomorrow"."""
    day = on_day(at.date(), now.date(), language)
    return f"{day}{at:%H:%M}" if language == "zh" else f"{at:%H:%M} {day}"
