"""Gives each word of a recording its speaker."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from assistant.speech.engines.timing import break_strength
from assistant.speech.recogniser import TimedWord
from assistant.speech.speakers.clustering import Piece, Voices

# The speaker changes inside a sentence only for more speech than this, so a word whose time is a little off stays.
_CHANGE_COST_SECONDS = 0.5
_NEARNESS_WORTH = 0.01
_REACH_SECONDS = 15.0


class Diarizer:
    """Hears a recording's speech, and then knows who spoke when. What it says improves as it hears more."""

    def __init__(self) -> None:
        self._voices = Voices()
        self._spans: list[tuple[float, float]] = []
        # The start, end and voice of each piece, in order of time.
        self._turns: list[tuple[float, float, int]] = []

    def add(self, pieces: Sequence[Piece]) -> None:
        self._voices.add(pieces)
        self._spans += [(piece.start, piece.end) for piece in pieces]

    def settle(self, count: int = 0) -> None:
        """Sorts all that was added into `count` voices, or as many as it finds. Their numbers may change each time."""
        self._turns = sorted(
            (*span, voice) for span, voice in zip(self._spans, self._voices.speakers(count), strict=True)
        )

    def by_voice(self, words: Sequence[TimedWord]) -> list[tuple[int, list[TimedWord]]]:
        """The words of a sentence or two, in runs of one voice."""
        voices = iter(self._voices_of(words))
        return [(voice, list(run)) for voice, run in groupby(words, lambda _: next(voices))]

    def voice_in(self, start: float, end: float) -> int:
        """The voice of the piece that covers most of that time, or else of the nearest."""
        first, last = bisect_left(self._turns, (start,)), bisect_left(self._turns, (end,))
        near = self._turns[max(first - 1, 0) : last + 1]
        return max(near, key=lambda turn: min(turn[1], end) - max(turn[0], start))[2] if near else 0

    def _voices_of(self, words: Sequence[TimedWord]) -> list[int]:
        """The voices that cover most of the words' time, with the fewest changes (Viterbi's algorithm)."""
        first, last = (
            bisect_left(self._turns, (seconds,))
            for seconds in (words[0].start - _REACH_SECONDS, words[-1].end + _REACH_SECONDS)
        )
        if not (near := self._turns[max(first - 1, 0) : last + 1]):
            return [0] * len(words)
        starts, ends, voices = np.array(near).T
        paths: dict[int, tuple[float, list[int]]] = {int(voice): (0.0, []) for voice in voices}
        cost = 0.0
        for word in words:
            # Below zero, this is the distance to the piece.
            shared = np.minimum(ends, word.end) - np.maximum(starts, word.start)
            worth = np.maximum(shared, _NEARNESS_WORTH * shared)
            best, best_path = max(paths.values())
            for voice, staying in paths.items():
                score, path = max(staying, (best - cost, best_path))
                paths[voice] = score + worth[voices == voice].max(), [*path, voice]
            cost = _CHANGE_COST_SECONDS * (1 - 0.8 * break_strength(word.text))
        return max(paths.values())[1]
