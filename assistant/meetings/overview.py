"""What code alone can tell of a meeting: who spoke how much, and the sentences that name an action or a date."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.listening.wake import after_wake_word
from assistant.locales import pattern
from assistant.meetings.transcripts import TranscriptLine
from assistant.text import spoken_words, words

# "I will." and "See you tomorrow." say nothing by themselves.
_LEAST_WORDS = 4


@dataclass(frozen=True)
class Overview:
    """`shares` are of the words, the largest first. A sentence among the `actions` is not among the `dates`."""

    shares: dict[str, float]
    actions: list[TranscriptLine]
    dates: list[TranscriptLine]


def overview_of(lines: Sequence[TranscriptLine], wake_words: Sequence[str]) -> Overview:
    counts: defaultdict[str, float] = defaultdict(float)
    actions, dates = [], []
    for line in lines:
        counts[line.speaker] += (count := spoken_words(line.text))
        said = " ".join(words(line.text))
        if count < _LEAST_WORDS or after_wake_word(line.text, wake_words) is not None:
            continue
        if re.search(rf"\b{pattern('meetings', 'actions')}\b", said):
            actions.append(line)
        elif re.search(rf"\b{pattern('meetings', 'dates')}\b", said):
            dates.append(line)
    total = sum(counts.values()) or 1
    return Overview({name: counts[name] / total for name in sorted(counts, key=lambda n: -counts[n])}, actions, dates)
