"""Reads the reply to "which one?"."""

import re
from collections.abc import Sequence

from assistant.commands.numerals import with_digits
from assistant.commands.tokens import words_of
from assistant.locales import language_of, pattern
from assistant.tools.builtin.arguments import PLACES, Choice, name_key

_AROUND = re.compile(rf"^(?:{pattern('commands', 'before_choice')}\W*)+|(?:\W*{pattern('commands', 'after_choice')})+$")


def picked(reply: str, choices: Sequence[Choice]) -> list[Choice] | None:
    """What the reply names by its words or its place. Empty if it still fits several; None if it is no answer."""
    said = _AROUND.sub("", reply.casefold().strip(" .!。！"))
    if re.fullmatch(pattern("commands", "every_choice"), said):
        return list(choices)
    if (place := PLACES.get(name_key(said).replace(" ", ""))) is not None:
        return list(choices[place:][:1])
    if fitting := _named(said, choices) or _named(with_digits(said, language_of(said)), choices):
        # "Pasta" is the pasta timer, although the pasta sauce timer has that word too.
        return [one for one in fitting if all(one is other or _words_of(one) < _words_of(other) for other in fitting)]
    return [choice for number, choice in enumerate(choices, 1) if said == str(number)] or None


def _named(said: str, choices: Sequence[Choice]) -> list[Choice]:
    return [choice for choice in choices if said and _words(said) <= _words_of(choice)]


def _words_of(choice: Choice) -> set[str]:
    return _words(f"{choice.label} {choice.other_words}")


def _words(text: str) -> set[str]:
    return set(name_key(" ".join(words_of(text))).split())
