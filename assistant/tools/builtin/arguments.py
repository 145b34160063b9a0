"""What the built-in tools share in reading their arguments: limits, dates, and names as people say them."""

import difflib
import functools
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple, TypeVar

from assistant import wording
from assistant.errors import AssistantError
from assistant.locales import LANGUAGES, in_any_language, word_lists
from assistant.text import words
from assistant.tools.context import Context

T = TypeVar("T")

MAX_NAME_CHARACTERS = 500
# Places in a line, as indexes, by their words without spaces.
PLACES = dict.fromkeys(in_any_language("names", "last"), -1) | {
    word: index
    for language in LANGUAGES
    for index, word in enumerate(word_lists(language, "names").get("ordinals", []))
}

_MAX_CHOICES_NAMED = 8
_LITTLE_WORDS = frozenset(in_any_language("names", "little_words"))
_TYPO_SIMILARITY = 0.85
_TIME_OF_DAY = re.compile(r"(?:[01][0-9]|2[0-3])(?::[0-5][0-9]){1,2}")


class Choice(NamedTuple):
    """One answer to "which one?"."""

    label: str
    # The arguments that make the call mean this one alone.
    args: dict[str, Any]
    # Not shown, but a reply may use them: "3 pm" for 15:00.
    other_words: str = ""


class Ambiguous(AssistantError):
    """Asks which one is meant. The tool then runs again with the arguments of the choice that the reply names."""

    def __init__(self, context: Context, choices: Sequence[Choice]) -> None:
        named = listed(context, [choice.label for choice in choices], "or")
        super().__init__(context.reply("arguments.which_one", choices=named))
        self.choices = choices


def tidy(context: Context, text: str, limit: int = MAX_NAME_CHARACTERS) -> str:
    """One line without stray spaces, refused if it is too long."""
    if len(text) > limit:
        raise AssistantError(context.reply("arguments.too_long", limit=limit))
    return " ".join(text.encode(errors="replace").decode().split())


def new_name(context: Context, text: str) -> str:
    if not (name := tidy(context, text)):
        raise AssistantError(context.reply("arguments.no_name"))
    return name


def iso_time(context: Context, text: str) -> datetime:
    """An ISO 8601 date or time, with its offset if it has one."""
    with suppress(ValueError):
        if 1900 <= (parsed := datetime.fromisoformat(text.strip())).year < 3000:
            return parsed
    raise AssistantError(context.reply("arguments.no_date", text=text[:40]))


def local_time(context: Context, text: str) -> datetime:
    """An ISO 8601 date or time, on the local wall clock and without a zone."""
    parsed = iso_time(context, text)
    return parsed.astimezone(context.now().tzinfo).replace(tzinfo=None) if parsed.tzinfo else parsed


def local_day(context: Context, text: str) -> date:
    return local_time(context, text).date()


def local_days(context: Context, day: str, until: str) -> tuple[date, date]:
    """The first and last day of a span, which starts today unless `day` is given."""
    first = local_day(context, day) if day else context.now().date()
    last = local_day(context, until) if until else first
    if last < first:
        raise AssistantError(context.reply("arguments.backwards"))
    return first, last


def bounds(context: Context, first: date, last: date) -> tuple[datetime, datetime]:
    """The local midnights before the first day and after the last."""
    zone = context.now().tzinfo
    return datetime.combine(first, time(), zone), datetime.combine(last + timedelta(days=1), time(), zone)


def times_of_day(text: str) -> list[time]:
    """From "07:00", or "07:00 or 19:00" where neither am nor pm was said. Any other text has none."""
    times = text.split(" or ")
    return list(map(time.fromisoformat, times)) if all(map(_TIME_OF_DAY.fullmatch, times)) else []


def next_time(times: Iterable[time], after: datetime) -> datetime:
    """The first moment from then on at which that clock shows one of the times."""
    days = (after, after + timedelta(days=1))
    return min(at for each in times for day in days if (at := datetime.combine(day, each, after.tzinfo)) >= after)


def has_time(at: str) -> bool:
    return len(at.strip()) > len("YYYY-MM-DD")


@functools.lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, punctuation, articles or a plural ending."""
    kept = [word for word in words(name) if word not in _LITTLE_WORDS] or words(name)
    return " ".join(map(_singular, kept)) or name


def best_matches(said: str, candidates: Iterable[T], name_of: Callable[[T], str]) -> list[T]:
    """Those with that name; else those whose name has its words; else those a slip of spelling away."""
    key = name_key(said)
    keyed = [(name_key(name_of(candidate)), candidate) for candidate in candidates]
    wanted = set(key.split())
    tests: Sequence[Callable[[str], bool]] = (
        lambda name: name.replace(" ", "") == key.replace(" ", ""),
        lambda name: wanted <= set(name.split()) if key.isascii() else f" {key} " in f" {name} ",
        lambda name: _is_misspelling(key, name),
    )
    for test in tests:
        if found := [candidate for name, candidate in keyed if test(name)]:
            return found
    return []


def listed(context: Context, names: Sequence[str], last: str = "and") -> str:
    shown = list(names[:_MAX_CHOICES_NAMED])
    if more := len(names) - len(shown):
        shown.append(context.reply("arguments.more", count=more))
    return wording.joined(shown, context.language, last)


@functools.lru_cache(maxsize=4096)
def _singular(word: str) -> str:
    changed = (re.sub(ending, rest, word) for ending, rest in in_any_language("names", "plural_endings"))
    return next((each for each in changed if each != word), word)


def _is_misspelling(said: str, name: str) -> bool:
    # "15 minutes" is no misspelling of "5 minutes", nor "goat milk" of "oat milk".
    if not said.isascii() or any(map(str.isdigit, said + name)):
        return False
    said_words, name_words = said.split(), name.split()
    return len(said_words) == len(name_words) and all(
        one[0] == other[0] and difflib.SequenceMatcher(None, one, other).ratio() >= _TYPO_SIMILARITY
        for one, other in zip(said_words, name_words, strict=True)
    )
