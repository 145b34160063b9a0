"""Which tool a sentence is nearest to, or none: ridge regression on its embedding and its words.

A second regression sees the words alone. It needs no model, and is enough for most sentences.

Both are trained on `examples/<language>.txt` when first needed, and kept beside the models.
"""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from assistant.commands.phrasebook import Phrasebook, folder_of
from assistant.config import models_folder
from assistant.models.cache import is_cached
from assistant.models.catalogue import catalogue
from assistant.retrieval.encoders import embed
from assistant.threads import Progress

OUT_OF_SCOPE = "none"

_RIDGE = 0.2
_WORD_WEIGHT = 1.1
# A word in the examples of this many tools says little, and is at home with any of them.
_COMMON_TOOLS = 4

Matrix = NDArray[np.float32]


class Matcher:
    def __init__(self, book: Phrasebook, progress: Progress) -> None:
        examples = read_examples(book.language)
        self._labels = sorted({label for label, _ in examples})
        spelled = [(label, book.spelling.words(text)) for label, text in examples]
        self._columns = {name: at for at, name in enumerate(sorted({f for _, w in spelled for f in _features(w)}))}
        self._vocabulary = {(label, _stem(word)) for label, words in spelled for word in words}
        self._spread = Counter(word for _, word in self._vocabulary)
        self._vocabulary |= {(tool, _stem(word)) for tool in self._labels for word in book.vocabulary(tool)}

        recipe = repr((examples, spelled, catalogue()["embedder"], Path(__file__).read_bytes()))
        digest = hashlib.sha256(recipe.encode()).hexdigest()[:16]
        path = models_folder() / "commands" / f"{book.language}-{digest}.npy"
        try:
            weights = np.load(path)
        except (OSError, ValueError, EOFError):
            weights = self._train(embed([text for _, text in examples], progress), spelled)
            _keep(weights, path, book.language)
        count = len(self._columns)
        self._of_words_alone, self._of_words, self._of_meaning = np.split(weights, [count, 2 * count])
        if not is_cached("embedder"):  # The weights have outlived it.
            embed(["ready"], progress)

    def scores(self, text: str, words: Sequence[str]) -> dict[str, float]:
        """Near 1 for the tool that fits, near 0 for the others."""
        columns, value = self._bag(words)
        return self._labelled(value * self._of_words[columns].sum(axis=0) + embed([text])[0] @ self._of_meaning)

    def word_scores(self, words: Sequence[str]) -> dict[str, float]:
        """The same from the words alone."""
        columns, value = self._bag(words)
        return self._labelled(value * self._of_words_alone[columns].sum(axis=0))

    def is_familiar(self, tool: str, word: str) -> bool:
        return (tool, _stem(word)) in self._vocabulary or self._spread[_stem(word)] >= _COMMON_TOOLS

    def _labelled(self, scores: Matrix) -> dict[str, float]:
        return dict(zip(self._labels, scores.tolist(), strict=True))

    def _bag(self, words: Sequence[str]) -> tuple[list[int], float]:
        """The columns of the words' features, and the value that each of them has."""
        features = _features(words)
        known = [self._columns[name] for name in features if name in self._columns]
        return known, _WORD_WEIGHT / max(1, len(features)) ** 0.5

    def _train(self, meanings: Matrix, spelled: Sequence[tuple[str, Sequence[str]]]) -> Matrix:
        """The weights of the words alone, then those of the words and the meaning together."""
        bags = np.zeros((len(spelled), len(self._columns)), np.float32)
        for bag, (columns, value) in zip(bags, (self._bag(words) for _, words in spelled), strict=True):
            bag[columns] = value
        targets = np.array([[label == each for each in self._labels] for label, _ in spelled], np.float32)
        return np.vstack([_ridge(bags, targets), _ridge(np.hstack([bags, meanings]), targets)])


def read_examples(language: str) -> list[tuple[str, str]]:
    """Each example with its label. A line such as `[weather]` labels those below it."""
    examples, label = [], OUT_OF_SCOPE
    for line in (folder_of(language) / "examples.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            examples += [(label, text.strip()) for text in line.split("|")]
    return examples


def _ridge(rows: Matrix, targets: Matrix) -> Matrix:
    """In the dual form, one small linear system: there are fewer examples than features."""
    gram = rows @ rows.T + _RIDGE * np.eye(len(rows), dtype=np.float32)
    return np.asarray(rows.T @ np.linalg.solve(gram, targets), np.float32)


def _features(words: Sequence[str]) -> set[str]:
    stems = list(map(_stem, words))
    return {*stems, *map(" ".join, pairwise(["^", *stems]))}


def _stem(word: str) -> str:
    """Rough, but enough to see one word in "alarm" and "alarms". All numerals are alike."""
    return "0" if word[0].isdigit() else word[:5].removesuffix("s") or word


def _keep(weights: Matrix, path: Path, language: str) -> None:
    """The file appears whole or not at all, in place of older ones. If it cannot, the next start trains again."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            np.save(draft := Path(folder) / path.name, weights)
            draft.replace(path)
        for stale in set(path.parent.glob(f"{language}-*.npy")) - {path}:
            stale.unlink()
