"""Recognises a source's stretches of speech, each once."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

from assistant.listening.listener import Listener
from assistant.speech.recogniser import Heard, Recogniser
from assistant.speech.windows import LONGEST_SOUND_SECONDS, SpeechWindow
from assistant.threads import in_thread


class Reading(NamedTuple):
    """A stretch, and its text once that is there. The words are timed in the stretch's source."""

    window: SpeechWindow
    heard: asyncio.Task[Heard]


class StretchReader:
    """Reads one stretch at a time. Each source has its own, so a command never waits behind the other side's talk."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._turn = asyncio.Lock()
        self._unfinished: set[asyncio.Task[Heard]] = set()

    def read(self, window: SpeechWindow, may_be_echo: bool = False) -> Reading:
        async def in_turn() -> Heard:
            async with self._turn:
                return await in_thread(_read, await self._listener.recogniser(), window, may_be_echo)

        self._unfinished.add(task := asyncio.create_task(in_turn()))
        task.add_done_callback(self._unfinished.discard)
        return Reading(window, task)

    async def idle(self) -> None:
        if self._unfinished:
            await asyncio.wait(self._unfinished)

    def cancel(self) -> None:
        for task in self._unfinished:
            task.cancel()


def _read(recogniser: Recogniser, window: SpeechWindow, may_be_echo: bool) -> Heard:
    # A scrap of echo would go to Whisper for a second reading, at many times the cost.
    is_scrap = may_be_echo and window.voiced_seconds < LONGEST_SOUND_SECONDS
    heard = recogniser.decode(window.samples, preview=is_scrap, is_talk=True)
    return replace(heard, words=tuple(word for _, inside in window.placed(heard.words) for word in inside))
