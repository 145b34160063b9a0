"""Facts about text that several layers need."""

import functools
import json
import re

from assistant.locales import in_any_language, pattern

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
CJK = HAN + "\u3040-\u30ff\uac00-\ud7af"

_WORD = re.compile(rf"[{CJK}]|(?:(?![{CJK}])[^\W_])+(?:'[a-z]+)?")
# Control characters, lone surrogates and direction overrides can all make a terminal show something else.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def words(text: str) -> list[str]:
    """Lower-case words without punctuation; each CJK character is a word."""
    return _WORD.findall(text.casefold().replace("’", "'"))


def spoken_words(text: str) -> float:
    """About how many words are said; a word of a script without spaces has two characters."""
    return sum(0.5 if re.match(f"[{CJK}]", word) else 1 for word in words(text))


def sentences(text: str) -> list[str]:
    """The text cut after each sentence and line. The pieces join to the text again, and the last may be empty."""
    return _sentence_end().split(text)


def ends_sentence(text: str) -> bool:
    return len(pieces := sentences(text.rstrip() + " ")) > 1 and not pieces[-1].strip()


@functools.cache
def _sentence_end() -> re.Pattern[str]:
    # An initial or an abbreviation ends in a full stop too.
    abbreviations = "".join(rf"(?<!\b{each}\.)" for each in in_any_language("conversation", "abbreviations"))
    stop, closing = "[.!?…।؟]", "[\"'”’)]"
    return re.compile(rf"(?:(?<={stop}){abbreviations}|(?<={stop}{closing}))(?=\s)|(?<=[。！？\n])(?!”)|(?<=[。！？]”)")


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def short_reply(text: str) -> str | None:
    """Which of "stop", "yes" and "no" the whole text amounts to, if any."""
    said = words(text)
    if len(said) > 8:
        return None
    polite = pattern("conversation", "polite")
    for meaning in ("stop", "yes", "no"):
        phrase = pattern("conversation", meaning)
        if re.fullmatch(rf"(?:{polite} )*{phrase}(?: (?:{phrase}|{polite}))*", " ".join(said)):
            return meaning
    return None


def count_tokens(value: object) -> int:
    """Tokens in a text or JSON value, erring high: one a digit or CJK character, one for three others."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    dense = sum(map(text.count, "0123456789")) + (0 if text.isascii() else len(re.findall(f"[{CJK}]", text)))
    return dense + (len(text) - dense) // 3 + 1


def encodable(text: str) -> str:
    """Text that can be stored and sent: the lone surrogates of an undecodable file name become U+FFFD."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def printable(text: str) -> str:
    """Text that a terminal shows as it is, never as an escape sequence."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))
