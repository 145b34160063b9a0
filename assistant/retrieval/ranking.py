"""Scores every row by words and by meaning. A turn of a conversation also draws on the turns around it."""

from collections.abc import Sequence

import numpy as np

from assistant.retrieval.snapshot import Positions, Scores, Snapshot

WORD_WEIGHT = 0.85
# What a turn takes from the one so many places away. An answer leans most on the question before it.
NEIGHBOUR_WORDS = {-2: 0.4, -1: 0.7, 1: 0.35, 2: 0.25}
NEIGHBOUR_MEANING = {-1: 0.3, 1: 0.3}
# What is asked about a person was mostly said by that person. More would bury it when the asker has mixed them up.
OTHER_SPEAKER_PENALTY = 2.0
# Where few rows match, or all are alike, a bare z-score would blow small differences up.
_LEAST_WORD_SPREAD = 1.0
_LEAST_COSINE_SPREAD = 0.08


def word_scores(snapshot: Snapshot, postings: Sequence[Positions]) -> Scores:
    """Each term that a row holds counts by its rarity, as in BM25. Each of `postings` has the rows with one term."""
    count = len(snapshot.ids)
    reach = {offset: weight * _linked(snapshot, offset) for offset, weight in NEIGHBOUR_WORDS.items()}
    scores = np.zeros(count, np.float32)
    for rows in postings:
        presence = np.zeros(count, np.float32)
        for offset, weights in reach.items():
            near = rows[(rows >= offset) & (rows < count + offset)] - offset
            presence[near] = np.maximum(presence[near], weights[near])
        presence[rows] = 1
        scores += presence * rarity(len(rows), count)
    return scores


def rarity(holding: int, count: int) -> float:
    """Of a term that so many of `count` rows hold."""
    return float(np.log(1 + (count - holding + 0.5) / (holding + 0.5)))


def fused(snapshot: Snapshot, by_words: Scores, cosines: Scores, speakers: Sequence[str]) -> Scores:
    """The weighted sum of the two z-scores and the row's prior; minus infinity where neither says anything."""
    word_part = _z_scores(by_words, _LEAST_WORD_SPREAD)
    embedded = ~np.isnan(cosines)
    meaning = np.zeros_like(word_part)
    if embedded.any():
        meaning[embedded] = _z_scores(cosines[embedded], _LEAST_COSINE_SPREAD)
        # A row that waits for its vector must not lose to one that merely has one.
        meaning[~embedded] = np.minimum(word_part[~embedded], meaning.max())
    scores = WORD_WEIGHT * word_part + meaning + snapshot.priors
    for offset, weight in NEIGHBOUR_MEANING.items():
        scores += weight * _linked(snapshot, offset) * np.roll(meaning, -offset)
    if speakers:
        named = [snapshot.speaker_numbers[name] for name in ("", *speakers)]
        scores[~np.isin(snapshot.speakers, named)] -= OTHER_SPEAKER_PENALTY
    scores[(by_words == 0) & ~embedded] = -np.inf
    return scores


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
