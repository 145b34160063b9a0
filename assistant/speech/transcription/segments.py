"""Groups words into segments that are short enough to read as subtitles."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assistant.speech.engines.timing import break_strength
from assistant.speech.recogniser import TimedWord, text_of

LINE_WIDTH = 42
LONGEST_SECONDS = 7.0

_LONGEST_PAUSE_SECONDS = 0.8
# Two lines can rarely both be filled.
_GREATEST_WIDTH = 2 * LINE_WIDTH - 8
_SHORTEST_SENTENCE_SECONDS = 1.0


@dataclass(frozen=True)
class Segment:
    """Times are seconds from the start of the recording. `speaker` is empty unless speakers were asked for."""

    start: float
    end: float
    text: str
    language: str
    words: tuple[TimedWord, ...] = ()
    speaker: str = ""


def width(text: str) -> int:
    """A Chinese character takes the room of two letters."""
    return sum(2 if unicodedata.east_asian_width(each) in ("W", "F") else 1 for each in text)


def segments_of(words: Sequence[TimedWord], language: str) -> Iterator[Segment]:
    if not words:
        return
    text = text_of(words)
    breaks = range(1, len(words))
    fits = width(text) <= _GREATEST_WIDTH and words[-1].end - words[0].start <= LONGEST_SECONDS
    cuts = [index for index in breaks if _must_break(words, index)] or ([] if fits else breaks)
    if not cuts:
        end = min(words[-1].end, words[0].start + LONGEST_SECONDS)
        yield Segment(round(words[0].start, 3), round(end, 3), text, language, tuple(words))
        return
    cut = max(cuts, key=lambda index: _merit(words, index))
    yield from segments_of(words[:cut], language)
    yield from segments_of(words[cut:], language)


def _must_break(words: Sequence[TimedWord], index: int) -> bool:
    before, after = words[index - 1], words[index]
    shorter_seconds = min(before.end - words[0].start, words[-1].end - after.start)
    ends_sentence = break_strength(before.text) == 1 and shorter_seconds >= _SHORTEST_SENTENCE_SECONDS
    return ends_sentence or after.start - before.end > _LONGEST_PAUSE_SECONDS


def _merit(words: Sequence[TimedWord], index: int) -> float:
    pause_seconds = words[index].start - words[index - 1].end
    balance = min(index, len(words) - index) / len(words)
    return break_strength(words[index - 1].text) + 2 * pause_seconds + 3 * balance
