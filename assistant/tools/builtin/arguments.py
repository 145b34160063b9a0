"""What the built-in tools share in reading their arguments: limits, dates, and names as people say them."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from typing import Any, NamedTuple, TypeVar

from assistant import wording
from assistant.errors import AssistantError
from assistant.text import words
from assistant.tools.context import Context

T = TypeVar("T")

MAX_NAME_CHARACTERS = 500
# Places in a line, as indexes.
PLACES = {"last": -1, "latest": -1, "最后一个": -1} | {
    word: index
    for row in (("first", "second", "third", "fourth", "fifth"), [f"第{digit}个" for digit in "一二三四五"])
    for index, word in enumerate(row)
}

_MAX_CHOICES_NAMED = 8
_LITTLE_WORDS = frozenset({"a", "an", "the", "my", "our", "some", "to", "of", "for", "about", "的"})
_TYPO_SIMILARITY = 0.85


class Choice(NamedTuple):
    label: str
    # The arguments that make the call mean this one alone.
    args: dict[str, Any]
    # Not shown, but a reply may use them: "3 pm" for 15:00.
    other_words: str = ""


class Ambiguous(AssistantError):
    """Asks which one is meant. The tool then runs again with the arguments of the choice that the reply names."""

    def __init__(self, context: Context, choices: Sequence[Choice]) -> None:
        named = listed(context, [choice.label for choice in choices], "or")
        super().__init__(context.say(f"Which one: {named}?", f"哪一个：{named}？"))
        self.choices = choices


def tidy(context: Context, text: str, limit: int = MAX_NAME_CHARACTERS) -> str:
    """One line without stray spaces, refused if it is too long."""
    if len(text) > limit:
        raise AssistantError(
            context.say(f"That is longer than {limit:,} characters. Shorten it.", f"超过了{limit}个字符，请缩短。")
        )
    return " ".join(text.encode(errors="replace").decode().split())


def local_time(context: Context, text: str) -> datetime:
    """An ISO 8601 date or time, on the local wall clock and without a zone."""
    try:
        parsed = datetime.fromisoformat(text.strip())
        if 1900 <= parsed.year < 3000:
            return parsed.astimezone(context.now().tzinfo).replace(tzinfo=None) if parsed.tzinfo else parsed
    except ValueError:
        pass
    raise AssistantError(
        context.say(
            f"'{text[:40]}' is not a date between 1900 and 2999. Write it like 2030-03-05 or 2030-03-05T13:00.",
            f"“{text[:40]}”不是1900年到2999年之间的日期。请写成 2030-03-05 或 2030-03-05T13:00。",
        )
    )


def local_day(context: Context, text: str) -> date:
    return local_time(context, text).date()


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
        shown.append(context.say(f"{more:,} more", f"另外{more}个"))
    return wording.joined(shown, context.language, last)


def _singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 4 and word.endswith(("oes", "xes", "ches", "shes", "sses")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def _is_misspelling(said: str, name: str) -> bool:
    # "15 minutes" is no misspelling of "5 minutes", nor "goat milk" of "oat milk", nor 周三 of 周四.
    if not said.isascii() or any(map(str.isdigit, said + name)):
        return False
    said_words, name_words = said.split(), name.split()
    return len(said_words) == len(name_words) and all(
        one[0] == other[0] and difflib.SequenceMatcher(None, one, other).ratio() >= _TYPO_SIMILARITY
        for one, other in zip(said_words, name_words, strict=True)
    )
