"""What the words alone say about an utterance: its length, and whether it is a stop word or plainly unfinished.

A recogniser puts a full stop after anything, so punctuation never shows that a sentence is over.
"""

import re
from collections.abc import Sequence

from assistant.listening.wake import after_wake_word
from assistant.locales import Language, language_of, pattern
from assistant.text import CJK, short_reply, words

WORD_START = rf"(?:\b|(?=[{CJK}]))"

_TRAILS_OFF = re.compile(r"(?:\.\.\.|…|[-–—+×÷*/])\W*$")
# Only the end of a sentence matters, and this keeps the patterns quick on any length.
_LAST_WORDS = 30


def spoken_length(text: str) -> int:
    """The number of letters and digits, without fillers. A CJK character counts two."""
    return sum(2 if re.match(f"[{CJK}]", word) else len(word.replace("'", "")) for word in _without_fillers(text))


def is_stop(text: str, wake_words: Sequence[str]) -> bool:
    """Whether the text is a stop word and nothing else, apart from a wake word and fillers."""
    return short_reply(" ".join(_without_fillers(_without_wake_word(text, wake_words)))) == "stop"


def is_unfinished(text: str, wake_words: Sequence[str]) -> bool:
    """Whether the text ends in a word that needs more, or is the wake word alone."""
    if not spoken_length(text) or short_reply(text):
        return False
    said = words(_without_wake_word(text, wake_words))[-_LAST_WORDS:]
    if not said or _TRAILS_OFF.search(text[-10:]):
        return True
    ending, language = re.sub(f"(?<=[{CJK}]) | (?=[{CJK}])", "", " ".join(said)), language_of(text)
    return _ends_with("unfinished_endings", ending, language) and not _ends_with("finished_endings", ending, language)


def _ends_with(list_name: str, text: str, language: Language) -> bool:
    return bool(re.search(rf"{WORD_START}{pattern('listening', list_name, language)}$", text))


def _without_fillers(text: str) -> list[str]:
    return [word for word in words(text) if not re.fullmatch(pattern("listening", "fillers"), word)]


def _without_wake_word(text: str, wake_words: Sequence[str]) -> str:
    rest = after_wake_word(text, wake_words)
    return text if rest is None else rest
