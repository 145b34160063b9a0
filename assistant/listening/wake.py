"""The wake word."""

import re
from collections.abc import Iterable

from assistant.text import CJK

_GREETING = re.compile(r"\W*(?:(?:hey|hi|hello|okay|ok|uh|um|oh)\b\W*|(?:嘿|嗨|喂|你好|嗯|哎)\W*)*", re.IGNORECASE)
_WORD = re.compile(rf"[{CJK}]|(?:(?![{CJK}])[\w'’])+")
_LETTERS_FOR_EACH_ERROR = 4
# Characters that sound like those of the default wake word, which a recogniser picks between by chance.
_SOUND_ALIKE = str.maketrans("住注祝驻柱主猪首守受", "助助助助助助助手手手")
# After a near miss these show a sentence about something else: "assistance was needed".
_CONTINUES_A_SENTENCE = re.compile(r" (?:is|was|are|were|has|had|of|to|from|with|in|for|by|and|the)\b", re.IGNORECASE)


def after_wake_word(text: str, wake_words: Iterable[str]) -> str | None:
    """The rest of the text if it starts with a wake word, misheard a little or not."""
    from rapidfuzz.distance import Levenshtein

    greeting = _GREETING.match(text)
    candidates = []
    for wake_word in wake_words:
        wanted = _spelling(_WORD.findall(wake_word))
        allowed = len(wanted) - 2 if re.match(f"[{CJK}]", wanted) else len(wanted) // _LETTERS_FOR_EACH_ERROR
        for start in {0, greeting.end() if greeting else 0}:
            found = list(_WORD.finditer(text, start, start + 3 * len(wanted)))
            for count, last in enumerate(found, 1):
                heard, rest = _spelling(each[0] for each in found[:count]), text[last.end() :]
                errors = Levenshtein.distance(heard, wanted)
                near = errors <= min(allowed, 2) and heard[0] == wanted[:1] and not _CONTINUES_A_SENTENCE.match(rest)
                if not errors or near:
                    candidates.append((errors, rest))
    return min(candidates)[1].lstrip(" ,.:;!?-—，。：；！？、") if candidates else None


def _spelling(parts: Iterable[str]) -> str:
    return "".join(parts).casefold().translate(_SOUND_ALIKE)
