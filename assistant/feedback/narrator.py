"""Reads replies aloud, starting with the first sentence while the rest is still being written."""

import asyncio
from collections import deque
from dataclasses import dataclass, field

from assistant.audio.files import Samples
from assistant.listening.own_voice import OwnVoice
from assistant.speech import voice
from assistant.threads import Progress, in_thread


@dataclass
class Reply:
    """Hands out each sentence of a reply once, although the whole text follows its streamed pieces."""

    text: str = ""
    handed_out: list[str] = field(default_factory=list)

    def extend(self, piece: str) -> list[str]:
        if len(self.text) > voice.MAX_SPOKEN_CHARACTERS:
            return []
        self.text += piece
        new = voice.sentences(self.text, complete=False)[len(self.handed_out) :]
        self.handed_out += new
        return new

    def finish(self, text: str) -> list[str]:
        return [sentence for sentence in voice.sentences(text) if sentence not in self.handed_out]


class Narrator:
    def __init__(self, chosen_voice: str, own_voice: OwnVoice, progress: Progress) -> None:
        self._chosen_voice = chosen_voice
        self._own_voice = own_voice
        self._progress = progress

    async def warm(self) -> None:
        await in_thread(self._synthesise, "Ready.")

    async def read(self, sentences: deque[str]) -> None:
        """Empties the queue, which may grow meanwhile. Each sentence is synthesised while the one before it plays."""
        prepared = None
        while prepared or sentences:
            playing = asyncio.create_task(self._own_voice.play(*prepared) if prepared else asyncio.sleep(0))
            try:
                prepared = await in_thread(self._synthesise, sentences.popleft()) if sentences else None
                await playing
            finally:
                playing.cancel()
                await asyncio.gather(playing, return_exceptions=True)

    def _synthesise(self, sentence: str) -> tuple[Samples, int, str]:
        loaded = voice.load_voice(voice.voice_for(sentence, self._chosen_voice), self._progress)
        return *voice.synthesise(sentence, loaded), sentence
