"""Days in remembered text. "Tomorrow" is the day after the text was stored, whenever it is read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from assistant import wording
from assistant.locales import Language, language_of, pattern, say, word_lists


def with_dates(text: str, said_on: date) -> str:
    """The text as it stays true: "tomorrow" becomes a date, and "on Friday" is followed by the day it was said."""
    language = language_of(text)
    # A password may be any word.
    if re.search(pattern("dates", "secrets"), text, re.I):
        return text
    dated = text
    for rule in word_lists(language, "dates").get("relative", []):
        # What stands in quotation marks, or has a capital inside a sentence, is a title.
        expression = rf'["“《][^"”》]*["”》]|(?P<said>(?i:{rule["said"]}))'
        dated = re.sub(expression, lambda found, rule=rule: _spelled(found, rule, said_on, language), dated)  # type: ignore[misc]
    if dated == text and re.search(pattern("dates", "vague", language), text, re.I):
        return say(language, "memory.said_on", text=text, date=wording.full_date(said_on, language))
    return dated


def day_in(text: str, said_on: date, today: date) -> date | None:
    """The day that the text names, if it names just one and that is still to come. A birthday comes every year."""
    named = set(_days_named(with_dates(text, said_on)))
    if len(named) != 1:
        return None
    year, month, day = named.pop()
    is_yearly = re.search(pattern("dates", "yearly"), text, re.I)
    earliest = today if is_yearly else said_on
    for each in [year] if year and not is_yearly else range(earliest.year, earliest.year + 9):
        with suppress(ValueError):
            if (found := date(each, month, day)) >= earliest:
                return found if found >= today else None
    return None


def _spelled(found: re.Match[str], rule: dict[str, str | int], said_on: date, language: Language) -> str:
    said = found["said"]
    if not said or (said[0].isupper() and not said.isupper() and re.search(r"\w $", found.string[: found.start()])):
        return found[0]
    count = _number(found.groupdict().get("count") or "1", language)
    day = said_on + timedelta(days=count * int(rule.get("days", 0)))
    year, month = divmod(day.year * 12 + day.month - 1 + count * int(rule.get("months", 0)), 12)
    spelled = str(rule["means"]).format(
        day=wording.full_date(day, language),
        monday=wording.full_date(day - timedelta(days=day.weekday()), language),
        month=word_lists(language, "wording")["months"][month],
        year=year,
        **found.groupdict(""),
    )
    return wording.capitalised(spelled) if said[0].isupper() else spelled


def _days_named(text: str) -> Iterator[tuple[int, int, int]]:
    """The year, or 0, the month and the day."""
    language = language_of(text)
    months = [name.lower() for name in word_lists(language, "wording")["months"]]
    names = "|".join(f"{name}|{name[:3]}" for name in months)
    for expression in word_lists(language, "dates").get("days", []):
        for found in re.finditer(expression.replace("MONTH", names), text.lower()):
            by_name = [number for number, name in enumerate(months, 1) if name.startswith(found["month"][:3])]
            month = by_name[0] if found["month"].isalpha() and by_name else _number(found["month"], language)
            yield int(found.groupdict().get("year") or 0), month, _number(found["day"], language)


def _number(written: str, language: Language) -> int:
    """Digits, or a numeral as the language lists them. Tens and units may stand side by side, as in Chinese."""
    if written.isdecimal():
        return int(written)
    numerals: dict[str, int] = word_lists(language, "dates")["numerals"]
    total = 0
    for value in [numerals[written.lower()]] if written.lower() in numerals else map(numerals.__getitem__, written):
        total = total * 10 if value == 10 and total else total + value
    return total
