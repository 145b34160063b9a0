"""Keeps the assistant's own voice away from the fuse, and listens through it for a stop word."""

import asyncio
from collections import deque

import numpy as np

from assistant.audio.files import Samples
from assistant.events import Emit, Held
from assistant.listening.drafts import decode
from assistant.listening.frames import Frame, frames_in
from assistant.listening.own_voice import OwnVoice
from assistant.listening.utterances import StopWord
from assistant.speech.recogniser import Recogniser
from assistant.text import short_reply, words

OVERLAPPED = "heard while the assistant spoke"

_PAUSE_FRAMES = frames_in(0.2)
_CHECK_EVERY_FRAMES = frames_in(1)
_WINDOW_FRAMES = frames_in(2.5)


class EchoFilter:
    """Takes speech that starts while the assistant speaks, up to the first pause after it has finished."""

    def __init__(self, voice: OwnVoice, recogniser: Recogniser, emit: Emit) -> None:
        self._voice = voice
        self._recogniser = recogniser
        self._emit = emit
        self._window: deque[Samples] = deque(maxlen=_WINDOW_FRAMES)
        self._active = False
        self._silent_frames = 0
        self._unchecked_frames = 0
        self._checking: asyncio.Task[None] | None = None
        self._text = ""

    def takes(self, frame: Frame) -> bool:
        speaking = bool(self._voice.said_between(frame.ended_seconds, frame.ended_seconds))
        self._window.append(frame.samples)
        self._active |= speaking and frame.speech
        if not self._active:
            return False
        self._silent_frames = 0 if frame.speech else self._silent_frames + 1
        self._unchecked_frames += frame.speech
        paused = self._silent_frames >= _PAUSE_FRAMES
        if self._unchecked_frames >= (1 if paused else _CHECK_EVERY_FRAMES):
            self._start_check(frame.ended_seconds)
        if paused and not speaking:
            self._emit(Held(self._text, OVERLAPPED))
            self._active, self._unchecked_frames, self._text = False, 0, ""
        return True

    def close(self) -> None:
        if self._checking:
            self._checking.cancel()

    def _start_check(self, now_seconds: float) -> None:
        if self._checking is None or self._checking.done():
            self._unchecked_frames = 0
            said = " ".join(self._voice.said_between(now_seconds - 5, now_seconds))
            self._checking = asyncio.create_task(self._check(np.concatenate(self._window), said))

    async def _check(self, samples: Samples, said: str) -> None:
        heard = await decode(self._recogniser, samples)
        if heard.rejected:
            return
        if self._active:
            self._text = heard.text
        if has_other_stop_word(heard.text, said):
            self._window.clear()
            self._emit(StopWord(over_own_voice=True))


def has_other_stop_word(heard: str, said: str) -> bool:
    """Whether a stop word was heard that is no part of what the assistant said, as "stop" is of "stopped"."""
    own, run = "".join(words(said)), words(heard)
    phrases = [run[start : start + count] for count in (1, 2) for start in range(len(run))]
    stops = [each for each in phrases if short_reply(" ".join(each)) == "stop"]
    # A longer phrase such as "stop it" counts only if its first word is no stop word already.
    return any("".join(each) not in own for each in stops if len(each) == 1 or not any([w] in stops for w in each))
