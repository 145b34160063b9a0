"""What the assistant plays, and when: the link between the loudspeaker and the microphone.

Everything is kept by audio time, since the microphone's frames may be judged late.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from itertools import takewhile
from typing import TYPE_CHECKING

from assistant.audio.speaker import Playback

if TYPE_CHECKING:
    from assistant.audio.files import Samples

# Sound still comes back this long after it was played: two device buffers and the room.
_ECHO_SECONDS = 0.3
_REMEMBERED_SOUNDS = 50

_LOWERED_GAIN = 0.15
# Long enough to say "stop" again.
_LOWERED_AFTER_SPEECH_SECONDS = 1.2
# Talk that goes on must not keep an alarm quiet.
_LONGEST_LOWERED_SECONDS = 6.0
# An alarm is silent for less than this between its rings.
_BETWEEN_SOUNDS_SECONDS = 2.0


class OwnSound(Playback):
    """A sentence of a reply, which has `text`, or a tune of pure tones, which has `pitches` in hertz."""

    text = ""
    pitches: Collection[int] = ()
    # How late the microphone hears it, if that was measured.
    delay_seconds = 0.0

    @property
    def last_arrived_seconds(self) -> float:
        """When its last sample reached the microphone, if the device kept time."""
        return min(self.ended_seconds, self.started_seconds + len(self.samples) / self.rate) + self.delay_seconds

    @property
    def last_heard_seconds(self) -> float:
        return self.ended_seconds + self.delay_seconds + _ECHO_SECONDS


class OwnVoice:
    """Plays the assistant's sounds, remembers the latest, and lowers them while the user speaks."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.sounds: list[OwnSound] = []
        # Until the canceller has learned the room, the assistant would give way to its own echo.
        self.room_known_seconds = -math.inf
        self._clock = clock
        self.gain = 1.0
        self._spoke_seconds = self._interrupted_seconds = -math.inf

    async def play(self, samples: Samples, rate: int, text: str = "", pitches: Collection[int] = ()) -> None:
        sound = OwnSound(samples, rate, self._clock)
        sound.text, sound.pitches = text, pitches
        sound.set_gain(self.gain)
        self.sounds = [*self.sounds[-_REMEMBERED_SOUNDS:], sound]
        await sound.play()

    def heard_between(self, start_seconds: float, end_seconds: float) -> list[OwnSound]:
        """The sounds of which the microphone may have heard something in that time."""
        # Sounds play one after another, and this is asked for every frame.
        latest = takewhile(lambda each: start_seconds <= each.last_heard_seconds, reversed(self.sounds))
        return [each for each in latest if each.started_seconds <= end_seconds][::-1]

    def said_between(self, start_seconds: float, end_seconds: float) -> str:
        return " ".join(each.text for each in self.heard_between(start_seconds, end_seconds) if each.text)

    def said_until(self, start_seconds: float, end_seconds: float) -> float:
        """When the last word of those heard in that time arrives. With none, the start of that time."""
        ends = (each.last_arrived_seconds for each in self.heard_between(start_seconds, end_seconds) if each.text)
        return max([start_seconds, *ends])

    def give_way(self, seconds: float, speech: bool, new_voice: bool = False) -> None:
        """Takes each frame's verdict. Speech that starts during a sound lowers it; talk from before does not."""
        is_quiet = seconds - self._spoke_seconds > _LOWERED_AFTER_SPEECH_SECONDS
        if speech:
            self._spoke_seconds = seconds
            if is_quiet or new_voice:
                sounding = self.heard_between(seconds - _BETWEEN_SOUNDS_SECONDS, seconds)
                self._interrupted_seconds = seconds if sounding else -math.inf
        is_lowered = (speech or not is_quiet) and seconds - self._interrupted_seconds < _LONGEST_LOWERED_SECONDS
        self.set_gain(_LOWERED_GAIN if is_lowered and seconds > self.room_known_seconds else 1.0)

    def set_gain(self, gain: float) -> None:
        self.gain = gain
        if self.sounds:
            self.sounds[-1].set_gain(gain)
