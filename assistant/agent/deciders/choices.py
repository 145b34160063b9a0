"""Reads the reply to "which one?"."""

import re
from collections.abc import Sequence

from assistant.commands.numerals import spelled_number
from assistant.commands.tokens import words_of
from assistant.locales import language_of
from assistant.tools.builtin.arguments import PLACES, Choice, name_key

_AROUND = re.compile(
    r"^(?:(?:um+|uh+|oh|just|please|i meant?|it's|number)\b\W*|就|是|我是说)+"
    r"|(?:\W*(?:\b(?:please|thanks|one|ones)|那个|那条|吧|啊))+$"
)
_HAN_NUMERAL = re.compile("[一二两三四五六七八九十][零一二两三四五六七八九十百千]*")
_EVERY = re.compile(r"(?:both|all)(?: of them)?|全部|所有|(?:两个|全)?都(?:要|是|取消|删掉?|暂停)?")


def picked(reply: str, choices: Sequence[Choice]) -> list[Choice] | None:
    """What the reply names by its words or its place. Empty if it still fits several; None if it is no answer."""
    said = _AROUND.sub("", reply.casefold().strip(" .!。！"))
    if _EVERY.fullmatch(said):
        return list(choices)
    if (place := PLACES.get(name_key(said).replace(" ", ""))) is not None:
        return list(choices[place:][:1])
    if fitting := _named(said, choices) or _named(_with_digits(said), choices):
        # "Pasta" is the pasta timer, although the pasta sauce timer has that word too.
        return [one for one in fitting if all(one is other or _words_of(one) < _words_of(other) for other in fitting)]
    return [choice for number, choice in enumerate(choices, 1) if said == str(number)] or None


def _named(said: str, choices: Sequence[Choice]) -> list[Choice]:
    return [choice for choice in choices if said and _words(said) <= _words_of(choice)]


def _words_of(choice: Choice) -> set[str]:
    return _words(f"{choice.label} {choice.other_words}")


def _words(text: str) -> set[str]:
    return set(name_key(" ".join(words_of(text))).split())


def _with_digits(text: str) -> str:
    if language_of(text) == "zh":
        return _HAN_NUMERAL.sub(lambda found: str(spelled_number(tuple(found[0]), "zh") or found[0]), text)
    from text_to_num import alpha2digit

    return str(alpha2digit(text, "en", threshold=0))
