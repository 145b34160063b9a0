"""Finds the wake word at the start of a text, even if it was misheard a little."""

import functools
import re
from collections.abc import Iterable, Sequence

from assistant.locales import in_any_language, pattern
from assistant.text import CJK

_WORD = re.compile(rf"[{CJK}]|(?:(?![{CJK}])[\w'’])+")
_LETTERS_FOR_EACH_ERROR = 4
# A wake word this long may have one more error if punctuation sets it off: "Assisted, what time is it?"
_LONG_LETTERS = 9
# "A sister" and "insistent" share this percentage with "assistant", as does one sentence of a meeting in seventy.
_NEAR_PERCENT, _LEAST_NEAR_LETTERS = 62, 6
_CALL_WORDS = 8


def after_wake_word(text: str, wake_words: Iterable[str]) -> str | None:
    """The rest of the text if it starts with a wake word, which a greeting may precede. Otherwise None."""
    from rapidfuzz.distance import Levenshtein

    greeting = re.match(rf"\W*(?:{pattern('listening', 'greetings')}(?:\b|(?<=[{CJK}]))\W*)*", text, re.IGNORECASE)
    candidates = []
    for wake_word in wake_words:
        wanted = _spelling(_WORD.findall(wake_word))
        allowed = len(wanted) - 2 if re.match(f"[{CJK}]", wanted) else len(wanted) // _LETTERS_FOR_EACH_ERROR
        for start in {0, greeting.end() if greeting else 0}:
            found = list(_WORD.finditer(text, start, start + 3 * len(wanted)))
            for count, last in enumerate(found, 1):
                heard, rest = _spelling(each[0] for each in found[:count]), text[last.end() :]
                errors = Levenshtein.distance(heard, wanted)
                stands_alone = len(wanted) >= _LONG_LETTERS and rest.startswith((",", "."))
                near = (
                    errors <= min(allowed, 2) + stands_alone
                    and heard[0] == wanted[:1]
                    and not _continues_a_sentence(rest)
                )
                if not errors or near:
                    candidates.append((errors, rest))
    return min(candidates)[1].lstrip(" ,.:;!?-—，。：；！？、") if candidates else None


def near_wake_words(words: Sequence[str], wake_words: Sequence[str]) -> list[int]:
    """The indices at which the words have a wake word, or something that a second hearing might take for one."""
    from rapidfuzz.fuzz import ratio

    def sound(text: str) -> str:
        return re.sub(r"(.)\1", r"\1", _spelling(_WORD.findall(text)))

    def is_near(run: Sequence[str]) -> bool:
        heard = [each for count in (1, 2, 3) if len(each := sound("".join(run[:count]))) >= _LEAST_NEAR_LETTERS]
        is_alike = any(ratio(each, sound(wake_word)) >= _NEAR_PERCENT for each in heard for wake_word in wake_words)
        return is_alike or after_wake_word("".join(run).strip(), wake_words) is not None

    return [index for index in range(len(words)) if is_near(words[index : index + _CALL_WORDS])]


def word_starts(text: str) -> list[int]:
    return [word.start() for word in _WORD.finditer(text)]


def _continues_a_sentence(rest: str) -> bool:
    return bool(re.match(rf" {pattern('listening', 'continues_a_sentence')}\b", rest, re.IGNORECASE))


def _spelling(parts: Iterable[str]) -> str:
    return "".join(parts).casefold().translate(_sound_alike())


@functools.cache
def _sound_alike() -> dict[int, str]:
    """Maps each character to the first of those that sound like it."""
    return {ord(each): group[0] for group in in_any_language("listening", "sound_alike") for each in group}
