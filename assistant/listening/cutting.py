"""Cuts a command out of a text that may have another talker's words at both ends.

A speaker's first and last words are often no louder than the talker, so no single word is dropped for being soft.
"""

import re
from collections.abc import Sequence

from assistant.audio.files import Samples
from assistant.listening.frames import frames_in
from assistant.listening.sentences import WORD_START, is_unfinished
from assistant.listening.voice_measures import sound_different
from assistant.listening.wake import after_wake_word
from assistant.locales import pattern
from assistant.speech.recogniser import Heard, TimedWord, text_of
from assistant.text import ends_sentence

# Word times are no more exact than this.
_SLACK_SECONDS = 0.1
# Enough for a greeting, the wake word and the word after it.
_CALL_WORDS = 8
# A gap this long between two words may be a change of speaker.
_TURN_GAP_SECONDS = 0.15
# Two voices are compared over this much speech each, and no less than that.
_COMPARED_FRAMES, _LEAST_COMPARED_FRAMES = frames_in(3), frames_in(0.5)


def nearer_words(heard: Heard, start_seconds: float, end_seconds: float, wake_words: Sequence[str]) -> Heard:
    """The voice stood out between those times. Drops what came before its wake word, and whole sentences after it."""
    if heard.rejected or not heard.words:
        return heard
    words = heard.words[_wake_word_index(heard, start_seconds, wake_words) or 0 :]
    for count, word in enumerate(words):
        if word.start > end_seconds and _is_whole(words[:count], wake_words):
            return Heard.of(words[:count], heard.language)
    return Heard.of(words, heard.language)


def addressed_turn(heard: Heard, frames: Sequence[Samples], first_frame: int, wake_words: Sequence[str]) -> Heard:
    """If a new speaker takes a turn with the wake word, that turn alone. `frames` are the last of the text's audio."""
    words = heard.words
    if heard.rejected or after_wake_word(heard.text, wake_words) is not None:
        return heard

    def is_new_turn(index: int) -> bool:
        previous, word = words[index - 1 : index + 1]
        if not (re.search(r"\W$", previous.text) or word.start - previous.end >= _TURN_GAP_SECONDS):
            return False
        at = max(frames_in(word.start) - first_frame, 0)
        before, after = frames[max(at - _COMPARED_FRAMES, 0) : at], frames[at : at + _COMPARED_FRAMES // 2]
        return min(len(before), len(after)) >= _LEAST_COMPARED_FRAMES and sound_different(before, after)

    for start in range(1, len(words)):
        is_call = after_wake_word(text_of(words[start : start + _CALL_WORDS]), wake_words) is not None
        if is_call and not _makes_a_noun(words[:start]) and is_new_turn(start):
            ends = (end for end in range(start + 1, len(words)) if _is_whole(words[start:end], wake_words))
            return Heard.of(words[start : next(filter(is_new_turn, ends), None)], heard.language)
    return heard


def calls_assistant(heard: Heard, start_seconds: float, wake_words: Sequence[str]) -> bool:
    """Whether the voice that began at that time began with the wake word."""
    if heard.rejected:
        return False
    if not heard.words:
        return after_wake_word(heard.text, wake_words) is not None
    return _wake_word_index(heard, start_seconds, wake_words) is not None


def _wake_word_index(heard: Heard, start_seconds: float, wake_words: Sequence[str]) -> int | None:
    """Only the talker's words may come before it."""
    for index, word in enumerate(heard.words):
        if after_wake_word(text_of(heard.words[index:]), wake_words) is not None:
            return None if _makes_a_noun(heard.words[:index]) else index
        if word.end > start_seconds + _SLACK_SECONDS:
            break
    return None


def _makes_a_noun(before: Sequence[TimedWord]) -> bool:
    """Whether a wake word after these words is an ordinary noun, as in "my assistant"."""
    determiner = rf"{WORD_START}{pattern('listening', 'determiners')}$"
    return bool(re.search(determiner, text_of(before[-2:]), re.IGNORECASE))


def _is_whole(words: Sequence[TimedWord], wake_words: Sequence[str]) -> bool:
    return ends_sentence(text := text_of(words)) and not is_unfinished(text, wake_words)
