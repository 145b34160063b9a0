"""Packs a recording's speech into windows for the recogniser, without its silences and with every cut in a pause."""

from bisect import bisect
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.recogniser import TimedWord
from assistant.speech.vad import FRAME_SAMPLES, VoiceActivity, whole_frames

FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE

# Speech starts above the first probability and goes on while it stays above the second.
_STARTS, _GOES_ON = 0.5, 0.25
# Without this silence around speech, reading is a tenth faster and makes a tenth more errors.
_MARGIN_FRAMES = 6
# Silero is this late to hear a word begin.
_EARLY_FRAMES = 2
_LONGEST_LEAD_IN_FRAMES = 30
# A longer window costs more for each second of speech; a shorter one is padded. The last is for speech with no pause.
_SHORTEST_FRAMES, _USUAL_FRAMES, _LONGEST_FRAMES = (round(seconds / FRAME_SECONDS) for seconds in (7.5, 15, 28))
_STRETCH_PAUSE_FRAMES, _LONG_PAUSE_FRAMES = 8, 60
# Levels are ratios of amplitude. Within one voice, a word's peak is seldom under a quarter of the loudest.
_WANTED_PEAK, _LOUDEST_BACKGROUND, _MOST_GAIN, _ORDINARY_RANGE = 0.05, 0.003, 100, 4
_PEAK_FRAMES, _BACKGROUND_FRAMES = 10, 100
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
    def start_seconds(self) -> float:
        """In the recording."""
        return self.frames[0].number * FRAME_SECONDS

    @property
    def end_seconds(self) -> float:
        """In the recording."""
        return (self.frames[-1].number + 1) * FRAME_SECONDS

    def placed(self, words: Sequence[TimedWord]) -> list[tuple["SpeechWindow", list[TimedWord]]]:
        """Each stretch with its words. Their times are moved from the window to the recording."""
        parts = self._stretches()
        starts = np.cumsum([0, *(part.seconds for part in parts[:-1])]).tolist()
        placed: list[tuple[SpeechWindow, list[TimedWord]]] = [(part, []) for part in parts]
        for word in words:
            index = bisect(starts, (word.start + word.end) / 2) - 1
            part, inside = placed[index]
            start, end = (part._recording_seconds(each - starts[index]) for each in (word.start, word.end))
            inside.append(replace(word, start=start, end=max(end, start + FRAME_SECONDS)))
        return placed

    def _recording_seconds(self, seconds: float) -> float:
        """Where a moment of the window lies in the recording. One outside the speech is moved to its edge."""
        numbers = np.array([frame.number for frame in self.frames])
        first, last = numbers[self.voiced][[0, -1]]
        number = np.interp(seconds / FRAME_SECONDS, np.arange(len(numbers) + 1), [*numbers, numbers[-1] + 1])
        return float(np.clip(number, first - _EARLY_FRAMES, last + 1) * FRAME_SECONDS)

    def _stretches(self) -> list["SpeechWindow"]:
        """The window cut in the middle of each pause."""
        middles, pauses = _pauses(self.frames)
        cuts = [0, *middles[pauses >= _STRETCH_PAUSE_FRAMES], len(self.frames)]
        return [SpeechWindow(self.frames[start:end]) for start, end in pairwise(cuts)]

    def halves(self) -> tuple["SpeechWindow", "SpeechWindow"]:
        count = len(self.frames)
        bounds = count // 5, count - count // 5
        cut = _in_longest_pause(self.frames, *bounds) or _quietest(self.frames, *bounds)
        return SpeechWindow(self.frames[:cut]), SpeechWindow(self.frames[cut:])


def longest_run_seconds(marked: NDArray[np.bool_]) -> float:
    unmarked_at = np.flatnonzero(np.concatenate([[True], ~marked, [True]]))
    return float((np.diff(unmarked_at).max() - 1) * FRAME_SECONDS)


def whole_window(samples: Samples) -> SpeechWindow:
    """An utterance as it is, with its silences."""
    frames = whole_frames(samples)
    voiced = (VoiceActivity().probabilities(frames) > _GOES_ON).tolist()
    return SpeechWindow(list(map(WindowFrame, range(len(voiced)), frames.reshape(-1, FRAME_SAMPLES), voiced)))


class WindowCutter:
    """Takes a track's frames in order, and hands out each window when it is full."""

    def __init__(self, first_number: int = 0) -> None:
        self._count = first_number
        self._lead_in: deque[WindowFrame] = deque(maxlen=_LONGEST_LEAD_IN_FRAMES)
        self._frames_to_keep = 0
        self._kept: list[WindowFrame] = []

    def add(self, samples: Samples, probability: float) -> Iterator[SpeechWindow]:
        """Keeps speech, from its first doubtful frame on, with a margin on both sides."""
        frame, lead_in = WindowFrame(self._count, samples, probability > _GOES_ON), self._lead_in
        self._count += 1
        if probability > _STARTS or (self._frames_to_keep and frame.voiced):
            self._frames_to_keep = _MARGIN_FRAMES + 1
            while lead_in:
                yield from self._keep(lead_in.popleft())
        if self._frames_to_keep:
            self._frames_to_keep -= 1
            yield from self._keep(frame)
            return
        lead_in.append(frame)
        while len(lead_in) > _MARGIN_FRAMES and not any(each.voiced for each in islice(lead_in, _MARGIN_FRAMES + 1)):
            lead_in.popleft()

    @property
    def kept_seconds(self) -> float:
        return len(self._kept) * FRAME_SECONDS

    @property
    def unfinished(self) -> SpeechWindow | None:
        """What is kept for the next window."""
        return SpeechWindow(self._kept.copy()) if self._kept else None

    def finish(self) -> Iterator[SpeechWindow]:
        """Hands out what there is. More frames may follow."""
        kept, self._kept = self._kept, []
        if any(frame.voiced for frame in kept):
            yield _evened(kept)

    def _keep(self, frame: WindowFrame) -> Iterator[SpeechWindow]:
        kept = self._kept
        kept.append(frame)
        if len(kept) >= _USUAL_FRAMES and len(kept) % _MARGIN_FRAMES == 0:
            bounds = _SHORTEST_FRAMES, len(kept) - _MARGIN_FRAMES
            cut = _in_longest_pause(kept, *bounds) or (len(kept) >= _LONGEST_FRAMES and _quietest(kept, *bounds))
            if cut:
                self._kept = kept[cut:]
                yield _evened(kept[:cut])


def speech_windows(blocks: Iterable[tuple[int, Samples]]) -> Iterator[SpeechWindow]:
    """Takes blocks with the number of their sound track. A window holds one track."""
    tracks: dict[int, tuple[SoftSpeechDetector, WindowCutter]] = {}
    for track, block in blocks:
        if track not in tracks:
            tracks[track] = SoftSpeechDetector(), WindowCutter()
        detector, cutter = tracks[track]
        for judged in detector.judge(block):
            yield from cutter.add(*judged)
    for detector, cutter in tracks.values():
        for judged in detector.judge(np.zeros(FRAME_SAMPLES, np.float32)):
            yield from cutter.add(*judged)
        yield from cutter.finish()


class SoftSpeechDetector:
    """Silero misses soft speech, so it hears the audio turned up, as far as the background allows."""

    def __init__(self) -> None:
        self._activity = VoiceActivity()
        self._rest: Samples = np.zeros(0, np.float32)
        self._levels: Samples = np.full(_BACKGROUND_FRAMES - 1, np.nan, np.float32)

    def judge(self, block: Samples) -> Iterable[tuple[Samples, float]]:
        """The frames that this block completes, each with its probability of speech."""
        samples = np.concatenate([self._rest, block])
        whole, self._rest = np.split(samples, [len(samples) // FRAME_SAMPLES * FRAME_SAMPLES])
        if not len(frames := whole.reshape(-1, FRAME_SAMPLES)):
            return []
        levels = np.concatenate([self._levels, frames.std(axis=1) + np.float32(1e-7)])
        self._levels = levels[len(frames) :]
        recent = sliding_window_view(levels, _BACKGROUND_FRAMES)
        peaks, background = np.nanmax(recent[:, -_PEAK_FRAMES:], axis=1), np.nanmin(recent, axis=1)
        gains = np.minimum(_WANTED_PEAK / peaks, _LOUDEST_BACKGROUND / background).clip(1, _MOST_GAIN)
        return zip(frames, self._activity.probabilities((frames * gains[:, None]).ravel()).tolist(), strict=True)


def _evened(frames: list[WindowFrame]) -> SpeechWindow:
    """Beside a loud voice, both recognisers pass over a soft one. So it is turned up to near the other."""
    window = SpeechWindow(frames)
    samples, voiced_at = window.samples.reshape(-1, FRAME_SAMPLES), np.flatnonzero(window.voiced)
    levels = samples.std(axis=1) + 1e-7
    peaks = sliding_window_view(np.pad(levels, _PEAK_FRAMES), 2 * _PEAK_FRAMES + 1).max(axis=1)
    gains = (levels.max() / _ORDINARY_RANGE / peaks[voiced_at]).clip(1, _MOST_GAIN)
    smooth = np.interp(np.arange(samples.size) / FRAME_SAMPLES - 0.5, voiced_at, gains).astype(np.float32)
    turned_up = samples * smooth.reshape(samples.shape)
    return SpeechWindow([frame._replace(samples=each) for frame, each in zip(frames, turned_up, strict=True)])


def _pauses(frames: list[WindowFrame]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Between each two voiced frames: the index of the middle, and how many frames of the recording lie there."""
    voiced_at = np.flatnonzero([frame.voiced for frame in frames])
    numbers = np.array([frame.number for frame in frames])
    return (voiced_at[:-1] + voiced_at[1:] + 1) // 2, np.diff(numbers[voiced_at]) - 1


def _in_longest_pause(frames: list[WindowFrame], first: int, last: int) -> int:
    """The middle of the longest pause in the range; 0 if there is none."""
    middles, pauses = _pauses(frames)
    pauses = np.where((middles >= first) & (middles <= last), pauses, 0)
    return int(middles[np.minimum(pauses, _LONG_PAUSE_FRAMES).argmax()]) if pauses.max(initial=0) >= 3 else 0


def _quietest(frames: list[WindowFrame], first: int, last: int) -> int:
    power = np.square([frame.samples for frame in frames[first:last]]).mean(axis=1)
    return first + 2 + int(np.convolve(power, np.ones(4), "valid").argmin())
