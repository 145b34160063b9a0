"""Tells the user's voice from talk in the background by its level, which Silero ignores."""

import math
from collections import deque

import numpy as np

from assistant.audio.files import Samples
from assistant.listening.frames import frames_in, peak_level
from assistant.speech.vad import VoiceActivity

_RUN_ENDS_FRAMES = frames_in(1)
_ONSET_FRAMES = frames_in(0.9)
_LOUD_FRAMES = 5
# Soft sounds that follow the near voice this closely are its own.
_TRAIL_FRAMES = frames_in(0.25)
# How much louder a voice must be to be someone else's, by the frames of talk that it is compared with.
_MARGINS_DB = ((frames_in(2), 7), (frames_in(0.5), 10))


class NearestVoice:
    """Notices a much louder voice over talk that was going on. That talk then no longer counts as speech.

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
        if not near or margin_db is None or level_db <= (talk_db := peak_level(self._talk_db)) + margin_db:
            return 0
        loud = [index for index, (_, db) in enumerate(self._onset) if db > talk_db + margin_db]
        if len(loud) < _LOUD_FRAMES or not _is_voice(np.concatenate([self._onset[index][0] for index in loud])):
            return 0
        self._floor_db = talk_db + max(3, (max(db for _, db in self._onset) - talk_db) / 3)
        frame_count = len(self._onset) - loud[0]
        self._talk_db.clear()
        self._onset = deque(list(self._onset)[loud[0] :])
        return frame_count


def _is_voice(loud: Samples) -> bool:
    """A bark over a sentence is loud too. Silero tells them apart only if it hears the loud part alone."""
    return bool(VoiceActivity().probabilities(loud * (0.3 / np.abs(loud).max())).max() > 0.9)
