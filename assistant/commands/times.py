"""Reads durations, dates and times from a sentence, part by part."""

import functools
import re

from assistant.commands.moments import DAY_SECONDS, When, day_of, joined, moment_of
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Grammar, resolve
from assistant.commands.tokens import Words

MAX_SECONDS = 100 * 366 * DAY_SECONDS

_MAX_HOLIDAY_WORDS = 6
_YEAR_FIRST = re.compile(r"((?:19|20)\d\d)([-/.]?)(\d\d?)\2(\d\d?)(?![\d:])")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?![\d:])")


def read_duration(sentence: Sentence, start: int) -> dict[int, float]:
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


def read_when(sentence: Sentence, start: int, first: str = "when_part", further: str = "when_part") -> dict[int, When]:
    """Parts of those kinds in any order, none of them twice."""
    found: dict[int, When] = {}
    pending: list[tuple[int, When]] = [(start, {})]
    for position, so_far in pending:
        for end, bound in sentence.match(further if position > start else first, position).items():
            if end not in found and (when := joined(so_far, resolve(bound))):
                found[end] = when
                pending.append((end, when))
    return dict(sorted(found.items(), reverse=True))


def is_taken(sentence: Sentence, start: int) -> bool:
    """Whether a day that starts here belongs to the word before it, as in "pack for tomorrow"."""
    return bool(start and sentence.match("takes_day", start - 1))


def read_digital_time(sentence: Sentence, start: int) -> dict[int, When]:
    """ "7:30", "7.30" or "730". A leading zero means the 24-hour clock."""
    hour, end = sentence.word(start), start + 1
    if sentence.word(end) == ":":
        minute, end = sentence.word(end + 1), end + 2
        end += 2 * (sentence.word(end) == ":" and sentence.word(end + 1).isdecimal())  # Seconds.
    else:
        hour, minute = hour.split(".") if "." in hour else (hour[:-2], hour[-2:])
    if not (hour.isdecimal() and minute.isdecimal() and len(hour) <= 2 == len(minute)):
        return {}
    return {end: {"hour": int(hour), "minute": int(minute)} | ({"padded": True} if hour[0] == "0" else {})}


def read_digital_date(sentence: Sentence, start: int) -> dict[int, When]:
    """A whole date in digits. With dots the day comes first; otherwise the month does, if it can be one."""
    at = sentence.tokens[start].start
    if (found := _YEAR_FIRST.match(sentence.text, at)) and (found[2] or len(found[0]) == len("YYYYMMDD")):
        year, month, day = int(found[1]), int(found[3]), int(found[4])
    elif found := _YEAR_LAST.match(sentence.text, at):
        month, day, year = int(found[1]), int(found[3]), int(found[4].rjust(4, "0")) + 2000 * (len(found[4]) == 2)
        month, day = (day, month) if found[2] == "." or month > 12 else (month, day)
    else:
        return {}
    return {sentence.position_at(found.end()): {"year": year, "month": month, "day": day}}


def read_holiday(sentence: Sentence, start: int) -> dict[int, str]:
    holidays = _holidays(sentence.book)
    ends = range(min(len(sentence), start + _MAX_HOLIDAY_WORDS), start, -1)
    return {end: holidays[sentence.words[start:end]] for end in ends if sentence.words[start:end] in holidays}


def holiday_first_words(book: Grammar) -> set[str]:
    return {words[0] for words in _holidays(book)}


def read_date(sentence: Sentence, start: int) -> dict[int, str]:
    whens = sentence.read("when", start)
    days = {end: day_of(when, sentence.now.date()) for end, when in whens.items() if "hour" not in when}
    return {end: day.isoformat() for end, day in days.items() if day}


def read_moment(sentence: Sentence, start: int) -> dict[int, str]:
    whens = {end: when for end, when in sentence.read("hour_first", start).items() if "zone" not in when}
    moments = {end: moment_of(when, sentence.now) for end, when in whens.items()}
    return {end: moment.isoformat() for end, moment in moments.items() if moment}


@functools.lru_cache(maxsize=8)
def _holidays(book: Grammar) -> dict[Words, str]:
    from assistant.tools.builtin.holiday_dates import holiday_names

    names = {each: key for name, key in holiday_names().items() for each in (name, name.replace("'", ""))}
    return {words: key for name, key in names.items() if (words := book.spelling.words(name))}
