"""Decodes speech of any length as it comes, so that little is left to decode when it ends.

Each reading covers the newest audio and a little that was read before. A word that both readings agree on, at the same
moment, joins them. That takes measured word times; without them, the speech is cut at pauses instead.
"""

import asyncio
import re
from dataclasses import replace

import numpy as np

from assistant.audio.files import Samples
from assistant.listening.drafts import Show, decode, quietest
from assistant.listening.frames import FRAME_SECONDS, frames_in
from assistant.speech.recogniser import NO_SPEECH, Heard, Recogniser, TimedWord, joined
from assistant.text import words

# A word is settled once this much was heard after it.
_SETTLED_AFTER_SECONDS = 0.9
# A reading starts this long before the last settled word.
_CONTEXT_SECONDS = 1.2
_SAME_MOMENT_SECONDS = 0.2
_READ_EVERY_FRAMES = frames_in(0.8)
# Shorter speech is quick to read whole.
_WHOLE_FRAMES = frames_in(3)
_USUAL_PIECE_FRAMES = frames_in(5)
# Audio waits when decoding is this far behind.
_MOST_UNREAD_FRAMES = frames_in(6)
_LONGEST_PIECE_FRAMES = frames_in(20)


class RollingDraft:
    """Times count from the start of the open piece, which is the audio since the last cut."""

    def __init__(self, recogniser: Recogniser, show: Show) -> None:
        self._recogniser = recogniser
        self._show = show
        self._closed: list[Heard] = []
        self._frames: list[Samples] = []
        # The latest reading of the open piece, how many of its words are settled, and how many frames it covers.
        self._heard = Heard("", "", NO_SPEECH)
        self._settled = self._read_frames = 0
        self._has_times = True
        self._reading: asyncio.Task[None] | None = None
        self._asked_frames = 0

    async def add(self, frames: list[Samples]) -> None:
        self._frames += frames
        if self._reading and len(self._frames) - self._read_frames > _MOST_UNREAD_FRAMES:
            await self._reading
        if len(self._frames) - frames_in(self._start_seconds(self._settled)) > _LONGEST_PIECE_FRAMES:
            await self._cut_anywhere()
        is_due = len(self._frames) >= max(_WHOLE_FRAMES, self._asked_frames + _READ_EVERY_FRAMES)
        if is_due and self._has_times and not self._is_reading:
            self._start_reading(at_pause=False)

    def pause(self) -> None:
        """The speech may be over, so all of it is read now."""
        if self._asked_frames < len(self._frames) or not self._has_times:
            self._start_reading(at_pause=True)

    async def read(self) -> Heard:
        if self._reading and self._asked_frames == len(self._frames):
            await self._reading
        if self._read_frames < len(self._frames):
            await self._start_reading(at_pause=True)
        return joined([*self._closed, self._heard])

    def discard(self) -> None:
        if self._reading:
            self._reading.cancel()

    @property
    def _is_reading(self) -> bool:
        if self._reading and self._reading.done():
            self._reading.result()  # Raises what went wrong.
        return self._reading is not None and not self._reading.done()

    def _start_reading(self, *, at_pause: bool) -> asyncio.Task[None]:
        self.discard()
        self._asked_frames = len(self._frames)
        self._reading = asyncio.create_task(self._read(self._asked_frames, at_pause))
        return self._reading

    async def _read(self, end: int, at_pause: bool) -> None:
        settled = self._settled
        while True:
            start = frames_in(self._start_seconds(settled))
            if end - start > _LONGEST_PIECE_FRAMES:
                end -= self._close_settled()
                start = settled = 0
            heard = await decode(self._recogniser, np.concatenate(self._frames[start:end]))
            heard = heard.later_by(start * FRAME_SECONDS)
            self._has_times = bool(heard.words) and all(word.is_measured for word in heard.words)
            if not self._has_times and not at_pause:
                return  # It ends in the middle of a word, and there is no telling where that began.
            if not start:
                break
            if not self._has_times:
                end -= self._close_settled()
                settled = 0
            elif spliced := _spliced(self._heard.words[:settled], heard.words):
                heard = Heard.of(spliced, self._heard.language)
                break
            else:
                settled = sum(word.start < start * FRAME_SECONDS for word in self._heard.words)
        self._heard, self._read_frames = heard, end
        limit_seconds = end * FRAME_SECONDS - _SETTLED_AFTER_SECONDS
        self._settled = sum(word.end < limit_seconds for word in heard.words[:-1]) if self._has_times else 0
        if not self._has_times and end >= _USUAL_PIECE_FRAMES:
            self._close(heard, end)
        self._show(joined([*self._closed, self._heard]).text)

    def _start_seconds(self, settled: int) -> float:
        """Where a reading starts that builds on so many words. It starts with a word, since half of one misleads."""
        earlier = self._heard.words[:settled]
        starts = [word.start for word in earlier[1:] if word.start <= earlier[-1].end - _CONTEXT_SECONDS]
        return max(0, starts[-1] - FRAME_SECONDS) if starts else 0

    def _close_settled(self) -> int:
        """Ends the piece after its settled words, and returns how many frames that took."""
        if not self._settled:
            return 0
        frame_count = frames_in(self._heard.words[self._settled].start - FRAME_SECONDS)
        self._close(Heard.of(self._heard.words[: self._settled], self._heard.language), frame_count)
        return frame_count

    async def _cut_anywhere(self) -> None:
        self.discard()
        self._reading = None
        if not self._close_settled():
            frame_count = quietest(self._frames)
            self._close(await decode(self._recogniser, np.concatenate(self._frames[:frame_count])), frame_count)

    def _close(self, heard: Heard, frame_count: int) -> None:
        self._closed.append(heard)
        del self._frames[:frame_count]
        self._asked_frames = max(0, self._asked_frames - frame_count)
        self._heard, self._settled, self._read_frames = Heard("", "", NO_SPEECH), 0, 0


def _spliced(settled: tuple[TimedWord, ...], new: tuple[TimedWord, ...]) -> list[TimedWord]:
    """The settled words up to the last one that the new reading has too, and then the new ones. Empty if none is."""
    for index in reversed(range(len(settled))):
        old = settled[index]
        if old.start < new[0].start - _SAME_MOMENT_SECONDS:
            break
        at = min(range(len(new)), key=lambda each: abs(new[each].start - old.start))
        if abs(new[at].start - old.start) <= _SAME_MOMENT_SECONDS and words(new[at].text) == words(old.text):
            # The mark after the word belongs with the case of the next one.
            text = re.sub(r"\W*$", "", old.text) + re.split(r"\w", new[at].text)[-1]
            return [*settled[:index], replace(old, text=text), *new[at + 1 :]]
    return []
