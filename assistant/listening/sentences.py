"""What the words alone say about an utterance: how long it is, and whether it is plainly unfinished.

A recogniser puts a full stop after anything, so punctuation never shows that a sentence is over.
"""

import re
from collections.abc import Sequence

from assistant.listening.wake import after_wake_word
from assistant.locales import language_of
from assistant.text import CJK, short_reply, words

# With the ways in which a recogniser spells a cough, a sneeze, a laugh or a sigh.
_FILLER = re.compile(
    r"u+h*m+|u+h+|e+r+m*|e+h+m*|a+h+|h+m+|m+h*m+|o+h+|huh|[嗯呃额唔啊哦噢]"
    r"|ahem|a+h?t?choo+|(?:h[aeo]h?){2,}|ha+h?|a+r*g+h+|u+g+h+|a+w+|s+h+|phew|pf+t*|[哈咳唉哎哼]"
)
_CJK = re.compile(f"[{CJK}]")
_TRAILS_OFF = re.compile(r"(?:\.\.\.|…|[-–—+×÷*/])\W*$")
# Only the end of a sentence matters, and this keeps the patterns quick on any length.
_LAST_WORDS = 30

_NUMBER = (
    r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|half)"
)
_ENGLISH_OPEN = re.compile(
    r"\b(?:"
    + "|".join(
        (
            r"u+h*m+|u+h+|e+r+m*",
            r"a|an|the|my|your|our|their|every|another",
            r"and|or|but|because|if|than|whether|unless|and then",
            r"to|for|of|with|about|at|from|into|onto|in|on|by|until|till|between|called|named|saying",
            r"i|i'm|i'd|i'll|i've|we're|it's|what's|where's|who's|when's|how's|there's|is|are",
            r"plus|minus|divided|multiplied|(?<=\d )(?:times|x|over)",
            r"(?:remember|forget|note|remind me|say|says) that",
            r"(?:remind|tell|give|show|wake) me(?: up)?",
            r"(?:can|could|would|will) you(?: please)?|^i (?:want|need|would like)|^i'd like|how (?:much|many)",
            r"^(?:(?:please|(?:can|could|would) you) )*(?:set|add|put|open|remind|remember|forget|make|create|remove"
            r"|delete|search|find|type|convert|calculate|change|call|tell|(?:turn|switch)(?: on| off)?|please)",
            # A last "to" or "for" is often written as the word that could end a sentence.
            r"(?:remind me\b.*|want|need|like|how) too|remind me(?: tomorrow| today| tonight| later)? (?:two|2)",
            r"(?:a|an) (?:timer|alarm|reminder) (?:four|4)",
            rf"(?:timer (?:for|of)|(?:remind|wake) me(?: up)? in)(?: {_NUMBER})+",
        )
    )
    + ")$"
)
_ENGLISH_CLOSED = re.compile(
    r"(?:"
    + "|".join(
        (
            # A preposition whose object came first: "what is it for", "what is the alarm set to".
            r"\b(?:what|what's|who|which|where)\b.*\b(?:it|this|that|you|they|set|made|come|\w{2,}ing|\w{3,}ed)"
            r" (?:for|to|of|with|about|from|at)",
            r"\b(?:what|what's|which|how)\b.*\b(?:it|this|that|i|you|we|they|is) (?:called|named|saying)",
            r"\b(?:what|who|where|when|how|which)(?: \S+)+ (?:it|this|that|you|we|they|there) (?:is|are)",
            r"\b(?:tell me|know|remember|find out) (?:what|who|where|when|how|which)(?: \S+)+ (?:is|are)",
            r"\b(?:who|where|how \w+) am i|\b(?:what|which) (?:day|date|list)\b.* on",
            # A particle: "turn it on", "is the oven on", "carry on".
            r"\b(?:turn|switch|leave|keep)(?: \S+){1,4} on",
            r"^(?:is|are)(?: \S+){1,3} on|\b(?:lights?|sound|audio|music) on",
            r"\b(?:go|going|hold|hang|carry|come|move|back|what's|what is) on|\b(?:log|sign|zoom|check|come) in",
            r"\b(?:that's|that is|this is) a|\b(?:vitamin|plan|option|letter) a|^forget that",
        )
    )
    + ")$"
)
_CHINESE_OPEN = re.compile(
    r"(?:"
    + "|".join(
        (
            r"[嗯呃]|那个|这个|就是|然后|还有|以及|或者|但是|因为|如果|而且|关于|叫做|一个|[设定订加建]个",
            r"(?<![一两几门火])把|(?<![暖温柔缓总饱平共])和|跟|给|从|往|(?<![现正存实自不还])在|(?<![不也对])是",
            r"(?:帮|替|给|提醒|告诉|叫|让)我|我[想要]|我想要|^请|请问|麻烦你?|能不能|可不可以",
            r"[调改设换加放移][到成为]|添加|[加减乘除][上去以]|[\d一二两三四五六七八九十百千万][加减乘除]|百分之",
            r"^(?:请|帮我|给我)*(?:打开|设置|设定|记住|记一下|记下|删除|删掉|搜索|查一下|查询|创建|新建|计算|算一下|提醒)",
            r"(?:[今明后昨每]天|上午|下午|晚上|早上|[京海市])的|(?:分钟|小时|秒钟?)(?:的|[以之]?后)",
        )
    )
    + ")$"
)
_CHINESE_CLOSED = re.compile(
    r"(?:[要放听欢除掉消过停住][这那]一?个|[下上哪后前]一个|换一?个|\w{2,}(?:告诉|[发念读]给)我)$"
)


def spoken_length(text: str) -> int:
    """Letters and digits, without fillers; a CJK character counts two."""
    said = (word for word in words(text) if not _FILLER.fullmatch(word))
    return sum(2 if _CJK.match(word) else len(word.replace("'", "")) for word in said)


def is_stop(text: str, wake_words: Sequence[str]) -> bool:
    said = [word for word in words(_request(text, wake_words)) if not _FILLER.fullmatch(word)]
    return short_reply(" ".join(said)) == "stop"


def is_unfinished(text: str, wake_words: Sequence[str]) -> bool:
    if not spoken_length(text) or short_reply(text):
        return False
    said = words(_request(text, wake_words))[-_LAST_WORDS:]
    if not said or _TRAILS_OFF.search(text[-10:]):
        return True
    if language_of(text) == "zh":
        joined = "".join(said)
        return bool(_CHINESE_OPEN.search(joined)) and not _CHINESE_CLOSED.search(joined)
    joined = " ".join(said)
    return bool(_ENGLISH_OPEN.search(joined)) and not _ENGLISH_CLOSED.search(joined)


def _request(text: str, wake_words: Sequence[str]) -> str:
    rest = after_wake_word(text, wake_words)
    return text if rest is None else rest
