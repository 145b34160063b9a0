"""Which stored thing the user's own words mean: "the tea one", "called the dentist", "the next alarm"."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from assistant.locales import in_any_language, pattern
from assistant.text import CJK, words
from assistant.tools.builtin.arguments import PLACES, best_matches, name_key

T = TypeVar("T")

# Anywhere but inside a word in Latin, Greek or Cyrillic letters. Wider classes take a tenth of a second to compile.
_BOUNDARY = r"(?!(?<=[0-9a-z\u00c0-\u052f])[0-9a-z\u00c0-\u052f])"
_RUN = rf"[{CJK}]+|[^\s{CJK}]+"


def meant(said: str, candidates: Iterable[T], name_of: Callable[[T], str]) -> list[T]:
    """Those that fit best. Every word that says something must be in the name, in some form."""
    candidates = list(candidates)
    exact = [each for each in candidates if name_of(each).casefold() == said.casefold()]
    if found := exact or best_matches(said, candidates, name_of):
        return found
    if is_blank(said):
        return []
    plain = without(said, "vague")
    return best_matches(plain, candidates, name_of) or [each for each in candidates if _holds(name_of(each), plain)]


def worth_comparing(said: str, names: Iterable[str]) -> list[str]:
    """A quick first cut of thousands of names: those that hold the start of every word that says something."""
    starts = [_stem(word)[:3] for word in words(without(said, "vague", "little_words"))]
    return [name for name in names if all(start in name.casefold() for start in starts)]


def without(said: str, *word_lists: str) -> str:
    """The text with spaces in place of the entries of those lists in `words/names.toml`."""
    for name in word_lists:
        said = re.sub(f"(?i){_BOUNDARY}{pattern('names', name)}{_BOUNDARY}", " ", said)
    return said.strip()


def is_blank(said: str) -> bool:
    """Whether it only points, as "that one" does."""
    return not words(without(said, "vague", "little_words"))


def is_only(said: str, word_list: str) -> bool:
    """Whether it says one of these words, and nothing else that matters."""
    # Longer entries hold shorter ones, so the whole is tried first.
    if said.strip().casefold() in in_any_language("names", word_list):
        return True
    return (rest := without(said, word_list)) != said.strip() and is_blank(rest)


def by_place(said: str, line: Sequence[T]) -> list[T] | None:
    """What "the second one" or "last" picks from a line; None if it names no place."""
    place = next((index for word, index in PLACES.items() if word in said.casefold() and _is_word(said, word)), None)
    return None if place is None else list(line[place:][:1])


def _is_word(said: str, word: str) -> bool:
    return is_blank(re.sub(f"(?i){re.escape(word)}", " ", said, count=1))


def _holds(name: str, said: str) -> bool:
    stems = [_stem(word) for word in words(name)]
    # "Standup" is "stand-up".
    known = {*stems, *map(_stem, map("".join, zip(words(name), words(name)[1:], strict=False)))}
    if _stem("".join(words(without(said, "little_words")))) in known:
        return True
    for run in re.findall(_RUN, without(said, "little_words")):
        if not (_is_made_of(run, name) if re.match(f"[{CJK}]", run) else known.issuperset(map(_stem, words(run)))):
            return False
    return True


def _is_made_of(run: str, name: str) -> bool:
    """Without spaces, words are unknown: each character must be in the name beside one of its neighbours."""
    return all(
        any(run[start : start + 2] in name for start in (index - 1, index) if 0 <= start <= max(0, len(run) - 2))
        for index in range(len(run))
    )


@functools.lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    word = dict(in_any_language("names", "irregular_forms")).get(word) or name_key(word)
    for ending, rest in in_any_language("names", "stem_endings"):
        word = re.sub(ending, rest, word)
    return word
