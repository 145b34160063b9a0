"""Cuts the nearer voice's words out of a text that may have another talker's at both ends.

A speaker's first and last words are often no louder than the talker, so no single word is dropped for being soft.
"""

import re
from collections.abc import Sequence

from assistant.listening.sentences import WORD_START, is_unfinished
from assistant.listening.wake import after_wake_word
from assistant.locales import pattern
from assistant.speech.recogniser import Heard, text_of
from assistant.text import ends_sentence

# Word times are no more exact than this.
_SLACK_SECONDS = 0.1


def nearer_words(heard: Heard, start_seconds: float, end_seconds: float, wake_words: Sequence[str]) -> Heard:
    """The voice stood out between those times. Drops what came before its wake word, and whole sentences after it."""
    if heard.rejected or not heard.words:
        return heard
    words = heard.words[_wake_word_index(heard, start_seconds, wake_words) or 0 :]
    for count, word in enumerate(words):
        text = text_of(words[:count])
        if word.start > end_seconds and ends_sentence(text) and not is_unfinished(text, wake_words):
            return Heard.of(words[:count], heard.language)
    return Heard.of(words, heard.language)


def calls_assistant(heard: Heard, start_seconds: float, wake_words: Sequence[str]) -> bool:
    """Whether the voice that began at that time began with the wake word."""
    if heard.rejected:
        return False
    if not heard.words:
        return after_wake_word(heard.text, wake_words) is not None
    return _wake_word_index(heard, start_seconds, wake_words) is not None


def _wake_word_index(heard: Heard, start_seconds: float, wake_words: Sequence[str]) -> int | None:
    """Only the talker's words may come before it, and none that makes it a noun, as in "my assistant"."""
    for index, word in enumerate(heard.words):
        if after_wake_word(text_of(heard.words[index:]), wake_words) is not None:
            determiner = rf"{WORD_START}{pattern('listening', 'determiners')}$"
            return None if re.search(determiner, text_of(heard.words[:index]), re.IGNORECASE) else index
        if word.end > start_seconds + _SLACK_SECONDS:
            break
    return None
