"""Chinese as the user would write it."""

import functools
import re
from typing import Any

from assistant.locales import in_any_language
from assistant.text import HAN

_AFTER_HAN = re.compile(rf"(?<=[{HAN}])[,?!:;] *")
_FULL_WIDTH = str.maketrans(",?!:;", "，？！：；", " ")


def in_usual_script(text: str, language: str) -> str:
    """Chinese in Simplified characters, with its own punctuation."""
    if not (table := dict(in_any_language("speech", "converted")).get(language)):
        return text
    return _AFTER_HAN.sub(lambda mark: mark[0].translate(_FULL_WIDTH), _converter(table).convert(text))


@functools.cache
def _converter(table: str) -> Any:
    import opencc

    return opencc.OpenCC(table)
