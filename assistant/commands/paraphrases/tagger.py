"""Marks the words that carry a sentence's values: a linear-chain conditional random field."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from assistant.commands.paraphrases import sparse
from assistant.commands.paraphrases.augmentation import Sample, with_swapped_texts
from assistant.commands.paraphrases.features import Seen, of_words
from assistant.commands.paraphrases.hashes import Hashes
from assistant.commands.paraphrases.marked import ASIDE, UNMARKED, Section
from assistant.commands.paraphrases.samples import Samples
from assistant.commands.paraphrases.sparse import Floats, Integers
from assistant.commands.paraphrases.usage import Usage, usage_of_intent, usage_of_tool
from assistant.commands.phrasebook import Phrasebook

_EPOCHS = 4
_BATCH_WORDS = 512
_RATE = 0.3
_DROPOUT = 0.2
_IMPOSSIBLE = -30.0


class Tagger:
    """For the sections of one file."""

    def __init__(self, book: Phrasebook, sections: Sequence[Section]) -> None:
        self._sections = sections
        self._marks = sorted({UNMARKED, ASIDE}.union(*(section.definitions for section in sections)))
        arrays, usage = sparse.kept(sections[0].path.stem, book, [sections[0].path], self._train)
        for section in sections:
            section.seen = []
        self._known, self._weights, self._transitions, self._penalties = arrays
        self._usage = {tool: frozenset(each) for tool, each in usage.items()}

    def probabilities(self, seen: Seen, section: Section) -> list[dict[str, float]]:
        """Of each mark, for each word."""
        index = self._sections.index(section)
        rows = sparse.rows_of(of_words([seen], [str(index)], [section.intent.tool]), self._known)
        scores = sparse.sums(self._weights, rows) + self._penalties[index]
        shares, _ = _marginals(scores[None], self._transitions)
        return [dict(zip(self._marks, row, strict=True)) for row in shares[0].tolist()]

    def usage(self, section: Section) -> Usage:
        return Usage(self._usage[section.intent.tool], self._usage[section.heading])

    def _train(self, book: Phrasebook) -> sparse.Saved:
        source, samples, ruled_out = Samples(book), [], []
        for index, section in enumerate(self._sections):
            marked = section.seen or source.marked(section)
            used = {ASIDE}.union(*(marks for _, marks in marked))
            ruled_out.append([mark not in used for mark in self._marks])
            free = {ASIDE, *(mark for mark, phrase in section.definitions.items() if book.takes_text(phrase))}
            samples += [Sample(seen, marks, index, section.intent.tool, free) for seen, marks in marked]
        usage = {tool: usage_of_tool(own) for tool, own in _grouped(samples, lambda each: each.tool)}
        for heading, own in _grouped(samples, lambda each: self._sections[each.section].heading):
            usage[heading] = usage_of_intent(own, book.first_words("reversing"))
        sentences, markings, indexes, tools, _ = zip(*samples, *with_swapped_texts(samples), strict=True)
        features = of_words(sentences, list(map(str, indexes)), tools)
        labels = np.searchsorted(self._marks, [mark for marks in markings for mark in marks])
        lengths, penalties = np.array(list(map(len, markings))), np.array(ruled_out, np.float32) * _IMPOSSIBLE
        arrays = _fitted(features, labels, lengths, penalties[list(indexes)])
        return [*arrays, penalties], {tool: sorted(each) for tool, each in usage.items()}


def _grouped(samples: list[Sample], key: Callable[[Sample], str]) -> Iterator[tuple[str, list[Sample]]]:
    return ((name, list(own)) for name, own in groupby(sorted(samples, key=key), key))


def _fitted(features: Hashes, labels: Integers, lengths: Integers, penalties: Floats) -> list[np.ndarray]:
    """The known features, their weights for each mark, and those of each mark after each other.

    There are features and a label for each word, and a length and penalties for each sentence.
    """
    chance, count = np.random.default_rng(0), penalties.shape[1]
    known = sparse.vocabulary(features, least=2)
    rows, batches = sparse.rows_of(features, known), list(_of_one_length(lengths, chance))
    weights, squares = np.zeros((len(known), count), np.float32), np.full(len(known), 0.1, np.float32)
    transitions, transition_squares = np.zeros((count, count), np.float32), np.ones(count, np.float32)
    for index in np.concatenate([chance.permutation(len(batches)) for _ in range(_EPOCHS)]):
        sentences, words = batches[index]
        shown, right = sparse.dropped(rows[words.ravel()], _DROPOUT, chance), labels[words]
        scores = sparse.sums(weights, shown).reshape(*words.shape, -1) / (1 - _DROPOUT)
        shares, pairs = _marginals(scores + penalties[sentences, None], transitions)
        errors = shares.reshape(words.size, -1).astype(np.float32)
        errors[np.arange(words.size), right.ravel()] -= 1
        np.subtract.at(pairs, (right[:, :-1], right[:, 1:]), 1)
        wrong = sparse.mistaken(errors)
        sparse.descend(weights, squares, *sparse.by_row(shown[wrong], errors[wrong] / (1 - _DROPOUT)), _RATE)
        sparse.descend(transitions, transition_squares, np.arange(count), pairs.astype(np.float32), _RATE)
    return [known, weights.astype(np.float16), transitions]


def _of_one_length(lengths: Integers, chance: np.random.Generator) -> Iterator[tuple[Integers, Integers]]:
    """Batches: the numbers of some sentences, and for each a line with the numbers of its words."""
    starts = lengths.cumsum() - lengths
    for length in np.unique(lengths):
        alike, size = chance.permutation(np.flatnonzero(lengths == length)), max(1, _BATCH_WORDS // length)
        for sentences in np.split(alike, range(size, len(alike), size)):
            yield sentences, starts[sentences, None] + np.arange(length)


def _marginals(scores: Floats, transitions: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The forward-backward algorithm: each mark's probability, and the expected count of each pair of neighbours."""
    # Position by position in memory, as the loops take one position of all sentences at a time.
    odds = np.exp(scores - scores.max(axis=2, keepdims=True)).swapaxes(0, 1).astype(np.float64, order="C")
    moves, forward, backward = np.exp(transitions, dtype=np.float64), odds.copy(), np.ones_like(odds)
    ones = np.ones((len(moves), 1))
    for at in range(len(odds)):
        if at:
            forward[at] *= forward[at - 1] @ moves
        total = forward[at] @ ones
        forward[at] /= total
        odds[at] /= total
    for at in range(len(odds) - 1, 0, -1):
        backward[at - 1] = (backward[at] * odds[at]) @ moves.T
    before, after = (each.reshape(-1, len(moves)) for each in (forward[:-1], (backward * odds)[1:]))
    return (forward * backward).swapaxes(0, 1), moves * (before.T @ after)
