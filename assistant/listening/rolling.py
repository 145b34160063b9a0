"""Decodes speech of any length as it comes, so that little is left to decode when it ends.

Speech is cut into pieces at its pauses. The open piece is previewed again and again. At a pause
only its last seconds are read, and joined to the latest preview at a word that both have at the same moment.
"""

import asyncio
import re
from dataclasses import replace

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.listening.drafts import Show, decode, quietest
from assistant.listening.frames import FRAME_SECONDS, frames_in
from assistant.speech.recogniser import Heard, Recogniser, TimedWord, joined
from assistant.text import words

# A word of a preview is settled once this much was heard after it.
_SETTLED_AFTER_SECONDS = 0.8
# The last reading starts this long before the end of the settled words.
_CONTEXT_SECONDS = 1.2
_SAME_MOMENT_SECONDS = 0.2
# A word is heard a little before its time.
_ONSET_SECONDS = 0.08
_FEW_WORDS_SECONDS = 3
_PREVIEW_EVERY_FRAMES = frames_in(1)
# Shorter speech is quick to read whole.
_WHOLE_FRAMES = frames_in(3)
_USUAL_PIECE_FRAMES = frames_in(6)
# A shorter pause may lie inside a word, so it ends only a long piece.
_CLEAR_PAUSE_FRAMES = frames_in(0.2)
_LONG_PIECE_FRAMES = frames_in(14)
_LONGEST_PIECE_FRAMES = frames_in(20)


class RollingDraft:
    """Times count from the start of the open piece, which is the audio since the last cut."""

    def __init__(self, recogniser: Recogniser, show: Show) -> None:
        self._recogniser = recogniser
        self._show = show
        self._closed: list[asyncio.Task[Heard]] = []
        self._open: list[Samples] = []
        self._settled = Heard("", "")
        self._previewed_frames = 0
        self._previewing: asyncio.Task[None] | None = None
        # The reading of the open piece that began at the pause, while no speech has followed.
        self._reading: asyncio.Task[Heard] | None = None

    async def add(self, frames: list[Samples]) -> None:
        """After a pause, the frames start with what was kept of it."""
        is_clear_pause = len(frames) >= _CLEAR_PAUSE_FRAMES
        if self._reading and len(self._open) >= (_USUAL_PIECE_FRAMES if is_clear_pause else _LONG_PIECE_FRAMES):
            await self._close(len(self._open))
        self._stop(self._reading)
        self._reading = None
        self._open += frames
        if len(self._open) >= _LONGEST_PIECE_FRAMES:
            await self._close(quietest(self._open))
        is_due = len(self._open) >= max(_WHOLE_FRAMES, self._previewed_frames + _PREVIEW_EVERY_FRAMES)
        if is_due and all(task.done() for task in (*self._closed[-1:], self._previewing) if task):
            self._previewed_frames = len(self._open)
            self._previewing = asyncio.create_task(self._preview(np.concatenate(self._open)))

    def pause(self) -> asyncio.Task[Heard]:
        """The speech may be over, so it is read now."""
        self._stop(self._previewing)
        if not self._reading:
            self._reading = asyncio.create_task(self._read_open(np.concatenate(self._open), self._settled))
        return self._reading

    async def read(self) -> Heard:
        return joined([await piece for piece in (*self._closed, self.pause())])

    def discard(self) -> None:
        self._stop(*self._closed, self._previewing, self._reading)

    async def _close(self, frame_count: int) -> None:
        self._stop(self._previewing)
        if self._closed:
            await self._closed[-1]  # Audio that comes faster than it is decoded must not pile up threads.
        self._closed.append(
            self._reading or asyncio.create_task(decode(self._recogniser, np.concatenate(self._open[:frame_count])))
        )
        self._reading = None
        del self._open[:frame_count]
        self._settled, self._previewed_frames = Heard("", ""), 0

    async def _preview(self, samples: Samples) -> None:
        heard = await decode(self._recogniser, samples, preview=True)
        limit_seconds = self._previewed_frames * FRAME_SECONDS - _SETTLED_AFTER_SECONDS
        settled = [word for word in heard.words[:-1] if word.end < limit_seconds and heard.is_sure]
        self._settled = Heard.of(settled, heard.language)
        if heard.text:
            self._show(joined([*(piece.result() for piece in self._closed), heard]).text)

    async def _read_open(self, samples: Samples, previewed: Heard) -> Heard:
        settled = previewed.words
        # Half a word would mislead the recogniser, so it starts with a whole one.
        if starts := [word.start for word in settled[1:] if word.start <= settled[-1].end - _CONTEXT_SECONDS]:
            start_seconds = max(0, starts[-1] - _ONSET_SECONDS)
            start = round(start_seconds * SAMPLE_RATE)
            ending = (await decode(self._recogniser, samples[start:], preview=True)).later_by(start_seconds)
            if ending.is_sure and (spliced := _spliced(settled, ending.words)):
                return Heard.of(spliced, previewed.language)
        # A few last words are no command, and need not wait for the second opinion that one gets.
        elif self._closed and len(samples) < _FEW_WORDS_SECONDS * SAMPLE_RATE:
            ending = await decode(self._recogniser, samples, preview=True)
            if ending.is_sure:
                return ending
        return await decode(self._recogniser, samples)

    @staticmethod
    def _stop(*tasks: asyncio.Task[object] | None) -> None:
        for task in filter(None, tasks):
            task.cancel()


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
