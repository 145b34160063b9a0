"""Writes spoken numerals in digits, and spoken addresses in symbols."""

import re
from typing import Any

from assistant.locales import Language, word_lists
from assistant.text import HAN

_WORD = re.compile(rf"[{HAN}〇]|[^\W{HAN}]+")


def written(said: str, form: str, language: Language) -> str:
    """The words in the form that a rule names. Raises `ValueError` if they are no numeral."""
    spellings = word_lists(language, "dictation").get("spellings", {})
    said = said.lower()
    match form:
        case "address":
            return "".join(spellings.get("symbols", {}).get(word, word) for word in said.split())
        case "digits":
            return _digits(said, language, spellings)
        case "telephone":
            digits = _digits(said, language, spellings)
            if "," in said and digits in "01234567890 109876543210":
                raise ValueError("counting")
            return (
                str(spellings["telephones"].get(str(len(digits)), "#" * len(digits))).replace("#", "{}").format(*digits)
            )
        case "ordinal":
            from text_to_num import alpha2digit

            return str(alpha2digit(said, language, threshold=0))
    if said[0].isdecimal():
        return said.zfill(2) if form == "padded" else said
    whole, _, fraction = said.partition(spellings["point"])
    value = _integer(whole, language, spellings)
    text = {"plain": str(value), "padded": f"{value:02}", "number": f"{value:,}"}[form]
    text = text.replace(",", spellings.get("thousands", ""))
    return f"{text}{spellings.get('decimal', '.')}{_digits(fraction, language, spellings)}" if fraction else text


def _integer(said: str, language: Language, spellings: dict[str, Any]) -> int:
    words = [word for word in _WORD.findall(said) if word not in (spellings.get("and"), spellings.get("one"))]
    if re.match(f"[{HAN}]", said):
        import cn2an

        try:
            return int(cn2an.cn2an("".join(words), "normal"))
        except KeyError:
            raise ValueError(said) from None
    from text_to_num import text2num

    return int(text2num(" ".join(words), language))


def _digits(said: str, language: Language, spellings: dict[str, Any]) -> str:
    """Each numeral in turn, so that none is gained or lost: "twenty oh five" is 2005."""
    numerals: list[str] = []
    times, takes_unit = 1, False
    for word in _WORD.findall(said):
        if word in spellings.get("repeats", {}):
            times = spellings["repeats"][word]
            continue
        numeral = (
            word if word.isdecimal() else spellings["digits"].get(word) or str(_integer(word, language, spellings))
        )
        if takes_unit and re.fullmatch("[1-9]", numeral):
            numeral = numerals.pop()[0] + numeral
        numerals.append(numeral * times)
        times, takes_unit = 1, bool(re.fullmatch("[2-9]0", numeral))
    return "".join(numerals)
