"""What an instruction asks for, told from its wording. It decides how strictly the answer's claims are read."""

import re
from typing import Literal

# "status" asks about what was done before; "words" asks for an explanation or a story.
Wish = Literal["action", "translation", "status", "words", "unclear"]

_WORDING: dict[Wish, str] = {
    "action": r"""(?:^|[.,;?!]\s|\b(?:and|then|also|please|(?:can|could|would|will|don't)\ you|about\ you)\s)
        (?:set|send|e-?mail|text|message|call|add|save|note|remind|remember|delete|remove|cancel|clear|open|book|order
            |pay|refund|post|publish|turn|put)\b
        | (?:^|[，。]|然后|并|再|请|帮我)(?:设|定|发|删|取消|保存|打开|添加|记|预订|退)(?!.?[好了义])
        | 发给|加到|存到|提醒我""",
    "translation": r"\btranslate\b | \bhow\ (?:do|would)\ (?:you|i)\ say\b | \bproofread\b | 翻译 | [文语]怎么说",
    "status": r"""^\W*(?:did|have|has|is|are|was|were|thanks?)\b | \b(?:did|have)\ you\b | 了[吗没] | 谢""",
    "words": r"""^\W*(?:who|why|when|where|which|(?:what|how)(?!\ about)|explain|describe|tell\ me\ about)\b
        | \b(?:story|poem|joke|song|lyrics|essay|example)\b
        | 为什么 | 怎么 | 如何 | 什么是 | 是什么 | 是谁 | 解释 | 介绍 | 故事 | 诗""",
}


def wish_of(instruction: str) -> Wish:
    """The first kind that fits."""
    return next((wish for wish, wording in _WORDING.items() if re.search(wording, instruction, re.I | re.X)), "unclear")
