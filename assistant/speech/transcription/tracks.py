"""Joins the texts of a recording's sound tracks."""

from collections import defaultdict
from collections.abc import Iterable

from assistant.speech.recogniser import TimedWord
from assistant.speech.transcription.segments import Segment, segments_of
from assistant.text import words

_SAME_MOMENT_SECONDS = 1.0


def merged_tracks(segments: Iterable[Segment]) -> list[Segment]:
    """In order of time. Tracks often repeat each other, as a mix does its parts, and what they share counts once."""
    kept: list[Segment] = []
    by_second: defaultdict[int, list[Segment]] = defaultdict(list)
    for segment in sorted(segments, key=lambda each: -len(each.words)):
        # Segments of one track never overlap, so these are of other tracks.
        beside = [other for second in _seconds(segment) for other in by_second[second] if _overlap(segment, other)]
        new = [
            word for word in segment.words if not any(_is_same(word, each) for other in beside for each in other.words)
        ]
        if 2 * len(new) > len(segment.words):
            additions = [segment]
        else:
            # One word apart is two readings of the same sound.
            additions = list(segments_of(new, segment.language)) if len(new) > 1 else []
        kept += additions
        for addition in additions:
            for second in _seconds(addition):
                by_second[second].append(addition)
    return sorted(kept, key=lambda each: each.start)


def _seconds(segment: Segment) -> range:
    return range(int(segment.start), int(segment.end) + 1)


def _overlap(first: Segment, second: Segment) -> bool:
    shared_seconds = min(first.end, second.end) - max(first.start, second.start)
    return shared_seconds > 0.1


def _is_same(first: TimedWord, second: TimedWord) -> bool:
    return abs(first.start - second.start) < _SAME_MOMENT_SECONDS and words(first.text) == words(second.text)
