"""Features as the rows of a weight matrix, for the classifier and the taggers alike.

A sample is a line of rows. Where it has fewer than others, or one is hidden, the line has the row of `NOTHING`.
"""

import gc
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assistant.commands.paraphrases.hashes import NOTHING, Hashes
from assistant.commands.phrasebook import Phrasebook, folder_of
from assistant.commands.trained import trained

_TRAINING_CODE = ("augmentation", "classifier", "features", "hashes", "marked", "samples", "sparse", "tagger", "usage")
# Few enough to stay in the processor's cache.
_SEARCHED_AT_ONCE = 1 << 17
_NEGLIGIBLE_ERROR = 0.02

Floats = NDArray[np.float32]
Integers = NDArray[np.integer[Any]]
# Arrays, and one value that JSON can hold.
Saved = tuple[Sequence[NDArray[Any]], Any]


def vocabulary(features: Hashes, least: int) -> Hashes:
    """Sorted, and without the rarest features. The first is `NOTHING`, whose weights stay zero."""
    known, counts = np.unique(features, return_counts=True)
    return np.union1d(known[counts >= least], np.array([NOTHING], np.uint32))


def rows_of(features: Hashes, known: Hashes) -> Integers:
    """The place of each feature among the known ones. An unknown one has that of `NOTHING`."""
    rows = np.zeros(features.size, np.int32)
    for start in range(0, features.size, _SEARCHED_AT_ONCE):
        part = features.ravel()[start : start + _SEARCHED_AT_ONCE]
        # Searching in order is several times faster, and so is sorting with the positions attached than `argsort`.
        order = np.sort(part.astype(np.uint64) << 32 | np.arange(len(part), dtype=np.uint64)).astype(np.uint32)
        found = np.searchsorted(known, part[order], side="right") - 1
        rows[start:][order] = found * (known[found] == part[order])
    return rows.reshape(features.shape)


def dropped(lines: Integers, share: float, chance: np.random.Generator) -> Integers:
    """With that share of the features hidden, so that no decision comes to rest on one word."""
    return lines * (chance.random(lines.shape, np.float32) > share)


def sums(weights: Floats, lines: Integers) -> Floats:
    """For each line of rows, the sum of their weights."""
    return np.asarray(weights.take(lines.T, axis=0).sum(axis=0, dtype=np.float32))


def mistaken(errors: Floats) -> Integers:
    """The samples that are worth a step. Most are soon got right, and would only take time."""
    return np.flatnonzero(errors.min(axis=1) < -_NEGLIGIBLE_ERROR)


def by_row(lines: Integers, gradient: Floats) -> tuple[Integers, Floats]:
    """From the gradient of each line's sum: the distinct rows in the lines, and the gradient of each."""
    places = np.flatnonzero(lines != NOTHING)
    rows, at = lines.take(places), np.arange(len(places))
    # One position remains for each row, which finds the distinct ones without sorting.
    numbers = np.empty(rows.max(initial=0) + 1, np.intp)
    numbers[rows] = at
    distinct = rows[numbers[rows] == at]
    numbers[distinct] = at[: len(distinct)]
    present = np.zeros((len(distinct), len(lines)), np.float32)
    present[numbers[rows], places // lines.shape[1]] = 1
    return distinct, present @ gradient


def descend(weights: Floats, squares: Floats, rows: Integers, gradient: Floats, rate: float) -> None:
    """A step of AdaGrad, with one rate for each row. `squares` add up each row's squared gradients."""
    squares[rows] += np.einsum("ij,ij->i", gradient, gradient)
    weights[rows] = weights.take(rows, axis=0) - gradient * (rate / np.sqrt(squares[rows]))[:, None]


def kept(name: str, book: Phrasebook, data: Iterable[Path], train: Callable[[Phrasebook], Saved]) -> Saved:
    """The result of training on those files."""

    def encoded() -> bytes:
        from threadpoolctl import threadpool_limits

        # On matrices this small, more threads only wait for each other: on a busy machine, five times as long.
        with threadpool_limits(1, "blas"), _without_collecting():
            # The bundled phrasing alone is trained on, so that homes with words of their own can share the result.
            arrays, more = train(Phrasebook(book.language))
        np.savez(file := io.BytesIO(), *arrays, np.frombuffer(json.dumps(more).encode(), np.uint8))
        return file.getvalue()

    code = [Path(__file__).with_name(f"{each}.py") for each in _TRAINING_CODE]
    saved = trained(f"{book.language}-{name}", [*data, folder_of(book.language) / "phrases.toml", *code], encoded)
    *arrays, more = np.load(io.BytesIO(saved)).values()
    return arrays, json.loads(more.tobytes())


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The samples are many small lists with no cycles, which the garbage collector would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
