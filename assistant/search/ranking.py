"""Scores every row by words and by meaning. A turn of a conversation also draws on the turns around it."""

from collections.abc import Mapping, Sequence

import numpy as np

from assistant.search.snapshot import Positions, Scores, Snapshot
from assistant.text import words

# What a turn takes from the one so many places away. An answer leans most on the question before it.
NEIGHBOUR_WEIGHTS = {-2: 0.3, -1: 0.55, 1: 0.3, 2: 0.2}
NEIGHBOUR_MEANING = 0.3
SPEAKER_BONUS = 2.0
LENGTH_PENALTY = 0.15
# Where few rows match, or all are alike, a bare z-score would blow small differences up.
_LEAST_WORD_SPREAD = 1.0
_LEAST_COSINE_SPREAD = 0.08


def named_speakers(snapshot: Snapshot, query: str) -> Mapping[str, int]:
    said = f" {' '.join(words(query.replace('’', ' ').replace(chr(39), ' ')))} "
    numbers = snapshot.speaker_numbers.items()
    return {name: number for name, number in numbers if name and f" {' '.join(words(name))} " in said}


def word_scores(snapshot: Snapshot, postings: Sequence[Positions]) -> Scores:
    """BM25 on whether a term occurs. Each of `postings` has the rows that hold one term."""
    count = len(snapshot.ids)
    reach = {offset: weight * _linked(snapshot, offset) for offset, weight in NEIGHBOUR_WEIGHTS.items()}
    scores = np.zeros(count, np.float32)
    for rows in postings:
        presence = np.zeros(count, np.float32)
        for offset, weights in reach.items():
            near = rows[(rows >= offset) & (rows < count + offset)] - offset
            presence[near] = np.maximum(presence[near], weights[near])
        presence[rows] = 1
        scores += presence * np.log(1 + (count - len(rows) + 0.5) / (len(rows) + 0.5))
    relative_lengths = snapshot.lengths / snapshot.lengths.mean()
    return np.asarray(scores / (1 - LENGTH_PENALTY + LENGTH_PENALTY * relative_lengths), np.float32)


def fused(snapshot: Snapshot, by_words: Scores, cosines: Scores, speakers: Sequence[int]) -> Scores:
    """The sum of the two z-scores, and a bonus for what the people in the question said themselves."""
    word_part = _z_scores(by_words, _LEAST_WORD_SPREAD)
    embedded = ~np.isnan(cosines)
    meaning = np.zeros_like(word_part)
    if embedded.any():
        meaning[embedded] = _z_scores(cosines[embedded], _LEAST_COSINE_SPREAD)
        # A row that waits for its vector must not lose to one that merely has one.
        meaning[~embedded] = np.minimum(word_part[~embedded], meaning.max())
    meaning += NEIGHBOUR_MEANING * _linked(snapshot, -1) * np.roll(meaning, 1)
    return np.asarray(word_part + meaning + SPEAKER_BONUS * np.isin(snapshot.speakers, speakers), np.float32)


def best(scores: Scores, count: int) -> list[int]:
    """The positions of the highest finite scores; of equal ones, the newest first."""
    top = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return [int(position) for position in top[np.lexsort((-top, -scores[top]))] if np.isfinite(scores[position])]


def _linked(snapshot: Snapshot, offset: int) -> Scores:
    """1 for each turn that has a turn so many places away."""
    turns = snapshot.speakers > 0
    adjacent = np.roll(snapshot.ids, -offset) == snapshot.ids + offset
    return np.asarray(turns & np.roll(turns, -offset) & adjacent, np.float32)


def _z_scores(scores: Scores, least_spread: float) -> Scores:
    return np.asarray((scores - scores.mean()) / max(float(scores.std()), least_spread), np.float32)
