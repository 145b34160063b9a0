"""A draft collects the audio of one utterance and gives its text, for either kind of recogniser."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from assistant.audio.files import Samples
from assistant.listening.frames import FRAME_SECONDS, frames_in
from assistant.speech.recogniser import Heard, Recogniser, RecogniserStream, joined
from assistant.threads import in_thread

# A piece ends at the first pause past the usual length, so that the last one is still decoded within the fuse's time.
_USUAL_PIECE_FRAMES = frames_in(10)
_LONGEST_PIECE_FRAMES = frames_in(24)
_PREVIEW_EVERY_FRAMES = frames_in(0.7)
_PREVIEW_LONGEST_FRAMES = frames_in(8)
_STREAM_EVERY_FRAMES = frames_in(0.2)

Show = Callable[[str], None]


class Draft(Protocol):
    async def add(self, frames: Sequence[Samples], speech: bool) -> None: ...

    async def read(self) -> Heard:
        """The text of all that was added. Cancelling it loses nothing."""

    async def resume(self) -> None:
        """A pause has ended, and more will be added."""

    def discard(self) -> None: ...


def new_draft(recogniser: Recogniser, previewer: Recogniser | None, show: Show) -> Draft:
    stream = recogniser.stream()
    return _Pieces(recogniser, previewer, show) if stream is None else _Streamed(stream, show)


async def decode(recogniser: Recogniser, samples: Samples, *, preview: bool = False) -> Heard:
    """Cancelling this also tells the recogniser to give up."""
    canceled = threading.Event()
    try:
        return await in_thread(recogniser.decode, samples, preview=preview, canceled=canceled)
    finally:
        canceled.set()


class _Pieces:
    """For a recogniser that needs a stretch of audio whole. Closed pieces are kept as text alone."""

    def __init__(self, recogniser: Recogniser, previewer: Recogniser | None, show: Show) -> None:
        self._previewer = previewer
        self._recogniser = recogniser
        self._show = show
        self._closed: list[asyncio.Task[Heard]] = []
        self._closed_frames = 0
        self._open: list[Samples] = []
        self._decoding: asyncio.Task[Heard] | None = None
        self._previewing: asyncio.Task[None] | None = None
        self._unseen_frames = 0

    async def add(self, frames: Sequence[Samples], speech: bool) -> None:
        self._open += frames
        self._unseen_frames += len(frames)
        if len(self._open) >= _LONGEST_PIECE_FRAMES:
            await self._close(quietest(self._open))
        elif speech and self._unseen_frames >= _PREVIEW_EVERY_FRAMES:
            self._start_preview()

    async def read(self) -> Heard:
        self._stop_preview()
        self._decoding = self._decoding or self._decode(self._open)
        return joined([await asyncio.shield(piece) for piece in (*self._closed, self._decoding)])

    async def resume(self) -> None:
        if len(self._open) >= _USUAL_PIECE_FRAMES:
            await self._close(len(self._open))
        elif self._decoding:
            self._decoding.cancel()
        self._decoding = None

    def discard(self) -> None:
        for task in (*self._closed, self._decoding, self._previewing):
            if task:
                task.cancel()

    async def _close(self, frame_count: int) -> None:
        self._stop_preview()
        if self._closed:
            await self._closed[-1]  # Audio that comes faster than it is decoded must not pile up threads.
        self._closed.append(self._decoding or self._decode(self._open[:frame_count]))
        self._closed_frames += frame_count
        del self._open[:frame_count]

    def _decode(self, frames: list[Samples]) -> asyncio.Task[Heard]:
        async def read(samples: Samples, start_seconds: float) -> Heard:
            return (await decode(self._recogniser, samples)).later_by(start_seconds)

        return asyncio.create_task(read(np.concatenate(frames), self._closed_frames * FRAME_SECONDS))

    def _start_preview(self) -> None:
        """Only while nothing else is being decoded, since a preview takes a core."""
        if self._previewer and all(task.done() for task in (*self._closed[-1:], self._previewing) if task):
            self._unseen_frames = 0
            self._previewing = asyncio.create_task(self._preview(self._previewer))

    def _stop_preview(self) -> None:
        if self._previewing:
            self._previewing.cancel()

    async def _preview(self, previewer: Recogniser) -> None:
        earlier = [piece.result() for piece in self._closed]
        gap = "… " if len(self._open) > _PREVIEW_LONGEST_FRAMES else ""
        heard = await decode(previewer, np.concatenate(self._open[-_PREVIEW_LONGEST_FRAMES:]), preview=True)
        if heard.text and not heard.rejected:
            self._show(joined([*earlier, replace(heard, text=gap + heard.text)]).text)


class _Streamed:
    """For a recogniser that keeps up with the audio and has text at any moment."""

    def __init__(self, stream: RecogniserStream, show: Show) -> None:
        self._stream = stream
        self._show = show
        self._unfed: list[Samples] = []
        self._finishing: asyncio.Task[Heard] | None = None

    async def add(self, frames: Sequence[Samples], speech: bool) -> None:
        self._unfed += frames
        if len(self._unfed) >= _STREAM_EVERY_FRAMES:
            text = await self._feed()
            if text:
                self._show(text)

    async def read(self) -> Heard:
        self._finishing = self._finishing or asyncio.create_task(self._finish())
        return await asyncio.shield(self._finishing)

    async def resume(self) -> None:
        await self.read()  # Flushing changes the text, so it happens at every pause and not only where time allowed.
        self._finishing = None

    def discard(self) -> None:
        if self._finishing:
            self._finishing.cancel()

    async def _feed(self) -> str:
        samples, self._unfed = np.concatenate(self._unfed), []
        return await in_thread(self._stream.feed, samples)

    async def _finish(self) -> Heard:
        if self._unfed:
            await self._feed()
        return await in_thread(self._stream.finish)


def quietest(frames: list[Samples]) -> int:
    """Where to cut speech that has no pause: in the quietest tenth of a second of its second half."""
    start = len(frames) // 2
    energies = np.square(frames[start:]).sum(axis=1)
    return start + 1 + int(np.convolve(energies, np.ones(3), "valid").argmin())
