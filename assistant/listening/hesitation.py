"""Finds the sounds inside a sentence that Silero takes for a pause."""

import math
from collections import deque
from collections.abc import Collection

import numpy as np

from assistant.audio.files import Samples
from assistant.listening.frames import frames_in
from assistant.listening.voice_measures import pitch_lag

_DOUBT_LASTS_FRAMES = frames_in(1)
_HALF_BELIEVED = 0.15
_HUM_FRAMES = frames_in(0.2)
_LONGEST_HUM_FRAMES = frames_in(3)


class HesitationDetector:
    """Recognises two kinds of sound that, soon after speech, keep a sentence going.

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
            lag = pitch_lag(np.concatenate([previous, samples]))
        self._lags.append(lag)
        humming = len(self._lags) == _HUM_FRAMES and max(self._lags) < 1.2 * min(self._lags)
        doubted = probability >= _HALF_BELIEVED and self._frames_since_speech <= _DOUBT_LASTS_FRAMES
        return humming or (doubted and self._is_voice_level(level_db, above_room_db=2, below_voice_db=12))

    def _is_voice_level(self, level_db: float, above_room_db: float, below_voice_db: float) -> bool:
        room_db = max(min(self._recent_db), _peak_level(self._room_db or [-math.inf]))
        return level_db > room_db + above_room_db and -below_voice_db < level_db - _peak_level(self._voice_db) < 0


def _peak_level(levels_db: Collection[float]) -> float:
    """The level that a tenth of the frames exceed; unlike the maximum, no click moves it."""
    return sorted(levels_db)[len(levels_db) * 9 // 10]
