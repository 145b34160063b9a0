"""Words and features as numbers, so that numpy finds the features of all sentences at once."""

import zlib
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint32]
Flags = NDArray[np.bool]

# Stands for no word, and for no feature.
NOTHING = 0
# An odd number with well-mixed bits.
_MULTIPLIER = np.uint32(0x9E3779B1)


def _hash(word: str) -> int:
    """Python's own hash differs from one process to the next."""
    return zlib.crc32(word.encode(errors="replace"))


def hashed(words: Iterable[str]) -> Hashes:
    every = list(words)
    distinct = {word: _hash(word) for word in set(every)}
    return np.fromiter(map(distinct.__getitem__, every), np.uint32, len(every))


def feature(name: str, *parts: NDArray[Any]) -> Hashes:
    """For each position, one hash of the name and of what the parts have there: hashes, counts or flags."""
    mixed = np.full(len(parts[0]), _hash(name), np.uint32)
    for part in parts:
        mixed ^= part.astype(np.uint32, copy=False)
        mixed *= _MULTIPLIER
        mixed ^= mixed >> 15
    return mixed


class Strip:
    """The words of many sentences, end to end."""

    def __init__(self, hashes: Hashes, lengths: NDArray[np.intp]) -> None:
        self.hashes, self._lengths = hashes, lengths
        # For each word: the number of its sentence, and how many words that has before and after it.
        self.owners = np.arange(len(lengths)).repeat(lengths)
        self.after = lengths.cumsum()[self.owners] - np.arange(len(self.owners)) - 1
        self.before = lengths[self.owners] - self.after - 1

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> "Strip":
        return cls(hashed(chain.from_iterable(sentences)), np.fromiter(map(len, sentences), np.intp))

    def at(self, offset: int) -> Hashes:
        """For each word, the one that far from it, or `NOTHING` beyond the ends of its sentence."""
        is_inside = self.after >= offset if offset > 0 else self.before >= -offset
        return np.where(is_inside, self.hashes.take(np.arange(len(self.hashes)) + offset, mode="clip"), NOTHING)

    def only(self, is_kept: Flags) -> "Strip":
        return Strip(self.hashes[is_kept], np.bincount(self.owners[is_kept], minlength=len(self._lengths)))

    def without_repeats(self) -> "Strip":
        return self.only(self.hashes != self.at(-1))

    def between(self, edge: str) -> "Strip":
        """With that word before and after each sentence."""
        hashes = np.full(len(self.hashes) + 2 * len(self._lengths), _hash(edge), np.uint32)
        hashes[np.arange(len(self.hashes)) + 2 * self.owners + 1] = self.hashes
        return Strip(hashes, self._lengths + 2)
