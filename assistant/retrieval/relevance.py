"""Whether a text answers a question, and with which sentences: logistic scores over `features`.

`weights.toml` has several scores of each kind, for the models that may be at hand. The first whose features are all
there is used. `scripts/benchmarks/relevance.py` fits them.
"""

import functools
import itertools
import math
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeVar

from assistant.retrieval.available import AvailableModels
from assistant.retrieval.features import (
    Candidate,
    Features,
    describe_passages,
    describe_sentences,
    describe_statements,
    read_statements,
)
from assistant.retrieval.overlap import Overlap, asks, refers_back
from assistant.text import ends_sentence

WEIGHTS = Path(__file__).with_name("weights.toml")
# The score of a text that has every word of a query which is no question, such as "Tom" or "the warranty".
KEYWORD_SCORE = 3.0

# So much text is worth adding to an answer for a sure find; half as much for an even chance.
_BYTES_PER_FIND = 1500
_MAX_EXCERPT_BYTES = 450
# The next paragraph is often about another case, such as another system, and needs this chance of answering.
_OTHER_PARAGRAPH_COST = 0.12
# With such a score before the reader, a statement is not worth its time.
_HOPELESS = -2.5
_NEAR_BEST = 1.0
_RIVAL_SHARE = 0.45
_LEAST_CHANCE_OF_TWO = 0.75
_NO_CHANCE = -20.0
_LOOKALIKE_SIGNS = ("other_owner", "roles_swapped")

Item = TypeVar("Item")


def judge_statements(question: str, candidates: Sequence[Candidate], models: AvailableModels) -> list[float]:
    """A score above 0 means that the statement answers."""
    describe_statements(question, candidates, models)
    read_statements(question, [each for each in candidates if weighed("statement", each.features) > _HOPELESS], models)
    return [_score("statement", question, each) for each in candidates]


def judge_passages(
    question: str, rarities: Mapping[str, float], candidates: Sequence[Candidate], models: AvailableModels
) -> list[float]:
    """As `judge_statements`. Those that were not worth a closer look get minus infinity."""
    kept = set(map(id, describe_passages(question, rarities, candidates, models)))
    return [_score("passage", question, each) if id(each) in kept else -math.inf for each in candidates]


def near_best(items: Iterable[Item], score: Callable[[Item], float]) -> list[Item]:
    """Those that answer, and about as well as the best one does; the best first."""
    ranked = sorted(items, key=score, reverse=True)
    return [each for each in ranked if score(each) > max(0, score(ranked[0]) - _NEAR_BEST)]


def passages_to_quote(scores: Sequence[float]) -> int:
    """How many of the passages, given best first: two where it is unclear which answers, but likely that one does."""
    first, second = (1 / (1 + math.exp(-score)) for score in [*scores, _NO_CHANCE, _NO_CHANCE][:2])
    if second > _RIVAL_SHARE * first:
        return 2 if first + second > _LEAST_CHANCE_OF_TWO or first > 0.5 else 0
    return int(first > 0.5)


def excerpt(question: str, passage: Candidate, models: AvailableModels) -> str:
    """The sentence that answers, with those beside it that might answer instead."""
    sentences = passage.sentences
    if len(sentences) < 2:
        return passage.text
    scores = [weighed("sentence", each) for each in describe_sentences(question, passage, models)]
    odds = [math.exp(score - max(scores)) for score in scores]
    sizes = [len(each.encode()) for each in sentences]
    worth = [odd / sum(odds) - size / _BYTES_PER_FIND for odd, size in zip(odds, sizes, strict=True)]
    best = scores.index(max(scores))
    # "This also works offline" says nothing without the sentence before it.
    needs_previous = best and refers_back(sentences[best]) and sum(sizes[best - 1 : best + 1]) <= _MAX_EXCERPT_BYTES
    runs = itertools.product(range(best if needs_previous else best + 1), range(best + 1, len(sentences) + 1))
    fitting = (
        slice(start, end) for start, end in runs if end == start + 1 or sum(sizes[start:end]) <= _MAX_EXCERPT_BYTES
    )

    def gain(run: slice) -> float:
        paragraphs = "".join(sentences[run]).strip().split("\n")
        # Of "On macOS ..." and "On Linux ...", only the one that was asked about.
        if len({Overlap.of(question, each).lacking_names for each in paragraphs if ends_sentence(each)}) > 1:
            return -math.inf
        return sum(worth[run]) - _OTHER_PARAGRAPH_COST * sum(each.endswith("\n") for each in sentences[run][:-1])

    return "".join(sentences[max(fitting, key=gain)]).strip()


def weighed(kind: Literal["statement", "passage", "sentence"], features: Features) -> float:
    weights = next(each for each in _weights()[kind].values() if each.keys() - {"bias"} <= features.keys())
    return sum(weight * features.get(name, 1) for name, weight in weights.items())


def _score(kind: Literal["statement", "passage"], question: str, candidate: Candidate) -> float:
    score = weighed(kind, candidate.features)
    if asks(question) or any(candidate.features[sign] for sign in _LOOKALIKE_SIGNS):
        return score
    # The fitted score still orders such matches among themselves.
    return KEYWORD_SCORE + score / 100 if candidate.features["every_word"] else score


@functools.cache
def _weights() -> dict[str, dict[str, Features]]:
    return tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))
