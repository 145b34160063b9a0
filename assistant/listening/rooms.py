"""Corrections to Silero, which knows neither how far away a voice is nor that a sentence is under way."""

import math
from collections import deque
from collections.abc import Collection

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.listening.frames import frames_in
from assistant.speech.vad import VoiceActivity

_RUN_ENDS_FRAMES = frames_in(1)
_ONSET_FRAMES = frames_in(0.9)
_LOUD_FRAMES = 5
# Soft sounds that follow the near voice this closely are its own.
_TRAIL_FRAMES = frames_in(0.25)
# How much louder a voice must be to be someone else's, by the frames of talk that it is compared with.
_MARGINS_DB = ((frames_in(2), 7), (frames_in(0.5), 10))

_HALF_BELIEVED = 0.15
_HUM_FRAMES = frames_in(0.2)
_LONGEST_HUM_FRAMES = frames_in(3)
_PITCH_LAGS = slice(SAMPLE_RATE // 320, SAMPLE_RATE // 65)


class NearestVoice:
    """Once a much louder voice speaks over talk that was going on, that talk no longer counts as speech.

    It needs the talk to come first. A voice that merely gets softer is always heard to its end.
    """

    def __init__(self) -> None:
        self._talk_db: deque[float] = deque(maxlen=frames_in(10))
        self._onset: deque[tuple[Samples, float]] = deque()
        self._floor_db = -math.inf
        self._frames_since_talk = self._frames_since_near = 0

    @property
    def is_among_others(self) -> bool:
        return self._floor_db > -math.inf

    def is_near(self, level_db: float, speech: bool) -> bool:
        self._frames_since_talk = 0 if speech else self._frames_since_talk + 1
        if self._frames_since_talk > _RUN_ENDS_FRAMES:
            self._floor_db = -math.inf
        self._frames_since_near = 0 if speech and level_db > self._floor_db else self._frames_since_near + 1
        if self._frames_since_near > _RUN_ENDS_FRAMES:
            self._talk_db.clear()
        return speech and self._frames_since_near <= _TRAIL_FRAMES

    def overtaken_frames(self, samples: Samples, level_db: float, near: bool) -> int:
        """For how many frames a nearer voice has been speaking, at the moment when that is certain; otherwise 0."""
        self._onset.append((samples, level_db if near else -math.inf))
        if len(self._onset) > _ONSET_FRAMES and (oldest_db := self._onset.popleft()[1]) > -math.inf:
            self._talk_db.append(oldest_db)
        margin_db = next((db for frames, db in _MARGINS_DB if len(self._talk_db) >= frames), None)
        if not near or margin_db is None or level_db <= (talk_db := _peak(self._talk_db)) + margin_db:
            return 0
        loud = [index for index, (_, db) in enumerate(self._onset) if db > talk_db + margin_db]
        if len(loud) < _LOUD_FRAMES or not _is_voice(np.concatenate([self._onset[index][0] for index in loud])):
            return 0
        self._floor_db = talk_db + max(3, (max(db for _, db in self._onset) - talk_db) / 3)
        frame_count = len(self._onset) - loud[0]
        self._talk_db.clear()
        self._onset = deque(list(self._onset)[loud[0] :])
        return frame_count


class Continuation:
    """Soon after speech, two more kinds of sound keep a sentence going.

    One is what Silero half believes and is as loud as the voice. The other is a drawn-out "um": a steady pitch in a
    voice's range, clearly above the room.
    """

    def __init__(self) -> None:
        self._room_db: deque[float] = deque(maxlen=frames_in(2))
        self._recent_db: deque[float] = deque(maxlen=frames_in(5))
        self._voice_db: deque[float] = deque(maxlen=frames_in(3))
        self._frames_since_speech = _LONGEST_HUM_FRAMES
        self._previous = np.zeros(0, np.float32)
        self._lags: deque[int] = deque(maxlen=_HUM_FRAMES)

    def continues(self, samples: Samples, level_db: float, probability: float, speech: bool) -> bool:
        previous, self._previous = self._previous, samples
        self._frames_since_speech = 0 if speech else self._frames_since_speech + 1
        self._recent_db.append(level_db)
        lag = 0
        if speech:
            self._voice_db.append(level_db)
        elif self._frames_since_speech > _LONGEST_HUM_FRAMES:
            self._room_db.append(level_db)
        elif self._is_voice_level(level_db, above_room_db=6, below_voice_db=22):
            lag = _pitch_lag(np.concatenate([previous, samples]))
        self._lags.append(lag)
        humming = len(self._lags) == _HUM_FRAMES and max(self._lags) < 1.2 * min(self._lags)
        doubted = probability >= _HALF_BELIEVED and self._frames_since_speech <= _RUN_ENDS_FRAMES
        return humming or (doubted and self._is_voice_level(level_db, above_room_db=2, below_voice_db=12))

    def _is_voice_level(self, level_db: float, above_room_db: float, below_voice_db: float) -> bool:
        room_db = max(min(self._recent_db), _peak(self._room_db or [-math.inf]))
        return level_db > room_db + above_room_db and -below_voice_db < level_db - _peak(self._voice_db) < 0


def _is_voice(loud: Samples) -> bool:
    """A bark over a sentence is loud too. Silero tells them apart only if it hears the loud part alone."""
    return bool(VoiceActivity().probabilities(loud * (0.3 / np.abs(loud).max())).max() > 0.9)


def _peak(levels_db: Collection[float]) -> float:
    """The level that a tenth of the frames exceed; unlike the maximum, no click moves it."""
    return sorted(levels_db)[len(levels_db) * 9 // 10]


def _pitch_lag(samples: Samples) -> int:
    """The period in samples, or 0 if there is none in the range of a speaking voice."""
    correlation = np.fft.irfft(np.abs(np.fft.rfft(samples - samples.mean(), 2 * len(samples))) ** 2)
    lag = _PITCH_LAGS.start + int(correlation[_PITCH_LAGS].argmax())
    periodic = correlation[lag] * len(samples) / (len(samples) - lag) > 0.7 * correlation[0]
    # A higher tone repeats at this lag as well, but sooner too; a rumble never stops resembling itself.
    first_dip = int((correlation[:lag] < 0).argmax())
    fundamental = first_dip and correlation[first_dip : _PITCH_LAGS.start].max(initial=0) < correlation[lag]
    return lag if periodic and fundamental else 0
