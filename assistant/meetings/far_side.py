"""The other side of a call: the system's sound, and the words in it."""

import asyncio
import math
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.listening.listener import Listener
from assistant.meetings.reading import Reading, StretchReader
from assistant.meetings.stretches import Stretches
from assistant.meetings.timeline import Timeline
from assistant.speech.recogniser import TimedWord
from assistant.speech.windows import FRAME_SECONDS, SpeechWindow

# Longer than any utterance that is compared with it.
_KEPT_SECONDS = 120
_PAUSE_SECONDS = 0.7
_LONGEST_WAIT_SECONDS = 30
# A word that is cut out of its sentence is often misread.
_CONTEXT_SECONDS = 1.0


class FarSide:
    """Times are those of its timeline."""

    def __init__(self, listener: Listener) -> None:
        self.timeline = Timeline()
        self.reader = StretchReader(listener)
        self._stretches = Stretches(_PAUSE_SECONDS)
        self._readings: deque[Reading] = deque()
        self._arrived = asyncio.Event()
        # The latest time of which the sound was missed, or is no longer kept. Infinite while none arrives.
        self._unknown_to = math.inf
        self._forgotten_to = -math.inf

    @property
    def is_deaf(self) -> bool:
        return self._unknown_to == math.inf

    def add(self, samples: Samples, now: float) -> list[Reading]:
        """Returns the stretches that these samples complete."""
        position = self.timeline.add(samples, now)
        if self.is_deaf:
            self._unknown_to = position / SAMPLE_RATE
        self._arrived.set()
        return self._read(self._stretches.add(position, samples, samples))

    def break_off(self) -> list[Reading]:
        self._unknown_to = math.inf
        self.timeline.break_off()
        self._arrived.set()
        return self._read(self._stretches.finish())

    def has_spoken_within(self, seconds: float) -> bool:
        return self._stretches.silent_seconds <= seconds

    def is_cut_to(self, seconds: float) -> bool:
        """Whether all speech up to then has been handed out."""
        unfinished = self._stretches.unfinished
        return self.is_deaf or (unfinished.start_seconds if unfinished else self._stretches.judged_seconds) >= seconds

    def readings_between(self, start: float, end: float) -> list[Reading]:
        return [each for each in self._readings if each.window.end_seconds > start and each.window.start_seconds < end]

    async def words_between(self, start: float, end: float, heard_from: float) -> list[TimedWord] | None:
        """Waits for the sound to arrive. None if any from the later time `heard_from` on is missed or unread."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                while self._stretches.judged_seconds < end and not self.is_deaf:
                    self._arrived.clear()
                    await self._arrived.wait()
                return await self._known_words(start, end, heard_from)
        return None

    async def _known_words(self, start: float, end: float, heard_from: float) -> list[TimedWord] | None:
        if heard_from <= self._unknown_to or start < self._forgotten_to:
            return None
        readings = self.readings_between(start, end)
        if (unfinished := self._stretches.unfinished) and unfinished.start_seconds < end:
            frames = [each for each in unfinished.frames if each.number * FRAME_SECONDS > start - _CONTEXT_SECONDS]
            if any(each.voiced for each in frames):
                readings.append(self.reader.read(SpeechWindow(frames)))
        words = [word for word in await words_of(readings) if word.end > start]
        is_unread = any(each.heard.result().rejected for each in readings if each.window.end_seconds > heard_from)
        return None if is_unread or not all(word.confidence for word in words) else words

    def _read(self, windows: Iterable[SpeechWindow]) -> list[Reading]:
        readings = list(map(self.reader.read, windows))
        self._readings += readings
        while readings and self._readings[0].window.end_seconds < readings[0].window.start_seconds - _KEPT_SECONDS:
            self._forgotten_to = self._readings.popleft().window.end_seconds
        return readings


async def words_of(readings: Sequence[Reading]) -> list[TimedWord]:
    # Others wait for the same readings.
    return [word for each in readings for word in (await asyncio.shield(each.heard)).words]
