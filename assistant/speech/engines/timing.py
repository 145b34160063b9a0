"""Gives each word its time in the recording.

The recogniser times only whole phrases, and may be a second out. The voice detector knows exactly where the pauses
are, so each pause is matched to the likeliest break between two words and the rest are spread over the speech between.
"""

import re
from bisect import bisect, insort
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assistant.speech.recogniser import TimedPhrase, TimedWord
from assistant.speech.windows import FRAME_SECONDS, SpeechWindow
from assistant.text import HAN, ends_sentence

Floats = NDArray[np.float64]

UNSPACED = HAN + "\u3040-\u30ff"
_MARKS = "，。、；：？！…”’」』）》,.;:?!"
_WORD = re.compile(rf"\s*(?:\[\w{{1,20}}]|[“「『（《]*[{UNSPACED}]|[^\s{UNSPACED}]{{1,30}})[{_MARKS}]*")
_CLAUSE_END = re.compile(r"[,;:，、；：—،]\W*$")
_SHORTEST_PAUSE_FRAMES = 5
# How far a pause reaches for a full stop rather than take the nearest break.
_REACH_FRAMES = 1.2 / FRAME_SECONDS


def break_strength(text: str) -> float:
    """1 after a sentence, 0.6 after a clause, else 0."""
    return 1.0 if ends_sentence(text) else 0.6 if _CLAUSE_END.search(text) else 0.0


def timed_words(window: SpeechWindow, phrases: Sequence[TimedPhrase], confidence: float = 1.0) -> list[TimedWord]:
    """Until the last step, time is counted in voiced frames, so that pauses take none."""
    numbers = np.array([frame.number for frame in window.frames if frame.voiced])
    spoken = [(phrase, texts) for phrase in phrases if (texts := _WORD.findall(phrase.text))]
    if not spoken or not len(numbers):
        return []
    voiced_before = np.concatenate([[0], np.cumsum(window.voiced)])
    texts, strengths, breaks = [], [], [0.0]
    for phrase, words in spoken:
        end = voiced_before[min(round(phrase.end_seconds / FRAME_SECONDS), len(window.frames))]
        lengths = np.cumsum([_spoken_length(word) for word in words])
        breaks += list(breaks[-1] + lengths / lengths[-1] * max(end - breaks[-1], len(words)))
        texts += words
        strengths += [*map(break_strength, words[:-1]), break_strength(words[-1]) / 2 + 0.7]
    fitted = _fitted_to_pauses(np.array(breaks), np.array(strengths[:-1]), numbers)
    firsts = np.minimum(np.floor(fitted[:-1]).astype(int), len(numbers) - 1)
    lasts = np.clip(np.floor(fitted[1:]).astype(int) - 1, firsts, None)
    return [
        TimedWord(float(numbers[first] * FRAME_SECONDS), float((numbers[last] + 1) * FRAME_SECONDS), text, confidence)
        for first, last, text in zip(firsts, lasts, texts, strict=True)
    ]


def _fitted_to_pauses(breaks: Floats, strengths: Floats, numbers: NDArray[np.int64]) -> Floats:
    """`breaks` has the start, each break between words and the end. The longest pauses choose first."""
    pins = [(0, 0), (len(numbers), len(breaks) - 1)]
    pauses = np.diff(numbers) - 1

    def fitted() -> Floats:
        return np.interp(breaks, [breaks[index] for _, index in pins], [at for at, _ in pins])

    for pause in np.argsort(-pauses, kind="stable")[: np.count_nonzero(pauses >= _SHORTEST_PAUSE_FRAMES)]:
        at = int(pause) + 1
        after = bisect(pins, (at, 0))
        free = np.arange(pins[after - 1][1] + 1, pins[after][1])
        if len(free):
            # A brief pause says less about punctuation than a long one.
            reach = _REACH_FRAMES * min(pauses[pause] / 15, 1)
            insort(pins, (at, int(free[np.argmin(abs(fitted()[free] - at) - reach * strengths[free - 1])])))
    return fitted()


def _spoken_length(word: str) -> int:
    """Roughly, in letters: a digit or a Chinese character is a syllable, and every word has some length."""
    return 1 + len(re.findall(r"\w", word)) + 2 * len(re.findall(rf"[\d{UNSPACED}]", word))
