"""Keeps the loudspeakers out of what the microphone heard: first as sound, then as words."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from assistant.audio.echo_canceller import STEP_SAMPLES, EchoCanceller
from assistant.audio.echo_delay import echo_delay
from assistant.audio.echo_filter import LinearEchoFilter
from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.listening.barge_in import is_echo
from assistant.listening.echo import without_traces
from assistant.listening.wake import after_wake_word, word_starts
from assistant.meetings.timeline import Timeline
from assistant.speech.recogniser import TimedWord, text_of
from assistant.text import words

# The two sources arrive separately, so the echo may seem to come this much before its sound.
EARLIEST_ECHO_SAMPLES = round(0.3 * SAMPLE_RATE)
LATEST_ECHO_SAMPLES = SAMPLE_RATE - EARLIEST_ECHO_SAMPLES
_COMPARED_SAMPLES = 2 * SAMPLE_RATE - 1
_SEARCH_EVERY_SAMPLES, _CHECK_EVERY_SAMPLES = SAMPLE_RATE // 2, SAMPLE_RATE
_LEAD_SAMPLES = round(0.03 * SAMPLE_RATE)
_RINGING_SAMPLES = SAMPLE_RATE // 2
_SILENT_PEAK = 1e-3
# A voice over the echo keeps the way open through its weaker sounds.
_OPEN_SAMPLES = round(0.25 * SAMPLE_RATE)
_SAME_MOMENT_SECONDS = 0.8
_LONGEST_MISREADING = 3
# Less than this, such as "yes", is found in almost any text.
_LEAST_TELLING_BYTES = 5


class NearSound(NamedTuple):
    """The microphone's audio from `position` on, without the echo.

    `suppressed` has lost parts of words too, and only tells when someone speaks.
    """

    position: int
    samples: Samples
    suppressed: Samples


class CallEcho:
    """Measures how late the system's sound reaches the microphone, and cancels it. With headphones it does nothing."""

    def __init__(self, system: Timeline) -> None:
        self._system = system
        self._microphone = Timeline()
        self._canceller = EchoCanceller()
        self._cleaned_to = self._measured_at = self._open_until = 0
        self.forget_room()

    def forget_room(self) -> None:
        """The output has changed, perhaps to headphones."""
        self._delay: int | None = None
        self._filter = LinearEchoFilter()

    def break_off(self) -> None:
        """The microphone's audio has a gap here."""
        self._microphone.break_off()

    def clean(self, block: Samples, ended_seconds: float) -> NearSound:
        """Some of the block may come out with the next, once the system's sound of that moment has arrived."""
        last_end = self._microphone.end
        start = self._microphone.add(block, ended_seconds)
        start, end = self._cleaned_to if start == last_end else start, self._microphone.end
        self._measure(end)
        if self._delay is None or not is_sounding(self._played(start - _RINGING_SAMPLES, end)):
            self._cleaned_to = end
            return NearSound(start, *[self._microphone.between(start, end)] * 2)
        arrived = self._system.end + self._delay - EARLIEST_ECHO_SAMPLES - _LEAD_SAMPLES
        count = max(min(end, max(arrived, end - EARLIEST_ECHO_SAMPLES)) - start, 0)
        end = self._cleaned_to = start + count // STEP_SAMPLES * STEP_SAMPLES
        heard, played = self._microphone.between(start, end), self._played(start, end)
        if not len(heard):
            return NearSound(start, heard, heard)
        samples = self._filter.subtract(heard, played)
        recent = self._microphone.between(start - SAMPLE_RATE, end)
        suppressed = without_traces(self._canceller.cancel(samples, played), recent)
        if suppressed.any():
            self._open_until = end + _OPEN_SAMPLES
        return NearSound(start, samples * (start < self._open_until), suppressed)

    def _played(self, start: int, end: int) -> Samples:
        shift = (self._delay or 0) - EARLIEST_ECHO_SAMPLES - _LEAD_SAMPLES
        return self._system.between(start - shift, end - shift)

    def _measure(self, end: int) -> None:
        if end - self._measured_at >= (_SEARCH_EVERY_SAMPLES if self._delay is None else _CHECK_EVERY_SAMPLES):
            self._measured_at, start = end, end - _COMPARED_SAMPLES
            played = self._system.between(start + EARLIEST_ECHO_SAMPLES, end + EARLIEST_ECHO_SAMPLES)
            if is_sounding(played):
                self._delay = echo_delay(self._microphone.between(start, end), played, self._delay)


def is_sounding(samples: Samples) -> bool:
    return bool(np.abs(samples).max(initial=0) > _SILENT_PEAK)


def without_echo(heard: Sequence[TimedWord], played: Sequence[TimedWord]) -> list[TimedWord]:
    """The words that the microphone heard, less those that the system played at that moment."""
    played = [word for word in played if word.start > heard[0].start - _SAME_MOMENT_SECONDS]
    spellings = ([tuple(words(word.text)) for word in each] for each in (heard, played))
    kept: list[TimedWord] = []
    echo_lengths = []
    for kind, a, b, c, d in SequenceMatcher(None, next(spellings), next(spellings), False).get_opcodes():
        run, twin = heard[a:b], played[c:d]
        is_at_once = bool(run and twin) and abs(run[0].start - twin[0].start) < _SAME_MOMENT_SECONDS
        if is_at_once and kind == "equal":
            echo_lengths.append(len(run))
        # An echo is muffled, so a few of its words come out differently.
        elif not (is_at_once and len(run) <= _LONGEST_MISREADING):
            kept += run
    # Two people who talk at once share a word or two by chance.
    if 3 * sum(echo_lengths) >= len(heard) or max(echo_lengths, default=0) > 2:
        return kept
    is_distinctive = len("".join(words(text_of(heard))).encode()) >= _LEAST_TELLING_BYTES
    return [] if played and is_distinctive and is_echo(text_of(heard), text_of(played)) else list(heard)


def may_be_from(played: str, command: str, wake_words: Sequence[str]) -> bool:
    """Whether the system's sound may have supplied the wake word, or part of what follows it."""
    if any(after_wake_word(played[start:], wake_words) is not None for start in word_starts(played)):
        return True
    rest = after_wake_word(command, wake_words) or command
    said = words(rest)
    shared = SequenceMatcher(None, said, words(played), False).find_longest_match().size
    return bool(said and played) and (shared >= min(3, len(said)) or (len(said) > 1 and is_echo(rest, played)))
