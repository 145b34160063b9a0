"""Tells the user's voice from talk in the background, which Silero does not."""

import heapq
import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from assistant.audio.files import Samples
from assistant.listening.frames import LONGEST_ONSET_FRAMES, Frame, frames_in
from assistant.listening.voice_measures import Spectrum, TalkProfile, spectrum_of
from assistant.speech.vad import VoiceActivity

_TALK_ENDS_FRAMES = frames_in(1)
# The latest frames are compared with the talk before them. There is time in them for a greeting and the wake word.
_ONSET_FRAMES = frames_in(1.1)
# The prominence of an onset is what this many of its frames reach.
_PROMINENT_FRAMES = 5
# To be sure of a nearer voice, this many frames must also be this much louder than the talk.
_LOUD_FRAMES, _LEAST_LOUDER_DB = 6, 4
_LONGEST_SYLLABLE_FRAMES = frames_in(0.45)
# Soft sounds that follow the near voice this closely may be its own.
_TRAIL_FRAMES = frames_in(0.25)
# Of a voice that hardly stands out, whole words go unnoticed.
_FAINT_TRAIL_FRAMES = frames_in(0.75)
_SYLLABLE_GAP_FRAMES, _WORD_GAP_FRAMES = frames_in(0.25), frames_in(0.5)
# The near voice is followed through any pause that the fuse may wait for.
_VOICE_ENDS_FRAMES = frames_in(2.6)
# A frame belongs to the near voice if it has this share of that voice's prominence, within these bounds.
_FLOOR_SHARE, _LOWEST_FLOOR_DB, _HIGHEST_FLOOR_DB = 0.28, 6, 10
# A sentence with no frame of this share is the talker's.
_CLEAR_SHARE = 0.6
# The talker has peaks too, so after a gap it takes more.
_AFTER_GAP_FACTOR = 1.5


class _Margins(NamedTuple):
    """After this much talk: the prominence at which an onset may be another voice, and at which it surely is."""

    talk_frames: int
    maybe_db: float
    surely_db: float


_MARGINS = _Margins(frames_in(2), 8, 16), _Margins(frames_in(1), 13, 22), _Margins(frames_in(0.5), math.inf, 26)
# Once a nearer voice has spoken, the talk is known to be someone else's, and a mistake cuts nothing short.
_SURELY_AGAIN_DB = 12


@dataclass(eq=False)
class _MeasuredFrame:
    samples: Samples
    spectrum: Spectrum
    is_talk: bool
    prominence_db: float = -math.inf
    louder_db: float = -math.inf
    was_offered: bool = False


class NearestVoice:
    """Notices a voice that stands out from talk that was going on. That talk then no longer counts as speech.

    It needs the talk to come first. A voice that merely gets softer is always heard to its end.
    """

    def __init__(self) -> None:
        self._talk: deque[_MeasuredFrame] = deque(maxlen=frames_in(10))
        self._recent: deque[_MeasuredFrame] = deque(maxlen=LONGEST_ONSET_FRAMES)
        # The first frames of the near voice. Empty unless one has spoken over the talk.
        self._voice: list[_MeasuredFrame] = []
        self._frames_since_talk = self._frames_since_near = self._frames_since_clear = 0

    @property
    def is_among_others(self) -> bool:
        return bool(self._voice)

    def reset(self) -> None:
        self._talk.clear()
        self._recent.clear()
        self._voice = []

    def judge(self, frame: Frame, samples: Samples) -> Frame:
        """Corrects a frame that has Silero's verdict on these samples."""
        self._frames_since_talk = 0 if frame.speech else self._frames_since_talk + 1
        if self._frames_since_talk > _TALK_ENDS_FRAMES:
            self.reset()
            return frame
        latest = self._measure(samples, frame.speech)
        if not self.is_among_others:
            return self._look_for_onset(frame)
        self._frames_since_near = 0 if self._is_near() else self._frames_since_near + 1
        is_clear = latest.prominence_db > _CLEAR_SHARE * _prominence_db(self._voice)
        self._frames_since_clear = 0 if is_clear and not self._frames_since_near else self._frames_since_clear + 1
        is_faint = _prominence_db(self._voice) < _MARGINS[0].surely_db
        if self._frames_since_near <= (_FAINT_TRAIL_FRAMES if is_faint else _TRAIL_FRAMES):
            latest.is_talk = False
            if len(self._voice) < _ONSET_FRAMES:
                self._voice.append(latest)
            return replace(frame, trailing_frames=self._frames_since_clear)
        frame = replace(frame, speech=False)
        return self._look_for_onset(frame) if self._frames_since_near > _VOICE_ENDS_FRAMES else frame

    def follow(self, frame: Frame, frame_count: int) -> Frame:
        """From now on, only the voice that began this many frames ago is speech."""
        self._voice = list(self._recent)[-frame_count:]
        floor_db = _floor_db(self._voice)
        near = (index for index, each in enumerate(reversed(self._voice)) if each.prominence_db > floor_db)
        self._frames_since_near = self._frames_since_clear = min(next(near, 0), _SYLLABLE_GAP_FRAMES)
        for each in self._voice:
            each.is_talk = False
        return replace(
            frame, speech=True, nearer_frames=frame_count, new_voice_frames=0, trailing_frames=self._frames_since_near
        )

    def _measure(self, samples: Samples, speech: bool) -> _MeasuredFrame:
        self._recent.append(latest := _MeasuredFrame(samples, spectrum_of(samples), speech))
        if len(self._recent) > _ONSET_FRAMES and (earlier := self._recent[-_ONSET_FRAMES - 1]).is_talk:
            self._talk.append(earlier)
        if speech and self._margins:
            profile = TalkProfile([each.spectrum for each in self._talk if each.is_talk] or [latest.spectrum])
            latest.prominence_db = profile.prominence_db(latest.spectrum)
            latest.louder_db = profile.louder_db(latest.spectrum)
        return latest

    @property
    def _margins(self) -> _Margins | None:
        return next((each for each in _MARGINS if len(self._talk) >= each.talk_frames), None)

    def _is_near(self) -> bool:
        is_gap = self._frames_since_near > _SYLLABLE_GAP_FRAMES
        floor_db = _floor_db(self._voice) * (_AFTER_GAP_FACTOR if is_gap else 1)
        above = [each.prominence_db > floor_db for each in list(self._recent)[-6:]]
        return above[-1] and sum(above) >= (3 if is_gap else 2) and self._frames_since_near <= _VOICE_ENDS_FRAMES

    def _look_for_onset(self, frame: Frame) -> Frame:
        if not (margins := self._margins):
            return frame
        recent = list(self._recent)
        onset = recent[-_ONSET_FRAMES:]
        surely_db = _SURELY_AGAIN_DB if self.is_among_others else margins.surely_db
        loud = [each for each in onset if each.prominence_db > surely_db and each.louder_db > _LEAST_LOUDER_DB]
        if len(loud) >= _LOUD_FRAMES and _is_voice(loud, onset[::-1].index(loud[-1])):
            return self.follow(frame, len(recent) - _beginning(recent, recent.index(loud[0]), margins.maybe_db))
        # A doubtful onset is offered once, when as much of it as possible has been heard.
        starts_now = onset[0].prominence_db > _floor_db(onset) and not onset[0].was_offered
        if starts_now and _prominence_db(onset) > margins.maybe_db:
            for each in onset[: len(onset) // 3]:
                each.was_offered = True
            return replace(frame, new_voice_frames=len(onset))
        return frame


def _prominence_db(frames: Iterable[_MeasuredFrame]) -> float:
    return min(heapq.nlargest(_PROMINENT_FRAMES, (each.prominence_db for each in frames)))


def _floor_db(voice: list[_MeasuredFrame]) -> float:
    return min(max(_FLOOR_SHARE * _prominence_db(voice), _LOWEST_FLOOR_DB), _HIGHEST_FLOOR_DB)


def _beginning(recent: list[_MeasuredFrame], index: int, maybe_db: float) -> int:
    """Goes back from a loud frame over the softer syllables, and the words nearly as prominent, that led up to it."""
    floor_db, word_db = _floor_db(recent[index:]), max(maybe_db, _CLEAR_SHARE * _prominence_db(recent[index:]))
    for earlier in reversed(range(index)):
        is_word = _prominence_db(recent[max(earlier - _WORD_GAP_FRAMES // 2, 0) : earlier + 1]) > word_db
        gap_frames = _WORD_GAP_FRAMES if is_word else _SYLLABLE_GAP_FRAMES
        # A breath stands out too, but is no louder.
        is_voice = recent[earlier].prominence_db > floor_db and recent[earlier].louder_db > _LEAST_LOUDER_DB / 2
        if is_voice and index - earlier <= gap_frames:
            index = earlier
    return index


def _is_voice(frames: list[_MeasuredFrame], frames_since: int) -> bool:
    """A bark over a sentence is loud too. Silero tells them apart only if it hears the loud part alone.

    One syllable is too short for it. That is judged once it is over, and played three times.
    """
    loud = np.concatenate([each.samples for each in frames])
    loud *= 0.3 / np.abs(loud).max()
    if frames_since == _SYLLABLE_GAP_FRAMES and len(frames) <= _LONGEST_SYLLABLE_FRAMES:
        return bool(VoiceActivity().probabilities(np.tile(loud, 3))[-len(frames) :].mean() > 0.7)
    return not frames_since and bool(VoiceActivity().probabilities(loud).max() > 0.9)
