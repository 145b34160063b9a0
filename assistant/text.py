"""Facts about text that several layers need."""

import json
import re
from typing import Literal

Language = Literal["en", "zh"]

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
CJK = HAN + "\u3040-\u30ff\uac00-\ud7af"

_HAN = re.compile(f"[{HAN}]")
_WORD = re.compile(rf"[{CJK}]|(?:(?![{CJK}])[^\W_])+(?:'[a-z]+)?")
# Control characters, lone surrogates and direction overrides can all make a terminal show something else.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

_POLITE = r"(?:please|thanks|thank you|now|just|请|吧|啊|了|谢 谢)"
_REPLIES = {
    "stop": r"stop(?: it| that| talking)?|be quiet|quiet|shut up|silence|enough|never ?mind|cancel(?: it| that)?"
    r"|停(?: 下 来?| 下| 止| 一 下)?|别 说|闭 嘴|安 静|算 了|取 消",
    "yes": r"yes|yeah|yep|sure|ok|okay|approved?|confirm(?:ed)?|go ahead|do it"
    r"|好(?: 的)?|是(?: 的)?|对|行|可 以|确 认|确 定|同 意|批 准",
    "no": r"no|nope|deny|denied|reject|don't(?: do it)?|do not|不(?: 要| 用| 行| 是| 同 意)?|拒 绝|别",
}


def language_of(text: str) -> Language:
    """The language to answer in. Mixed text such as "打开 Chrome" is Chinese."""
    return "zh" if _HAN.search(text) else "en"


def words(text: str) -> list[str]:
    """Lower-case words without punctuation; each CJK character is a word."""
    return _WORD.findall(text.casefold().replace("’", "'"))


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def short_reply(text: str) -> str | None:
    """Which of "stop", "yes" and "no" the whole text amounts to, if any."""
    said = words(text)
    if len(said) > 8:
        return None
    for meaning, phrase in _REPLIES.items():
        if re.fullmatch(rf"(?:{_POLITE} )*(?:{phrase})(?: (?:{phrase}|{_POLITE}))*", " ".join(said)):
            return meaning
    return None


def count_tokens(value: object) -> int:
    """Tokens in a text or JSON value, erring high: one a digit or CJK character, one for three others."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    dense = sum(map(text.count, "0123456789")) + (0 if text.isascii() else len(re.findall(f"[{CJK}]", text)))
    return dense + (len(text) - dense) // 3 + 1


def printable(text: str) -> str:
    """Text that a terminal shows as it is, never as an escape sequence."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))
