"""Tells what a sentence asks for: a linear classifier through a narrow hidden layer, as in fastText.

A pretrained sentence encoder is no more accurate here, and would take over a minute to encode the sentences.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

import numpy as np

from assistant.commands.examples import OUT_OF_SCOPE, Intent, example_files
from assistant.commands.paraphrases import sparse
from assistant.commands.paraphrases.features import Seen, of_sentence
from assistant.commands.paraphrases.marked import Section
from assistant.commands.paraphrases.samples import Samples
from assistant.commands.paraphrases.sparse import Checksums, Floats
from assistant.commands.phrasebook import Phrasebook

_WIDTH = 64
_EPOCHS = 4
_BATCH_SIZE = 64
_FEATURE_RATE, _INTENT_RATE = 0.08, 0.5
_DROPOUT = 0.4
# This share of the follow-ups is also taught with no turn before it, as no request.
_ORPHAN_SHARE = 0.3


class Classifier:
    """Its intents are those of the sections, and then those that only the examples have."""

    def __init__(self, book: Phrasebook, sections: Sequence[Section]) -> None:
        data = [*sorted({section.path for section in sections}), *example_files(book.language)]
        arrays, intents = sparse.kept("intents", book, data, lambda bundled: _train(bundled, sections))
        self._known, self._features, self._outputs = arrays
        self.intents = [Intent(tool, slots, tuple(after), *more) for tool, slots, after, *more in intents]

    def probabilities(self, seen: Seen, last_tool: str) -> list[float]:
        """Of each intent."""
        rows = sparse.batch([sparse.checksums(of_sentence(seen, last_tool))], self._known).rows
        hidden = self._features[rows].sum(axis=0, dtype=np.float32, keepdims=True)
        return list(_softmax(hidden @ self._outputs.T)[0].tolist())


def _train(book: Phrasebook, sections: Sequence[Section]) -> sparse.Saved:
    samples, intents = Samples(book), [section.intent for section in sections]
    labelled = [(seen, label) for label, section in enumerate(sections) for seen, _ in samples.marked(section)]
    others = next(section for section in sections if section.intent.tool == OUT_OF_SCOPE)
    labelled += [
        (seen, label) for label, each in enumerate(sections) for seen in samples.with_other_texts(each, others)
    ]
    labels = {(each.tool, each.slots, each.follows): label for label, each in reversed(list(enumerate(intents)))}
    for intent, seen in samples.drawn():
        label = labels.setdefault((intent.tool, intent.slots, intent.follows), len(intents))
        intents += [intent] * (label == len(intents))
        labelled.append((seen, label))
    return _fitted(list(_in_context(labelled, intents)), _traits(intents)), intents


def _in_context(labelled: list[tuple[Seen, int]], intents: list[Intent]) -> Iterator[tuple[Checksums, int]]:
    """The sentences have no turn before them, so each is given one that fits."""
    chance = random.Random(0)
    tools = [intent.tool for intent in intents if intent.tool != OUT_OF_SCOPE]
    own = [
        [tool for tool in tools if any(fnmatchcase(tool, name) for name in each.after or [each.tool])]
        for each in intents
    ]
    none = next(label for label, intent in enumerate(intents) if intent.tool == OUT_OF_SCOPE)
    for seen, label in labelled:
        before = (
            own[label] if intents[label].follows else chance.choice([[""], [""], own[label] or tools, tools, tools])
        )
        yield sparse.checksums(of_sentence(seen, chance.choice(before))), label
        if intents[label].follows and chance.random() < _ORPHAN_SHARE:
            yield sparse.checksums(of_sentence(seen, "")), none


def _traits(intents: list[Intent]) -> Floats:
    """For each intent, a one for itself and for all that it shares with others, so that they learn from each other."""
    traits = [
        {
            each.tool,
            *(f"{place} {word}" for place, word in enumerate(each.tool.split("_"))),
            *(slot for slot in re.findall(r"\{.*?\}", each.slots) if "null" not in slot),
            *["follows"] * each.follows,
        }
        for each in intents
    ]
    shared = sorted(trait for trait, count in Counter(trait for own in traits for trait in own).items() if count > 1)
    return np.hstack([np.eye(len(intents)), [[trait in own for trait in shared] for own in traits]], dtype=np.float32)


def _fitted(samples: list[tuple[Checksums, int]], traits: Floats) -> list[np.ndarray]:
    """The known features, a hidden vector for each, and one for each intent. The seed makes it the same each time."""
    chance = np.random.default_rng(0)
    lists, labels = zip(*(samples[index] for index in chance.permutation(len(samples))), strict=True)
    known, firsts = sparse.vocabulary(lists, least=3), range(0, len(lists), _BATCH_SIZE)
    batches = [(sparse.batch(lists[at : at + _BATCH_SIZE], known), labels[at : at + _BATCH_SIZE]) for at in firsts]
    features, feature_squares = np.zeros((len(known), _WIDTH), np.float32), np.full(len(known), 0.01, np.float32)
    vectors = chance.standard_normal((traits.shape[1], _WIDTH), np.float32) / _WIDTH**0.5
    vector_squares = np.ones(len(vectors), np.float32)
    for index in np.concatenate([chance.permutation(len(batches)) for _ in range(_EPOCHS)]):
        batch, right = batches[index]
        present, outputs = batch.matrix(_DROPOUT, chance), traits @ vectors
        hidden = present @ features[batch.rows]
        errors = _softmax(hidden @ outputs.T)
        errors[np.arange(batch.size), right] -= 1
        sparse.descend(features, feature_squares, batch.rows, present.T @ (errors @ outputs), _FEATURE_RATE)
        sparse.descend(vectors, vector_squares, slice(None), (errors @ traits).T @ hidden, _INTENT_RATE)
    return [known, features.astype(np.float16), traits @ vectors]


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
