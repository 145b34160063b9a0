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
from assistant.listening.wake import after_wake_word, near_wake_words
from assistant.meetings.timeline import Timeline
from assistant.speech.recogniser import TimedWord, text_of
from assistant.text import words

# The two sources arrive separately, so the echo may seem to come this much before its sound.
EARLIEST_ECHO_SECONDS, LATEST_ECHO_SECONDS = 0.3, 0.7
_COMPARED_SAMPLES = 2 * SAMPLE_RATE - 1
_SEARCH_EVERY_SAMPLES, _CHECK_EVERY_SAMPLES = SAMPLE_RATE // 2, SAMPLE_RATE
_CONFIRM_AFTER_SAMPLES, _SAME_DELAY_SAMPLES = SAMPLE_RATE // 4, STEP_SAMPLES // 4
_LEAD_SAMPLES = round(0.03 * SAMPLE_RATE)
_RINGING_SAMPLES = SAMPLE_RATE // 2
_LONGEST_WAIT_SAMPLES = 2 * SAMPLE_RATE
# Cleaning each block as it comes takes about twice the processor time.
_BATCH_SAMPLES = round(0.16 * SAMPLE_RATE)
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
        self.microphone = Timeline()
        self._system = system
        self._canceller = EchoCanceller()
        self._cleaned_to = self._measure_at = self._open_until = 0
        self.forget_room()

    @property
    def offsets_seconds(self) -> list[float]:
        """By how much a sound may lie later on the microphone's timeline than on the system's.

        A source that is behind the other has either lost that much sound, or is still to deliver it.
        """
        usual = (self._late or 0) / SAMPLE_RATE
        skew = self._system.behind_seconds - self.microphone.behind_seconds
        offsets = [usual]
        for other in (0.0, skew):
            if all(abs(other - each) > EARLIEST_ECHO_SECONDS for each in offsets):
                offsets.append(other)
        return offsets

    @property
    def is_heard(self) -> bool:
        return self._late is not None

    def forget_room(self) -> None:
        """The output has changed, perhaps to headphones."""
        self._late: int | None = None
        self._found: int | None = None
        self._filter = LinearEchoFilter()

    def clean(self, block: Samples, ended_seconds: float) -> NearSound:
        """The block may come out with a later one, and does so once the system's sound of that moment has arrived."""
        last_end = self.microphone.end
        if (start := self.microphone.add(block, ended_seconds)) != last_end:
            self._cleaned_to = start
        if self.microphone.end - self._cleaned_to < _BATCH_SAMPLES:
            return NearSound(self._cleaned_to, block[:0], block[:0])
        return self._clean()

    def break_off(self) -> NearSound:
        """The microphone's audio has a gap here. Returns the last of it."""
        self.microphone.break_off()
        return self._clean()

    def _clean(self) -> NearSound:
        start, end = self._cleaned_to, self.microphone.end
        self._measure(end)
        if self._late is None or not _is_sounding(self._played(start - _RINGING_SAMPLES, end)):
            self._cleaned_to = end
            return NearSound(start, *[self.microphone.between(start, end)] * 2)
        arrived = self._system.end + self._late - _LEAD_SAMPLES
        count = max(min(end, max(arrived, end - _LONGEST_WAIT_SAMPLES)) - start, 0)
        end = self._cleaned_to = start + count // STEP_SAMPLES * STEP_SAMPLES
        heard, played = self.microphone.between(start, end), self._played(start, end)
        if not len(heard):
            return NearSound(start, heard, heard)
        samples = self._filter.subtract(heard, played)
        recent = self.microphone.between(start - SAMPLE_RATE, end)
        suppressed = without_traces(self._canceller.cancel(samples, played), recent)
        if suppressed.any():
            self._open_until = end + _OPEN_SAMPLES
        return NearSound(start, samples * (start < self._open_until), suppressed)

    def _played(self, start: int, end: int) -> Samples:
        shift = (self._late or 0) - _LEAD_SAMPLES
        return self._system.between(start - shift, end - shift)

    def _measure(self, end: int) -> None:
        """The first moments of any two sounds can seem alike, so a new delay counts once it has been found twice."""
        if self._measure_at - _CHECK_EVERY_SAMPLES <= end < self._measure_at:
            return
        found = next((late for each in self.offsets_seconds if (late := self._find(end, each)) is not None), None)
        if found is not None and self._found is not None and abs(found - self._found) <= _SAME_DELAY_SAMPLES:
            self._late = found
        self._found = found
        usual = _SEARCH_EVERY_SAMPLES if self._late is None else _CHECK_EVERY_SAMPLES
        self._measure_at = end + (usual if found in (None, self._late) else _CONFIRM_AFTER_SAMPLES)

    def _find(self, end: int, offset_seconds: float) -> int | None:
        """The delay of an echo near that offset, if there is a clear one."""
        start, least = end - _COMPARED_SAMPLES, round((offset_seconds - EARLIEST_ECHO_SECONDS) * SAMPLE_RATE)
        if not _is_sounding(played := self._system.between(start - least, end - least)):
            return None
        known = None if self._late is None or self._late < least else self._late - least
        delay = echo_delay(self.microphone.between(start, end), played, known)
        return None if delay is None else least + delay


def _is_sounding(samples: Samples) -> bool:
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
    if near_wake_words([f" {word}" for word in words(played)], wake_words):
        return True
    rest = after_wake_word(command, wake_words) or command
    said = words(rest)
    shared = SequenceMatcher(None, said, words(played), False).find_longest_match().size
    return bool(said and played) and (shared >= min(3, len(said)) or (len(said) > 1 and is_echo(rest, played)))
