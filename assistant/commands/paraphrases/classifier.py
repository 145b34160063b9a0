"""Tells what a sentence asks for: a linear classifier through a narrow hidden layer, as in fastText.

A pretrained sentence encoder is no more accurate here, and would take over a minute to encode the sentences.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from assistant.commands.examples import OUT_OF_SCOPE, Intent, example_files
from assistant.commands.paraphrases import sparse
from assistant.commands.paraphrases.features import Seen, of_context, of_sentence
from assistant.commands.paraphrases.marked import Section
from assistant.commands.paraphrases.samples import Samples
from assistant.commands.paraphrases.sparse import Checksums, Floats
from assistant.commands.phrasebook import Phrasebook

_WIDTH = 64
_EPOCHS = 4
_BATCH_SIZE = 128
_FEATURE_RATE, _INTENT_RATE = 0.11, 0.5
_DROPOUT = 0.4
# This share of the short follow-ups is also taught with no turn before it, as no request. Longer ones may stand alone.
_ORPHAN_SHARE, _MAX_FRAGMENT_WORDS = 0.3, 4
_IMPOSSIBLE = -50.0


class _Sample(NamedTuple):
    features: Checksums
    last_tool: str
    label: int


class Classifier:
    """Its intents are those of the sections, and then those that only the examples have."""

    def __init__(self, book: Phrasebook, sections: Sequence[Section]) -> None:
        data = [*sorted({section.path for section in sections}), *example_files(book.language)]
        arrays, intents = sparse.kept("intents", book, data, lambda bundled: _train(bundled, sections))
        self._known, self._features, self._outputs = arrays
        self.intents = [Intent(tool, slots, tuple(after), *more) for tool, slots, after, *more in intents]

    def probabilities(self, seen: Seen, last_tools: tuple[str, ...]) -> list[float]:
        """Of each intent, after a turn that called these tools."""
        features = of_sentence(seen) | of_context(last_tools[-1] if last_tools else "")
        rows = sparse.batch([sparse.checksums(features)], self._known).rows
        hidden = self._features[rows].sum(axis=0, dtype=np.float32, keepdims=True)
        return list(_softmax(hidden @ self._outputs.T + _penalties(self.intents, last_tools))[0].tolist())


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
    return _fitted(list(_in_context(labelled, intents)), intents), intents


def _in_context(labelled: list[tuple[Seen, int]], intents: list[Intent]) -> Iterator[_Sample]:
    """The sentences have no turn before them, so each is given one that fits."""
    chance = random.Random(0)
    tools = [intent.tool for intent in intents if intent.tool != OUT_OF_SCOPE]
    own = [
        [tool for tool in tools if each.may_follow(tool) or tool == each.tool * (not each.after)] for each in intents
    ]
    none = next(label for label, intent in enumerate(intents) if intent.tool == OUT_OF_SCOPE)
    for seen, label in labelled:
        before = (
            own[label] if intents[label].follows else chance.choice([[""], [""], own[label] or tools, tools, tools])
        )
        features = sparse.checksums(of_sentence(seen))
        yield _Sample(features, chance.choice(before), label)
        is_fragment = intents[label].follows and len(seen.words) <= _MAX_FRAGMENT_WORDS * seen.word_length
        if is_fragment and chance.random() < _ORPHAN_SHARE:
            yield _Sample(features, "", none)


def _penalties(intents: Sequence[Intent], last_tools: Sequence[str]) -> Floats:
    """Rules out the follow-ups to other tools. Then "cancel it" need not be told from the "cancel it" of each other."""
    ruled_out = [each.follows and not any(map(each.may_follow, last_tools)) for each in intents]
    return np.array(ruled_out, np.float32) * _IMPOSSIBLE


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


def _fitted(samples: list[_Sample], intents: list[Intent]) -> list[np.ndarray]:
    """The known features, a hidden vector for each, and one for each intent. The seed makes it the same each time."""
    chance, traits = np.random.default_rng(0), _traits(intents)
    lists, tools, labels = zip(*(samples[index] for index in chance.permutation(len(samples))), strict=True)
    contexts = {tool: sparse.checksums(of_context(tool)) for tool in set(tools)}
    penalties = {tool: _penalties(intents, [tool] if tool else []) for tool in contexts}
    known = sparse.vocabulary([*lists, *map(contexts.__getitem__, tools)], least=3)
    batches = [
        (sparse.batch(lists[part], known), sparse.batch([contexts[tool] for tool in tools[part]], known), part)
        for part in (slice(at, at + _BATCH_SIZE) for at in range(0, len(lists), _BATCH_SIZE))
    ]
    features, feature_squares = np.zeros((len(known), _WIDTH), np.float32), np.full(len(known), 0.01, np.float32)
    vectors = chance.standard_normal((traits.shape[1], _WIDTH), np.float32) / _WIDTH**0.5
    vector_squares = np.ones(len(vectors), np.float32)
    for index in np.concatenate([chance.permutation(len(batches)) for _ in range(_EPOCHS)]):
        words, context, part = batches[index]
        # The last turn is never hidden, or a follow-up could not be told from the same words with nothing to follow.
        inputs, outputs = ((words, words.matrix(_DROPOUT, chance)), (context, context.matrix())), traits @ vectors
        hidden = np.add(*(present @ features[batch.rows] for batch, present in inputs))
        errors = _softmax(hidden @ outputs.T + np.array([penalties[tool] for tool in tools[part]]))
        errors[np.arange(words.size), labels[part]] -= 1
        for batch, present in inputs:
            sparse.descend(features, feature_squares, batch.rows, present.T @ (errors @ outputs), _FEATURE_RATE)
        sparse.descend(vectors, vector_squares, slice(None), (errors @ traits).T @ hidden, _INTENT_RATE)
    return [known, features.astype(np.float16), traits @ vectors]


def _softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
