"""Tells whether a text holds a credential: a password, a PIN, a door code.

It never looks for where the value ends, because such a text is withheld whole. It errs towards yes: naming a
credential is enough, unless the text plainly only asks or speaks about one. It goes by wording alone, because the
embedder rates an unmarked secret no nearer to credentials than it rates a command.
"""

import functools
import re
import unicodedata
from enum import IntEnum

from assistant.agent.redaction import REDACTED
from assistant.locales import pattern
from assistant.text import is_question, sentences, words

WITHHELD = "[withheld]"

_NEAR_CHARACTERS = 40
# A word joined to digits or symbols, such as orchid77, that is no part of an address, a path or a file's name.
_PASSWORD_LIKE = r"""(?ax) (?<![\w@/\\.-]) (?![0-9a-f]{8,40}\b) (?=[\w!@\#$%&*-]{7})
    (?: [A-Za-z]{4,40}[!@\#$%&*]?\d{2} | [A-Za-z]{2,40}[!@\#$%&*]?\d{4} | \d{2,8}[A-Z][a-z]{3}
      | [A-Za-z]{3,40}\d[!@\#$%&*] | [A-Za-z]{4,40}[!@$%&*\#]\d | [A-Z][a-z]{1,40}\d[A-Z][a-z]{2}
      | [A-Za-z]{1,40}[\d@$][A-Za-z]{1,40}[\d!@\#$%&*] | [A-Za-z]{4,40}[\d!\#$%*][A-Za-z]{3} | (?:[a-z]{3,20}-){2,8}\d
    ) [\w!@\#$%&*]{0,40}+ (?![./-]\w)"""
_YEAR_OR_SHORT = r"(?:19|20)\d\d|\d{3}|(?=.*[a-zA-Z]).{4}"


class Origin(IntEnum):
    """Where a text comes from. The further down, the less it takes for it to be withheld."""

    # Documents and programs' output are full of words that look like passwords.
    OUTSIDE = 0
    SAID = 1
    STORED = 2


def holds_credential(text: str, origin: Origin = Origin.SAID, *, after: str = "") -> bool:
    """`after` is what was said just before, which may have named the credential that this text gives."""
    written, text = text, _plain(text)
    lists = ("names", "hints") if origin == Origin.OUTSIDE else ("names", "hints", "weak_hints")
    if any(_code_near(text, word) for name in lists for word in _regex(name).finditer(text)):
        return True
    if _regex("names").search(text) and (_given().search(text) or any(map(_names_one, sentences(text)))):
        return True
    if origin == Origin.OUTSIDE:
        return False
    if origin == Origin.STORED or _opening().match(text):
        if any(map(_has_unexplained_code, sentences(written))):
            return True
    elif _is_inquiry(text):
        return False
    return bool(re.search(_PASSWORD_LIKE, text)) or _supplies(_plain(after), text)


def asks_for_credential(text: str) -> bool:
    """Whether it is a question such as "what's the door code?", and no request for advice."""
    text = _plain(text)
    names_one = _regex("names").search(_regex("in_general").sub(" ", text))
    return bool(names_one and _is_inquiry(text) and not _regex("advice").search(text))


def fact_to_keep(instruction: str) -> str:
    """What an instruction that holds a credential wants remembered, letter for letter. Empty if it wants else."""
    if opening := _opening().match(instruction):
        return instruction[opening.end() :]
    text = _plain(instruction)
    if _regex("keep").search(text):
        return instruction
    # A sentence that is about the credential names it early.
    name = _regex("names").search(text)
    states_one = name and len(words(text[: name.start()])) <= 6 and (_given().search(text) or _code().search(text))
    return instruction if states_one and not (_is_inquiry(text) or _regex("request").search(text)) else ""


def _names_one(sentence: str) -> bool:
    if _is_inquiry(sentence) and not _wants_kept(sentence):
        return False
    return bool(_regex("names").search(_regex("in_general").sub(" ", sentence)))


def _wants_kept(sentence: str) -> bool:
    return bool(_regex("keep").search(sentence) and not _regex("advice").search(sentence))


def _is_inquiry(text: str) -> bool:
    return is_question(text) or bool(_regex("inquiry").match(text.strip()))


def _has_unexplained_code(sentence: str) -> bool:
    codes = (code[0] for code in _code().finditer(_plain(sentence)))
    return not (all(re.fullmatch(_YEAR_OR_SHORT, code) for code in codes) or _regex("explains_code").search(sentence))


def _supplies(before: str, reply: str) -> bool:
    """Whether the reply gives a credential that was just spoken of: "no, 4418", or a word after "which password?"."""
    if not _regex("names").search(before):
        return False
    question = [each for each in sentences(before) if each.strip()][-1]
    return bool(_code().search(reply)) or (asks_for_credential(question) and len(words(reply)) <= 4)


def _code_near(text: str, word: re.Match[str]) -> bool:
    return bool(_code().search(text, max(0, word.start() - _NEAR_CHARACTERS), word.end() + _NEAR_CHARACTERS))


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("_", " ")
    # JSON writes a line break as two characters, and nothing in a timestamp is a code.
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.+-]+", "~", text.replace("\\n", "\n"))
    if REDACTED in text:
        # A value that is all there is to its field has gone already.
        text = re.sub(rf"""\w{{1,40}}"? ?[:=] ?"?{re.escape(REDACTED)}(?="[,}}\n]|"?$|\n)""", " ", text)
    return _regex("harmless").sub("~", text)


@functools.cache
def _code() -> re.Pattern[str]:
    """Three digits or more, written or spoken, that are no date or amount; or letters mixed with digits."""
    digit, after = pattern("credentials", "digits"), pattern("credentials", "after_amount")
    number = rf"(?<![\w$€£¥.:/-])(?!\d{{4}}-\d\d-\d\d)\d(?:[ -]?\d){{2,30}}+(?![:/%]|[.,]\d| ?{after})"
    mixed = rf"\b(?!\d+(?:st|nd|rd|th|s|{after})\b)(?=[a-z]{{0,30}}\d)(?=\d{{0,30}}[a-z])[a-z\d]{{4,40}}\b"
    return re.compile(rf"{number}|{mixed}|(?:{digit}[ ,-]{{0,2}}){{3}}", re.ASCII | re.IGNORECASE)


@functools.cache
def _opening() -> re.Pattern[str]:
    """Such as "could you remember that"."""
    before, keep, after = (_regex(name).pattern for name in ("before_keep", "keep", "after_keep"))
    gap = r"[\s,:，：]*"
    return re.compile(rf"(?:{before}{gap})*{keep}{gap}(?:{after}{gap})*", re.ASCII | re.IGNORECASE)


@functools.cache
def _given() -> re.Pattern[str]:
    return re.compile(_regex("names").pattern + _regex("gives").pattern, re.ASCII | re.IGNORECASE)


@functools.cache
def _regex(name: str) -> re.Pattern[str]:
    """ASCII rules, so that a Latin word also ends where a Chinese character starts."""
    source = pattern("credentials", name)
    for mark, other in (("{lock}", "locks"), ("{name}", "names")):
        if mark in source:
            source = source.replace(mark, _regex(other).pattern)
    return re.compile(source.replace("{code}", f"(?:{_code().pattern})"), re.ASCII | re.IGNORECASE)
