"""Marks the words that carry a sentence's values: a linear-chain conditional random field."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.commands.paraphrases import sparse
from assistant.commands.paraphrases.features import Seen, of_words
from assistant.commands.paraphrases.marked import ASIDE, UNMARKED, Section
from assistant.commands.paraphrases.samples import Samples
from assistant.commands.paraphrases.sparse import Checksums, Floats
from assistant.commands.paraphrases.usage import Usage, usage_in
from assistant.commands.phrasebook import Phrasebook

_EPOCHS = 4
_BATCH_WORDS = 128
_RATE = 0.3
_DROPOUT = 0.3
_IMPOSSIBLE = -30.0


class _Sample(NamedTuple):
    # For each word.
    features: list[Checksums]
    labels: list[int]
    # For each mark: nothing, or what rules it out.
    penalties: Floats


class Tagger:
    """For the sections of one file."""

    def __init__(self, book: Phrasebook, sections: Sequence[Section]) -> None:
        self._sections = sections
        self._marks = sorted({UNMARKED, ASIDE}.union(*(section.definitions for section in sections)))
        arrays, usage = sparse.kept(sections[0].path.stem, book, [sections[0].path], self._train)
        self._known, self._weights, self._transitions, self._penalties = arrays
        self._usage = {tool: frozenset(each) for tool, each in usage.items()}

    def probabilities(self, seen: Seen, section: Section) -> list[dict[str, float]]:
        """Of each mark, for each word."""
        index = self._sections.index(section)
        batch = sparse.batch(_features(seen, index, section.intent.tool), self._known)
        scores = batch.matrix() @ self._weights[batch.rows] + self._penalties[index]
        shares, _ = _marginals(scores[None], self._transitions)
        return [dict(zip(self._marks, row, strict=True)) for row in shares[0].tolist()]

    def usage(self, section: Section) -> Usage:
        return Usage(self._usage[section.intent.tool], self._usage[section.heading])

    def _train(self, book: Phrasebook) -> sparse.Saved:
        source, samples, penalties = Samples(book), [], []
        usage: dict[str, set[str]] = defaultdict(set)
        for index, section in enumerate(self._sections):
            tool, sentences = section.intent.tool, list(source.marked(section))
            used = {ASIDE}.union(*(marks for _, marks in sentences))
            penalties.append(np.array([_IMPOSSIBLE * (mark not in used) for mark in self._marks], np.float32))
            for seen, marks in sentences:
                labels = list(map(self._marks.index, marks))
                samples.append(_Sample(_features(seen, index, tool), labels, penalties[-1]))
            own = usage_in(sentences, book.first_words("reversing"))
            usage[tool] |= own.of_tool
            usage[section.heading] |= own.of_intent
        return [*_fitted(samples), np.array(penalties)], {tool: sorted(each) for tool, each in usage.items()}


def _features(seen: Seen, section: int, tool: str) -> list[Checksums]:
    return list(map(sparse.checksums, of_words(seen, f"#{section}", tool)))


def _fitted(samples: list[_Sample]) -> list[np.ndarray]:
    """The known features, their weights for each mark, and those of each mark after each other."""
    chance, count = np.random.default_rng(0), len(samples[0].penalties)
    known = sparse.vocabulary([word for sample in samples for word in sample.features], least=2)
    batches = [
        (
            sparse.batch([word for sample in alike for word in sample.features], known),
            np.array([sample.labels for sample in alike]),
            np.array([[sample.penalties] for sample in alike]),
        )
        for alike in _of_one_length([samples[index] for index in chance.permutation(len(samples))])
    ]
    weights, squares = np.zeros((len(known), count), np.float32), np.full(len(known), 0.1, np.float32)
    transitions, transition_squares = np.zeros((count, count), np.float32), np.ones(count, np.float32)
    for index in np.concatenate([chance.permutation(len(batches)) for _ in range(_EPOCHS)]):
        batch, right, penalties = batches[index]
        present = batch.matrix(_DROPOUT, chance)
        shares, pairs = _marginals((present @ weights[batch.rows]).reshape(*right.shape, -1) + penalties, transitions)
        errors = shares.reshape(batch.size, -1).astype(np.float32)
        errors[np.arange(batch.size), right.ravel()] -= 1
        np.subtract.at(pairs, (right[:, :-1], right[:, 1:]), 1)
        sparse.descend(weights, squares, batch.rows, present.T @ errors, _RATE)
        sparse.descend(transitions, transition_squares, slice(None), pairs.astype(np.float32), _RATE)
    return [known, weights.astype(np.float16), transitions]


def _of_one_length(samples: list[_Sample]) -> Iterator[list[_Sample]]:
    by_length = defaultdict(list)
    for sample in samples:
        by_length[len(sample.labels)].append(sample)
    for length, alike in by_length.items():
        size = max(1, _BATCH_WORDS // length)
        yield from (alike[at : at + size] for at in range(0, len(alike), size))


def _marginals(scores: Floats, transitions: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The forward-backward algorithm: each mark's probability, and the expected count of each pair of neighbours."""
    odds = np.exp(scores - scores.max(axis=2, keepdims=True), dtype=np.float64)
    moves, forward, backward = np.exp(transitions, dtype=np.float64), odds.copy(), np.ones_like(odds)
    for at in range(odds.shape[1]):
        if at:
            forward[:, at] *= forward[:, at - 1] @ moves
        total = forward[:, at].sum(axis=1, keepdims=True)
        forward[:, at] /= total
        odds[:, at] /= total
    for at in range(odds.shape[1] - 1, 0, -1):
        backward[:, at - 1] = (backward[:, at] * odds[:, at]) @ moves.T
    before, after = (each.reshape(-1, len(moves)) for each in (forward[:, :-1], (backward * odds)[:, 1:]))
    return forward * backward, moves * (before.T @ after)
