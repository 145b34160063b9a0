"""Sorts pieces of speech by voice, in memory that does not grow with the recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assistant.audio.files import Samples

MOST_SPEAKERS = 32

# Distances are mean squares, in units of how much each feature varies within a piece. A print strays from its
# speaker's true one by the first of these, and by the second for each second that the piece lasts.
_MOOD_VARIANCE, _WORDING_VARIANCE = 0.04, 0.135
# A print also drifts with the piece's length, whoever speaks: by this, times the square of the lengths' log ratio.
_LENGTH_VARIANCE = 0.05
# Two groups are one speaker if they are no further apart than this, and that many times their expected straying.
_SAME_VOICE, _STRAYING = 0.08, 1.0
# Less is allowed if the segmenter heard two voices. It often hears two like voices as one, so that counts for nothing.
_HEARD_AS_TWO = 0.6
# A laugh or a quotation strays further than usual. So a group with a small share of the speech must differ by more
# to be a speaker, and a very brief one never is.
_SMALL_SHARE, _SMALL_SECONDS, _SMALL_MARGIN = 0.1, (2.5, 12.0), 0.12
_LEAST_SECONDS = 0.9
# Nor is a group of pieces that are usually shorter than this, such as a meeting's many "yeah"s.
_LEAST_PIECE_SECONDS = 0.8
# Groups that are closer than this share of their expected straying say the same thing again. That tells little more
# about the voice, so it counts for little. Otherwise any phrase that recurs would in time become a speaker.
_REPETITION_SHARE = 0.9
# A few sentences show too little of how the features vary. So at first all voices must differ by up to this much more.
_SCANT_MARGIN, _SCANT_SECONDS = 0.07, 30.0
_MOST_GROUPS, _GROUPS_KEPT = 160, 96


@dataclass(frozen=True)
class Piece:
    """A few seconds of one voice.

    `voice_print` and `spread` are the mean and the variance of its features. `shares` says how much it belongs to
    each of the voices that the segmenter found in the same window.
    """

    start: float
    end: float
    voice_print: Samples
    spread: Samples
    shares: Samples


class Voices:
    """Agglomerative clustering. Once there are many groups, the closest are joined for good."""

    def __init__(self) -> None:
        self._group_of_piece = np.zeros(0, np.intp)
        self._prints: list[Samples] = []
        self._weights = np.zeros(0)
        self._seconds = np.zeros(0)
        # The mean logarithm of each group's pieces' lengths.
        self._lengths = np.zeros(0)
        # For each two groups: the sum of the segmenter's opinions, from -1 to 1, and their number.
        self._opinions = np.zeros((2, 0, 0))
        self._heard_seconds = 0.0
        self._spread: Samples | float = 0.0

    def add(self, pieces: Sequence[Piece]) -> None:
        """Takes the pieces of one window."""
        if not pieces:
            return
        known, seconds = len(self._prints), np.array([piece.end - piece.start for piece in pieces])
        shares = np.array([piece.shares for piece in pieces])
        self._group_of_piece = np.append(self._group_of_piece, known + np.arange(len(pieces)))
        self._prints += [piece.voice_print for piece in pieces]
        self._weights = np.append(self._weights, 1 / (_MOOD_VARIANCE + _WORDING_VARIANCE / seconds))
        self._seconds = np.append(self._seconds, seconds)
        self._lengths = np.append(self._lengths, np.log(seconds))
        self._opinions = np.pad(self._opinions, ((0, 0), (0, len(pieces)), (0, len(pieces))))
        self._opinions[0, known:, known:], self._opinions[1, known:, known:] = 2 * shares @ shares.T - 1, 1
        self._heard_seconds += seconds.sum()
        self._spread += np.sum([piece.spread * (piece.end - piece.start) for piece in pieces], axis=0)
        if len(self._prints) > _MOST_GROUPS:
            self._regroup(*self._clusters(_GROUPS_KEPT, absorbs_small=False))

    def speakers(self, count: int = 0) -> list[int]:
        """For each piece so far, a number that those of one voice share. With no `count`, it is found."""
        return self._clusters(count)[0][self._group_of_piece].tolist() if self._prints else []

    def _clusters(
        self, count: int, absorbs_small: bool = True
    ) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]]:
        """The cluster of each group, numbered from 0, and the weight and the seconds of each cluster."""
        scaled = np.array(self._prints) / np.sqrt(self._spread / self._heard_seconds + 1e-12)
        # Not a matrix product: BLAS's threads would go on spinning beside the recogniser's.
        products = np.einsum("if,jf->ij", scaled, scaled) / scaled.shape[1]
        weights, seconds, opinions = self._weights.copy(), self._seconds.copy(), self._opinions.copy()
        lengths = self._lengths.copy()
        is_small_under = np.clip(_SMALL_SHARE * self._heard_seconds, *_SMALL_SECONDS)
        scant_margin = _SCANT_MARGIN * max(1 - self._heard_seconds / _SCANT_SECONDS, 0)
        clusters = np.arange(len(weights))
        while len(left := np.unique(clusters)) > (count or 1):
            among = np.ix_(left, left)
            excess = _excess_distances(products[among], weights[left], opinions[0][among], opinions[1][among])
            excess -= scant_margin + _LENGTH_VARIANCE * np.square(lengths[left, None] - lengths[left])
            if excess.min() > 0 and absorbs_small:
                excess[seconds[left] < is_small_under] -= _SMALL_MARGIN
                is_brief = (seconds[left] < _LEAST_SECONDS) | (lengths[left] < np.log(_LEAST_PIECE_SECONDS))
                if is_brief.any():
                    excess[~is_brief] = np.inf
                elif excess.min() > 0 and not count and len(left) <= MOST_SPEAKERS:
                    break
            kept, gone = left[list(np.unravel_index(excess.argmin(), excess.shape))]
            share = weights[gone] / (weights[kept] + weights[gone])
            distance = products[kept, kept] + products[gone, gone] - 2 * products[kept, gone]
            novelty = min(distance / (_REPETITION_SHARE * (1 / weights[kept] + 1 / weights[gone])), 1) ** 3
            for amounts in (weights, seconds):
                amounts[kept] = amounts[[kept, gone]].max() + novelty * amounts[[kept, gone]].min()
            lengths[kept] += share * (lengths[gone] - lengths[kept])
            for matrix in (products, products.T):
                matrix[kept] += share * (matrix[gone] - matrix[kept])
            for sums in (opinions.transpose(1, 0, 2), opinions.transpose(2, 0, 1)):
                sums[kept] += sums[gone]
            clusters[clusters == gone] = kept
        return np.unique(clusters, return_inverse=True)[1], weights[left], seconds[left]

    def _regroup(self, clusters: NDArray[np.intp], weights: NDArray[np.float64], seconds: NDArray[np.float64]) -> None:
        members, prints = np.eye(clusters.max() + 1)[clusters].T, np.array(self._prints)
        self._prints = [np.average(prints[each > 0], 0, self._weights[each > 0]) for each in members]
        self._lengths = members @ (self._weights * self._lengths) / (members @ self._weights)
        self._weights, self._seconds = weights, seconds
        self._opinions = members @ self._opinions @ members.T
        self._group_of_piece = clusters[self._group_of_piece]


def _excess_distances(
    products: NDArray[np.float64],
    weights: NDArray[np.float64],
    opinion_sums: NDArray[np.float64],
    opinion_counts: NDArray[np.float64],
) -> NDArray[np.float64]:
    """By how much each two groups are further apart than one speaker's would be."""
    squares, opinions = np.diag(products), opinion_sums / np.maximum(opinion_counts, 1)
    allowance = _STRAYING + _HEARD_AS_TWO * np.minimum(opinions, 0)
    excess: NDArray[np.float64] = squares[:, None] + squares - 2 * products - _SAME_VOICE
    excess -= allowance * (1 / weights[:, None] + 1 / weights)
    np.fill_diagonal(excess, np.inf)
    return excess
