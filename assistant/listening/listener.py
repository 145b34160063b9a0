"""Listening as the rest of the program sees it. Cheap to import: numpy and the models load in `run`."""

import importlib
from contextlib import AbstractContextManager
from pathlib import Path

from assistant.config import Settings
from assistant.events import Emit, Microphone
from assistant.listening.audience import Audience, Utterance
from assistant.listening.controls import Controls
from assistant.listening.own_voice import OwnVoice
from assistant.threads import in_thread

__all__ = ["Audience", "Listener", "Utterance"]


class Listener(Controls):
    """Hears the microphone, or the file `audio` in its place; `fast` drops the file's pacing."""

    def __init__(
        self, settings: Settings, emit: Emit, audience: Audience, *, audio: Path | None = None, fast: bool = False
    ) -> None:
        super().__init__(settings, emit)
        self._audience = audience
        self._audio = audio
        self._fast = fast and audio is not None
        self._voice = OwnVoice(lambda: self.seconds)

    def own_voice(self, text: str) -> AbstractContextManager[None]:
        """Wraps the assistant's speech, on any thread. What is heard meanwhile is held, except a stop word."""
        return self._voice.speaking(text)

    async def run(self) -> None:
        """Listens until cancelled, or until a file's last utterance is decided."""
        self._emit(Microphone("loading", "Loading the speech model"))
        session = await in_thread(importlib.import_module, "assistant.listening.session")
        await session.listen(self, self._voice, self._emit, self._audience, self._audio, self._fast)
