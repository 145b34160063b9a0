"""Compares a question with a text token by token: each of its words counts by its nearest in the text (MaxSim).

On loosely worded questions this finds the right passage of a manual far more often than a cross-encoder of the same
size, or than one vector for the whole text. The same vectors then also tell which sentence is meant.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assistant.retrieval.encoders import TokenVectors
from assistant.retrieval.terms import content_words

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class AlignedQuestion:
    vectors: Vectors
    # For each token, the word that it is part of, as `content_words` gives it. Empty for a stop word.
    words: list[str]

    @classmethod
    def of(cls, question: str, tokens: TokenVectors) -> "AlignedQuestion":
        word_at: dict[int, str] = {}
        for found in re.finditer(r"[^\W_]+(?:['’]\w+)?", question):
            word_at |= dict.fromkeys(range(*found.span()), "".join(content_words(found[0])[:1]))
        return cls(tokens.vectors, [word_at.get(offset, "") for offset in tokens.offsets.tolist()])

    def similarity(self, text: Vectors, weights: Mapping[str, float]) -> float:
        """The weighted mean, over those of the words that have a weight."""
        tokens = Counter(self.words)
        shares = np.array([weights.get(word, 0) / tokens[word] for word in self.words])
        nearest = (self.vectors @ text.T).max(axis=1, initial=0)
        return float(nearest @ shares / (shares.sum() or 1))

    def cosine(self, text: Vectors) -> float:
        """Of the two as wholes."""
        asked, told = self.vectors.sum(axis=0), text.sum(axis=0)
        return float(asked @ told / (np.linalg.norm(asked) * np.linalg.norm(told) or 1))
