"""Copies of the marked sentences with other free text, so that the tagger learns its place and not its words."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from assistant.commands.paraphrases.features import Seen

# In this share of the copies, that share of the text's words become ones that no sentence has.
_ODD_SENTENCES, _ODD_WORDS = 0.4, 0.6


class Sample(NamedTuple):
    seen: Seen
    marks: list[str]
    # The number of its section, that section's tool, and the marks that take any words there.
    section: int
    tool: str
    free_marks: set[str]


def with_swapped_texts(samples: Sequence[Sample]) -> Iterator[Sample]:
    """One copy of each sample that has free text. The new text has the same mark in a sentence for the same tool."""
    chance = random.Random(0)
    texts: dict[tuple[str, str], list[tuple[Seen, range]]] = defaultdict(list)
    for sample in samples:
        for mark, run in _runs(sample.marks):
            texts[sample.tool, mark].append((sample.seen, run))
    for sample in (each for each in samples if not each.free_marks.isdisjoint(each.marks)):
        copy = sample._replace(seen=Seen([], [], [], [], sample.seen.word_length), marks=[])
        odd_share = _ODD_WORDS * (chance.random() < _ODD_SENTENCES)
        for mark, own in _runs(sample.marks):
            is_free = mark in sample.free_marks
            source, run = chance.choice(texts[sample.tool, mark]) if is_free else (sample.seen, own)
            for at in run:
                is_odd = is_free and source.is_telling[at] and chance.random() < odd_share
                odd = str(chance.getrandbits(32)) if is_odd else ""
                copy.seen.words.append(_unless_class(source.words[at], odd))
                copy.seen.classes.append(_unless_class(source.classes[at], odd))
                copy.seen.pauses.append(sample.seen.pauses[own.start] if at == run.start else source.pauses[at])
                copy.seen.is_telling.append(source.is_telling[at])
                copy.marks.append(mark)
        yield copy


def _runs(marks: Sequence[str]) -> Iterator[tuple[str, range]]:
    end = 0
    for mark, alike in groupby(marks):
        yield mark, range(end, end := end + len(list(alike)))


def _unless_class(word: str, odd: str) -> str:
    """A class such as "<numeral>" is recognised whatever the word is, so it stays."""
    return odd if odd and not word.startswith("<") else word
