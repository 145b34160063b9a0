"""Packs a recording's speech into windows for the recogniser, without its silences and with every cut in a pause."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.vad import FRAME_SAMPLES, VoiceActivity, whole_frames

FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE

# Speech starts above the first probability and goes on while it stays above the second.
_STARTS, _GOES_ON = 0.5, 0.25
_MARGIN_FRAMES = 6
# Silero is this late to hear a word begin.
_EARLY_FRAMES = 2
_LONGEST_LEAD_IN_FRAMES = 30
# A longer window costs more for each second of speech; a shorter one is padded. The last is for speech with no pause.
_SHORTEST_FRAMES, _USUAL_FRAMES, _LONGEST_FRAMES = (round(seconds / FRAME_SECONDS) for seconds in (7.5, 15, 28))
_STRETCH_PAUSE_FRAMES, _LONG_PAUSE_FRAMES = 8, 60
# A voiced sound up to this long may be a cough or a bark. A longer one is speech, and must leave text or a mark.
LONGEST_SOUND_SECONDS = 1.2


class WindowFrame(NamedTuple):
    number: int
    samples: Samples
    voiced: bool


@dataclass(frozen=True)
class SpeechWindow:
    """Frames in order, not always neighbours in the recording. No frame is in two windows."""

    frames: list[WindowFrame]

    @property
    def samples(self) -> Samples:
        return np.concatenate([frame.samples for frame in self.frames])

    @property
    def voiced(self) -> NDArray[np.bool_]:
        return np.array([frame.voiced for frame in self.frames])

    @property
    def seconds(self) -> float:
        return len(self.frames) * FRAME_SECONDS

    @property
    def voiced_seconds(self) -> float:
        return float(self.voiced.sum() * FRAME_SECONDS)

    @property
    def longest_voiced_seconds(self) -> float:
        return longest_run_seconds(self.voiced)

    @property
    def end_seconds(self) -> float:
        """In the recording."""
        return (self.frames[-1].number + 1) * FRAME_SECONDS

    def recording_seconds(self, seconds: float) -> float:
        """Where a moment of the window lies in the recording. One outside the speech is moved to its edge."""
        numbers = np.array([frame.number for frame in self.frames])
        first, last = numbers[self.voiced][[0, -1]]
        number = np.interp(seconds / FRAME_SECONDS, np.arange(len(numbers) + 1), [*numbers, numbers[-1] + 1])
        return float(np.clip(number, first - _EARLY_FRAMES, last + 1) * FRAME_SECONDS)

    def stretches(self) -> list["SpeechWindow"]:
        """The window cut in the middle of each pause."""
        middles, pauses = _pauses(self.frames)
        cuts = [0, *middles[pauses >= _STRETCH_PAUSE_FRAMES], len(self.frames)]
        return [SpeechWindow(self.frames[start:end]) for start, end in pairwise(cuts)]

    def halves(self) -> tuple["SpeechWindow", "SpeechWindow"]:
        count = len(self.frames)
        cut, _ = _best_cut(self.frames, count // 5, count - count // 5)
        return SpeechWindow(self.frames[:cut]), SpeechWindow(self.frames[cut:])


def longest_run_seconds(marked: NDArray[np.bool_]) -> float:
    unmarked_at = np.flatnonzero(np.concatenate([[True], ~marked, [True]]))
    return float((np.diff(unmarked_at).max() - 1) * FRAME_SECONDS)


def whole_window(samples: Samples) -> SpeechWindow:
    """An utterance as it is, with its silences."""
    frames = whole_frames(samples)
    voiced = (VoiceActivity().probabilities(frames) > _GOES_ON).tolist()
    return SpeechWindow(list(map(WindowFrame, range(len(voiced)), frames.reshape(-1, FRAME_SAMPLES), voiced)))


def speech_windows(blocks: Iterable[Samples]) -> Iterator[SpeechWindow]:
    frames: list[WindowFrame] = []
    for frame in _near_speech(_judged_frames(blocks)):
        frames.append(frame)
        if len(frames) >= _USUAL_FRAMES and len(frames) % _MARGIN_FRAMES == 0:
            cut, is_pause = _best_cut(frames, _SHORTEST_FRAMES, len(frames) - _MARGIN_FRAMES)
            if is_pause or len(frames) >= _LONGEST_FRAMES:
                yield SpeechWindow(frames[:cut])
                frames = frames[cut:]
    if any(frame.voiced for frame in frames):
        yield SpeechWindow(frames)


def _judged_frames(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, float]]:
    activity = VoiceActivity()
    rest: Samples = np.zeros(0, np.float32)
    for block in blocks:
        rest = np.concatenate([rest, block])
        if count := len(rest) // FRAME_SAMPLES * FRAME_SAMPLES:
            whole, rest = rest[:count], rest[count:]
            yield from zip(whole.reshape(-1, FRAME_SAMPLES), activity.probabilities(whole).tolist(), strict=True)
    last = whole_frames(rest)
    yield last, activity.probability(last)


def _near_speech(judged: Iterable[tuple[Samples, float]]) -> Iterator[WindowFrame]:
    """Speech, from its first doubtful frame on, with a margin on both sides."""
    lead_in: deque[WindowFrame] = deque(maxlen=_LONGEST_LEAD_IN_FRAMES)
    frames_to_keep = 0
    for number, (samples, probability) in enumerate(judged):
        frame = WindowFrame(number, samples, probability > _GOES_ON)
        if probability > _STARTS or (frames_to_keep and frame.voiced):
            frames_to_keep = _MARGIN_FRAMES + 1
            yield from lead_in
            lead_in.clear()
        if frames_to_keep:
            frames_to_keep -= 1
            yield frame
            continue
        lead_in.append(frame)
        while len(lead_in) > _MARGIN_FRAMES and not any(each.voiced for each in list(lead_in)[: _MARGIN_FRAMES + 1]):
            lead_in.popleft()


def _pauses(frames: list[WindowFrame]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Between each two voiced frames: the index of the middle, and how many frames of the recording lie there."""
    voiced_at = np.flatnonzero([frame.voiced for frame in frames])
    numbers = np.array([frame.number for frame in frames])
    return (voiced_at[:-1] + voiced_at[1:] + 1) // 2, np.diff(numbers[voiced_at]) - 1


def _best_cut(frames: list[WindowFrame], first: int, last: int) -> tuple[int, bool]:
    """The middle of the longest pause in the range, and True; if there is none, its quietest moment and False."""
    middles, pauses = _pauses(frames)
    pauses = np.where((middles >= first) & (middles <= last), pauses, 0)
    if pauses.max(initial=0) >= 3:
        return int(middles[np.minimum(pauses, _LONG_PAUSE_FRAMES).argmax()]), True
    power = np.array([np.square(frame.samples).mean() for frame in frames[first:last]])
    return first + 2 + int(np.convolve(power, np.ones(4), "valid").argmin()), False
