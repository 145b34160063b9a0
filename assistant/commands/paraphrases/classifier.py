"""Tells what a sentence asks for: a linear classifier through a narrow hidden layer, as in fastText.

A pretrained sentence encoder is no more accurate here, and would take over a minute to encode the sentences.
"""

import functools
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from assistant.commands.examples import OUT_OF_SCOPE, Intent, example_files
from assistant.commands.paraphrases import sparse
from assistant.commands.paraphrases.features import Seen, of_context, of_sentences
from assistant.commands.paraphrases.hashes import NOTHING, Hashes
from assistant.commands.paraphrases.marked import Section
from assistant.commands.paraphrases.samples import Samples
from assistant.commands.paraphrases.sparse import Floats, Integers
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
    seen: Seen
    last_tool: str
    label: int


class _Batch(NamedTuple):
    # For each sentence: the rows of its features, and those of its last turn.
    words: Integers
    contexts: Integers
    tools: Sequence[str]
    labels: Sequence[int]


class Classifier:
    """Its intents are those of the sections, and then those that only the examples have."""

    def __init__(self, book: Phrasebook, sections: Sequence[Section]) -> None:
        data = [*sorted({section.path for section in sections}), *example_files(book.language)]
        arrays, intents = sparse.kept("intents", book, data, lambda bundled: _train(bundled, sections))
        self._known, self._features, self._outputs = arrays
        self.intents = [Intent(tool, slots, tuple(after), *more) for tool, slots, after, *more in intents]

    def probabilities(self, seen: Seen, last_tools: tuple[str, ...]) -> list[float]:
        """Of each intent, after a turn that called these tools."""
        features = np.append(of_sentences([seen])[0], of_context(last_tools[-1] if last_tools else ""))
        hidden = sparse.sums(self._features, sparse.rows_of(features[None], self._known))
        return list(_softmax(hidden @ self._outputs.T + _penalties(self.intents, last_tools))[0].tolist())


def _train(book: Phrasebook, sections: Sequence[Section]) -> sparse.Saved:
    samples, intents = Samples(book), [section.intent for section in sections]
    for section in sections:
        section.seen = samples.marked(section)
    labelled = [(seen, label) for label, section in enumerate(sections) for seen, _ in section.seen]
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
        yield _Sample(seen, chance.choice(before), label)
        is_fragment = intents[label].follows and len(seen.words) <= _MAX_FRAGMENT_WORDS * seen.word_length
        if is_fragment and chance.random() < _ORPHAN_SHARE:
            yield _Sample(seen, "", none)


def _penalties(intents: Sequence[Intent], last_tools: Sequence[str]) -> Floats:
    """Rules out the follow-ups to other tools. Then "cancel it" need not be told from the "cancel it" of each other."""
    ruled_out = [each.follows and not any(map(each.may_follow, last_tools)) for each in intents]
    return np.array(ruled_out, np.float32) * _IMPOSSIBLE


def _traits(intents: list[Intent]) -> Floats:
    """For each intent, a one for all that it shares with others, so that they learn from each other."""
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
    return np.array([[trait in own for trait in shared] for own in traits], np.float32)


def _fitted(samples: list[_Sample], intents: list[Intent]) -> list[np.ndarray]:
    """The known features, a hidden vector for each, and one for each intent. The seed makes it the same each time."""
    chance, traits = np.random.default_rng(0), _traits(intents)
    known, batches = _batches([samples[index] for index in chance.permutation(len(samples))])
    penalties = {tool: _penalties(intents, [tool] if tool else []) for tool in {each.last_tool for each in samples}}
    features, feature_squares = np.zeros((len(known), _WIDTH), np.float32), np.full(len(known), 0.01, np.float32)
    # An intent's vector is its own plus those of its traits.
    vectors = chance.standard_normal((sum(traits.shape), _WIDTH), np.float32) / _WIDTH**0.5
    (own, shared), vector_squares = np.split(vectors, [len(intents)]), np.ones(len(vectors), np.float32)
    for index in np.concatenate([chance.permutation(len(batches)) for _ in range(_EPOCHS)]):
        (words, contexts, tools, labels), outputs = batches[index], own + traits @ shared
        # The last turn is never hidden, or a follow-up could not be told from the same words with nothing to follow.
        inputs = (sparse.dropped(words, _DROPOUT, chance), 1 / (1 - _DROPOUT)), (contexts, 1.0)
        hidden = np.add(*(sparse.sums(features, lines) * scale for lines, scale in inputs))
        errors = _softmax(hidden @ outputs.T + np.array([penalties[tool] for tool in tools]))
        errors[np.arange(len(labels)), labels] -= 1
        wrong = sparse.mistaken(errors)
        at_hidden, gradient = errors[wrong] @ outputs, errors[wrong].T @ hidden[wrong]
        for lines, scale in inputs:
            sparse.descend(features, feature_squares, *sparse.by_row(lines[wrong], at_hidden * scale), _FEATURE_RATE)
        gradient = np.vstack([gradient, traits.T @ gradient])
        sparse.descend(vectors, vector_squares, np.arange(len(vectors)), gradient, _INTENT_RATE)
    return [known, features.astype(np.float16), own + traits @ shared]


def _batches(samples: list[_Sample]) -> tuple[Hashes, list[_Batch]]:
    """The known features, and the samples as rows of those."""
    sentences, tools, labels = zip(*samples, strict=True)
    (features, counts), contexts = of_sentences(sentences), np.array(list(map(functools.cache(of_context), tools)))
    known = sparse.vocabulary(np.append(features, contexts), least=3)
    rows, batches = sparse.rows_of(features, known), []
    for part in (slice(at, at + _BATCH_SIZE) for at in range(0, len(samples), _BATCH_SIZE)):
        is_filled = np.arange(counts[part].max()) < counts[part, None]
        words = np.full(is_filled.shape, NOTHING, rows.dtype)
        words[is_filled], rows = np.split(rows, [counts[part].sum()])
        batches.append(_Batch(words, sparse.rows_of(contexts[part], known), tools[part], labels[part]))
    return known, batches


def _softmax(scores: Floats) -> Floats:
    # Odds near the smallest float make every product with them slow.
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), _IMPOSSIBLE))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
