"""Whole numbers, decimals and ordinals, in digits or words. Libraries see nothing but one isolated numeral."""

import functools
import re

from assistant.commands.sentence import Sentence
from assistant.commands.templates import resolve
from assistant.locales import Language

_MAX_WORDS = 16
_MAX_DIGITS = 30


def read_integer(sentence: Sentence, start: int) -> dict[int, int]:
    """Only the longest reading, so that "twenty five" is never twenty and then five."""
    word = sentence.word(start)
    if word.isdecimal():
        return {start + 1: int(word)} if len(word) <= _MAX_DIGITS else {}
    pieces: list[str] = []
    ends = [start]
    while len(pieces) < _MAX_WORDS and (found := sentence.match("numeral", ends[-1])):
        if pieces and sentence.tokens[ends[-1]].after_pause:
            break
        pieces.append(resolve(found[max(found)]).get("value", sentence.words[ends[-1]]).lower())
        ends.append(max(found))
    for count in range(len(pieces), 0, -1):
        if (value := spelled_number(tuple(pieces[:count]), sentence.book.language)) is not None:
            return {ends[count]: value}
    return {}


def read_decimal(sentence: Sentence, start: int) -> dict[int, float]:
    word = sentence.word(start)
    if "." in word and word[-1].isdecimal():
        return {start + 1: float(word)} if len(word) <= _MAX_DIGITS else {}
    wholes = sentence.read("integer", start)
    if not wholes and _follows_numeral(sentence, start):  # The "point nine" of "six point nine" is no number.
        return {}
    for point, whole in (wholes or {start: 0}).items():
        for end in sentence.match("decimal_point", point):
            digits = ""
            while len(digits) < _MAX_DIGITS and (found := sentence.read("digit", end)):
                if digits and sentence.tokens[end].after_pause:  # The next number of a series.
                    break
                end, digit = found.popitem()
                digits += str(digit)
            if digits:
                return {end: float(f"{whole}.{digits}")}
    return {}


def _follows_numeral(sentence: Sentence, start: int) -> bool:
    is_joined = 0 < start < len(sentence) and not sentence.tokens[start].after_pause
    return is_joined and bool(sentence.match("numeral", start - 1))


def read_fraction(sentence: Sentence, start: int) -> dict[int, float]:
    parts = {end: resolve(bound) for end, bound in sentence.match("fraction_parts", start).items()}
    proper = {end: part for end, part in parts.items() if part.get("above", 1) < part["below"]}
    return {end: part.get("whole", 0) + part.get("above", 1) / part["below"] for end, part in proper.items()}


@functools.lru_cache(maxsize=1024)
def spelled_number(pieces: tuple[str, ...], language: Language) -> int | None:
    try:
        return _OWN_NUMERALS[language](pieces) if language in _OWN_NUMERALS else _in_words(" ".join(pieces), language)
    except (ValueError, KeyError):  # cn2an raises either for what is no numeral.
        return None


def with_digits(text: str, language: Language) -> str:
    """The text with each spelled number as digits."""
    if own := _NUMERAL_PATTERNS.get(language):
        return re.sub(own, lambda found: str(spelled_number(tuple(found[0]), language) or found[0]), text)
    from text_to_num import alpha2digit

    return str(alpha2digit(text, language, threshold=0))


def _in_words(numeral: str, language: Language) -> int:
    """The library knows the numerals of several European languages."""
    from text_to_num import text2num

    return int(text2num(numeral, language))


def _english(pieces: tuple[str, ...]) -> int | None:
    numeral = " ".join(pieces)
    # "And" belongs to "two hundred and five", but not to "twenty and five".
    if pieces[-1] == "and" or re.search(r"(?<!hundred )(?<!thousand )(?<!illion )\band\b", numeral):
        return None
    return _in_words(numeral.replace(" and ", " "), "en")  # Version 2.5 refuses the "and".


def _chinese(pieces: tuple[str, ...]) -> int | None:
    import cn2an

    numeral = "".join(pieces)
    # Digits in a row are a year or a padded minute; two alone, as in 五六, are a rough guess.
    if len(numeral) == 2 and not set(numeral) & set("零十百千万亿"):
        return None
    return int(cn2an.cn2an(numeral, "normal"))


_OWN_NUMERALS = {"en": _english, "zh": _chinese}
_NUMERAL_PATTERNS = {"zh": "[一二两三四五六七八九十][零一二两三四五六七八九十百千]*"}
