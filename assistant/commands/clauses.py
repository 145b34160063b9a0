"""Sentences that hold several commands."""

from collections.abc import Callable, Sequence

from assistant.commands.calls import Call
from assistant.commands.sentence import Sentence

_MAX_CUTS = 8

# Understands one clause, given the calls that come before it.
Reader = Callable[[Sentence, Sequence[Call]], list[Call]]


def cuts_of(sentence: Sentence, after_text: bool) -> list[int]:
    """Where another command may start. Free text has "and" and commas of its own, so ending it takes a plain sign."""
    cuts: list[int] = []
    for position in range(1, len(sentence)):
        joined = sentence.match("conjunction", position)
        if after_text:
            is_cut = any(sentence.match("second_request", end) for end in joined or sentence.match("pause", position))
        else:
            is_cut = bool(joined or sentence.match("pause", position) or sentence.match("second_request", position))
        follows_cut = cuts and position in sentence.match("conjunction", cuts[-1])
        if is_cut and position > sentence.starts[0] and not follows_cut:
            cuts.append(position)
    return cuts[:_MAX_CUTS]


def read_clauses(sentence: Sentence, cuts: list[int], read: Reader, previous: Sequence[Call] = ()) -> list[Call]:
    """The calls of two or more clauses, or nothing unless every word belongs to a clause that is understood."""
    reached: dict[int, list[Call]] = {0: []}
    for start in [0, *cuts]:
        if start not in reached:
            continue
        for end in [cut for cut in cuts if cut > start] + [len(sentence)] * (start > 0):
            if end not in reached and (calls := read(sentence.part(start, end), reached[start] or previous)):
                # A correction of the clause before it takes that one's place, so there is nothing to take back.
                replaces = start > 0 and calls[-1].slots.get("instead")
                reached[end] = reached[start][:-1] + calls[-1:] if replaces else reached[start] + calls
    return reached.get(len(sentence), [])
