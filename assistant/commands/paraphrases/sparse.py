"""Features as the rows of a weight matrix, for the classifier and the taggers alike."""

import io
import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.commands.phrasebook import Phrasebook, folder_of
from assistant.commands.trained import trained

_TRAINING_CODE = ("classifier", "features", "marked", "samples", "sparse", "tagger", "usage")

Floats = NDArray[np.float32]
Checksums = NDArray[np.uint32]
Integers = NDArray[np.intp]
# Arrays, and one value that JSON can hold.
Saved = tuple[Sequence[NDArray[Any]], Any]


class Batch(NamedTuple):
    """Some feature lists, as the places of the ones in a matrix with a column for each of `rows`."""

    size: int
    rows: Integers
    ones: Integers

    def matrix(self, dropout: float = 0.0, random: np.random.Generator | None = None) -> Floats:
        """In training a share of the features is hidden, so that no decision comes to rest on one word."""
        matrix = np.zeros(self.size * len(self.rows), np.float32)
        matrix[self.ones] = (random.random(len(self.ones)) > dropout) / (1 - dropout) if random else 1
        return matrix.reshape(self.size, len(self.rows))


def checksums(features: Iterable[str]) -> Checksums:
    """Sorted, as the order of a set of strings differs from one process to the next."""
    return np.array(sorted(map(zlib.crc32, "\n".join(features).encode(errors="replace").split(b"\n"))), np.uint32)


def vocabulary(lists: Sequence[Checksums], least: int) -> Checksums:
    """Sorted, and without the rarest features."""
    known, counts = np.unique(np.concatenate(lists), return_counts=True)
    return known[counts >= least]


def batch(lists: Sequence[Checksums], known: Checksums) -> Batch:
    every = np.concatenate(lists)
    rows = np.minimum(np.searchsorted(known, every), len(known) - 1)
    is_known = known[rows] == every
    rows, columns = np.unique(rows[is_known], return_inverse=True)
    owners = np.repeat(np.arange(len(lists)), list(map(len, lists)))[is_known]
    return Batch(len(lists), rows, owners * len(rows) + columns)


def descend(weights: Floats, squares: Floats, rows: Integers | slice, gradient: Floats, rate: float) -> None:
    """A step of AdaGrad, with one rate for each row. `squares` add up each row's squared gradients."""
    squares[rows] += np.einsum("ij,ij->i", gradient, gradient)
    weights[rows] -= gradient * (rate / np.sqrt(squares[rows]))[:, None]


def kept(name: str, book: Phrasebook, data: Iterable[Path], train: Callable[[Phrasebook], Saved]) -> Saved:
    """The result of training on those files."""

    def encoded() -> bytes:
        from threadpoolctl import threadpool_limits

        # On matrices this small, more threads only wait for each other: on a busy machine, five times as long.
        with threadpool_limits(1, "blas"):
            # The bundled phrasing alone is trained on, so that homes with words of their own can share the result.
            arrays, more = train(Phrasebook(book.language))
        np.savez(file := io.BytesIO(), *arrays, np.frombuffer(json.dumps(more).encode(), np.uint8))
        return file.getvalue()

    code = [Path(__file__).with_name(f"{each}.py") for each in _TRAINING_CODE]
    saved = trained(f"{book.language}-{name}", [*data, folder_of(book.language) / "phrases.toml", *code], encoded)
    *arrays, more = np.load(io.BytesIO(saved)).values()
    return arrays, json.loads(more.tobytes())
