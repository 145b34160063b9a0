"""Decides, by their words, which utterances get through while the assistant speaks.

No canceller removes every echo. So nothing that the assistant is saying itself ever counts, however it was heard.
"""

import re
from collections.abc import Sequence

from assistant.listening.wake import after_wake_word, word_starts
from assistant.locales import pattern
from assistant.text import sentences, short_reply, words

OVERLAPPED = "heard while the assistant spoke"

# A text that shares this percentage of its letters with a stretch of the reply is that stretch, misheard.
_SAME_WORDS = 85
# A shorter sentence, such as "Ten minutes.", may well be the user's although the reply has it too.
_FEWEST_ECHOED_WORDS = 3


def is_echo(heard: str, said: str) -> bool:
    from rapidfuzz.fuzz import partial_ratio, ratio

    text, own = "".join(words(heard)), "".join(words(said))
    return (partial_ratio if len(text) <= len(own) else ratio)(text, own) >= _SAME_WORDS


def interruption(heard: str, said: str, wake_words: Sequence[str]) -> str:
    """The text from its wake word on, or all of a request such as "snooze". Empty if it is neither."""
    own = words(said)
    # An approval tells the user to say "Assistant, yes".
    if all(after_wake_word(said[start:], wake_words) is None for start in word_starts(said)):
        for start in word_starts(heard):
            if after_wake_word(heard[start:], wake_words) is not None:
                return "" if is_echo(heard[start:], said) else _before_echo(heard[start:], said, wake_words)
            if not set(words(heard[start:])[:1]) <= set(own):
                break
    requests = re.findall(rf"\b{pattern('listening', 'interruptions')}\b", " ".join(words(heard)))
    is_request = any(each.replace(" ", "") not in "".join(own) for each in requests)
    return heard if is_request and not is_echo(heard, said) else ""


def _before_echo(text: str, said: str, wake_words: Sequence[str]) -> str:
    """A command without the assistant's own sentences, which go on after the user has finished."""
    *before, last = [each for each in sentences(text) if each.strip()]
    command = "".join(before)
    is_own = len(words(last)) >= _FEWEST_ECHOED_WORDS and is_echo(last, said)
    if is_own and words(after_wake_word(command, wake_words) or ""):
        return _before_echo(command, said, wake_words)
    return text


def has_other_stop_word(heard: str, said: str) -> bool:
    """Whether a stop word was heard that is no part of what the assistant said, as "stop" is of "stopped"."""
    own, run = "".join(words(said)), words(heard)
    phrases = [run[start : start + count] for count in (1, 2) for start in range(len(run))]
    stops = [each for each in phrases if short_reply(" ".join(each)) == "stop"]
    # A longer phrase such as "stop it" counts only if its first word is no stop word already.
    return any("".join(each) not in own for each in stops if len(each) == 1 or not any([w] in stops for w in each))
