"""Turns the tagger's view of each word into slots: the likeliest marking whose values can all be read."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from assistant.commands.moments import has_rival_times
from assistant.commands.paraphrases.marked import ASIDE, STORED_TEXTS, UNMARKED
from assistant.commands.references import names_stored
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Bindings, Template
from assistant.commands.times import is_taken

_BEAM_WIDTH = 6
# A value is looked for only where the tagger gives its mark this probability.
_WORTH_READING = 0.01
# The tagger cannot know whether "at" or "for" belongs to the value beside it. The value's reader does.
_LITTLE_WORD_FLOOR = 0.4
# An article gains this share for each mark that the tagger thinks it may well have.
_EITHER_WAY, _WORTH_TAKING = 0.4, 0.3
# A value of which only some words are taken, such as "at 4" of "at 4 London time", keeps this share.
_CUT_SHORT = 0.1
# The share of its probability that an unmarked word keeps inside a value.
_TAKEN_IN = 0.8
# The share that a name keeps if it goes on past the words of a stored one.
_PAST_STORED_NAME = 0.45
_IMPOSSIBLE = 1e-6
# In "11 am Eastern", the time may end where a place with a mark of its own begins.
_PLACES = {"city", "from_city"}


class Marking(NamedTuple):
    """The first words of a sentence. `certainty` is the probability of the mark that is least sure."""

    cost: float = 0.0
    marks: tuple[str, ...] = ()
    certainty: float = 1.0
    bindings: Bindings = ()


def best_marking(
    sentence: Sentence, tagged: Sequence[dict[str, float]], phrases: Mapping[str, Template], text_marks: set[str]
) -> Marking:
    """`phrases` read the words of each mark, and those of `text_marks` take any words."""
    rows = [_lenient(row, sentence, at, text_marks) for at, row in enumerate(tagged)]
    is_free = [max(row, key=row.__getitem__) in (UNMARKED, ASIDE, *text_marks - _PLACES) for row in tagged]
    reached: list[list[Marking]] = [[Marking()], *([] for _ in rows)]
    for start in range(len(rows)):
        best = sorted(reached[start], key=lambda each: each.cost)[:_BEAM_WIDTH]
        for mark, end, bindings in _spans(sentence, start, tagged[start : start + 2], phrases):
            shares = [row[mark] for row in rows[start:end]]
            if mark not in (UNMARKED, ASIDE, *text_marks):
                # Its reader has accepted these words, so a value may take in an unmarked "from" or "until".
                taken_in = [row[mark] + _TAKEN_IN * row[UNMARKED] for row in tagged[start:end]]
                shares = [*map(max, shares, taken_in), max(row[mark] for row in tagged[start:end])]
                shares += [_CUT_SHORT] * _is_cut(sentence, phrases[mark], start, end, is_free)
            elif mark in (*_PLACES, "cities"):
                shares += [_IMPOSSIBLE] * _splits_place(sentence, start, end)
            elif mark in text_marks & STORED_TEXTS:
                # What cannot be an aside, as no remark has begun, is more of the text.
                opening = (at for at in range(start + 1, end) if sentence.match(_remark_kind(mark), at))
                for at in range(start + 1, next(opening, end)):
                    shares[at - start] += rows[at][ASIDE]
                for low, high in sentence.spans("and") if mark == "items" else ():  # It joins them in any case.
                    if start < low and high < end:
                        shares[low - start : high - start] = [1.0] * (high - low)
            if mark in text_marks and start and sentence.match("naming", start - 1):
                shares += [_CUT_SHORT] * (not sentence.match("after_name", end))
            shares += [_PAST_STORED_NAME] * _runs_past_name(sentence, phrases.get(mark), start, end)
            shares = [max(share, _IMPOSSIBLE) for share in shares]
            cost = -sum(map(math.log, shares))
            # Neither of these is a value, so it does not matter which is right.
            certainty = rows[start][UNMARKED] + rows[start][ASIDE] if mark in (UNMARKED, ASIDE) else min(shares)
            reached[end] += (
                Marking(
                    each.cost + cost,
                    each.marks + (mark,) * (end - start),
                    min(each.certainty, certainty),
                    each.bindings + bindings,
                )
                for each in best
                if _may_add(each, mark, bindings) and not _drops_words(sentence, each.marks, mark, text_marks)
            )
    return min(reached[-1], key=lambda each: each.cost)


def _lenient(row: dict[str, float], sentence: Sentence, at: int, text_marks: set[str]) -> dict[str, float]:
    if sentence.match("article", at):  # With a text or before it, the meaning is the same.
        row = {mark: min(1, share + _EITHER_WAY * (share > _WORTH_TAKING)) for mark, share in row.items()}
    is_closing = at >= sentence.text_end
    is_little = sentence.match("little_word", at) and sum(row[mark] for mark in text_marks) < _LITTLE_WORD_FLOOR
    if is_closing or is_little:
        return {
            mark: max(share, _LITTLE_WORD_FLOOR * (share > 0 and mark not in text_marks and mark != ASIDE))
            for mark, share in row.items()
        }
    return row


def _spans(
    sentence: Sentence, start: int, rows: Sequence[dict[str, float]], phrases: Mapping[str, Template]
) -> Iterator[tuple[str, int, Bindings]]:
    yield UNMARKED, start + 1, ()
    for mark in (mark for mark in rows[0] if mark != UNMARKED and any(row[mark] > _WORTH_READING for row in rows)):
        matches = {start + 1: ()} if mark == ASIDE else phrases[mark].match(sentence, start)
        yield from ((mark, end, bound) for end, bound in matches.items() if end > start)


def _is_cut(sentence: Sentence, phrase: Template, start: int, end: int, is_free: list[bool]) -> bool:
    """Whether the value could go on at either side, into words that are no other value's."""
    longest = max(phrase.match(sentence, start))
    if longest > end and all(is_free[end:longest]):
        return True
    before = takewhile(is_free.__getitem__, range(start - 1, max(-1, start - 1 - sentence.book.word_length), -1))
    return any(_may_open_value(sentence, at) and end in phrase.match(sentence, at) for at in before)


def _may_open_value(sentence: Sentence, at: int) -> bool:
    """A day goes with the time right after it, but in "pack for tomorrow at eight" it need not."""
    is_day = sentence.match("day", at) and not is_taken(sentence, at)
    return bool(is_day or sentence.match("number", at))


def _runs_past_name(sentence: Sentence, phrase: Template | None, start: int, end: int) -> bool:
    """Whether the words start with the name of something stored, and with their last ones name nothing."""
    if not (phrase and sentence.stored):
        return False
    named = [at for at, bound in phrase.match(sentence, start).items() if any(names_stored(each) for _, each in bound)]
    return bool(named) and end > max(named)


def _splits_place(sentence: Sentence, start: int, end: int) -> bool:
    """ "York" of "New York" is none, and nor is "case" of "in case"."""
    if any(low < start < high for low, high in sentence.spans("before_aside")):
        return True
    return any(low < start < high or low < end < high for low, high in sentence.spans("known_place"))


def _drops_words(sentence: Sentence, marks: tuple[str, ...], mark: str, text_marks: set[str]) -> bool:
    """Whether words that border on a stored text would go to an aside, although no remark begins or ends there."""
    at, stored = len(marks), text_marks & STORED_TEXTS
    if mark in stored:
        return marks[-1:] == (ASIDE,) and not sentence.tokens[at].after_pause
    last = next((each for each in reversed(marks) if each != UNMARKED), UNMARKED)
    opening = _remark_kind(marks[-1] if marks else UNMARKED)
    return mark == ASIDE and last in stored and not (sentence.match(opening, at) or sentence.match(opening, at - 1))


def _remark_kind(last_mark: str) -> str:
    """The kind with which a remark can begin. A comma after an item may as well lead to the next one."""
    return "remark_after_item" if last_mark == "items" else "before_remark"


def _may_add(marking: Marking, mark: str, bindings: Bindings) -> bool:
    """Only a time may be said in two places."""
    if mark in (UNMARKED, ASIDE) or mark not in marking.marks:
        return True
    is_time = all(slot == "when" for slot, _ in bindings)
    return is_time and marking.marks[-1] != mark and not has_rival_times(marking.bindings + bindings)
