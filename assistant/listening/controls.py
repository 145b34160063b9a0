"""The state of the microphone: what the user has asked for, and the events that report it."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from assistant.config import Mode, Settings
from assistant.events import Emit, Error, KeyPurpose, Microphone, MicrophoneState, Ready
from assistant.listening.blocks import AudioBlock, AudioGap

# The last word is still on its way from the device when a key ends the speech.
IN_FLIGHT_SECONDS = 0.12


@dataclass
class Hold:
    """A press of a key of hold to talk, in audio time."""

    purpose: KeyPurpose
    pressed_seconds: float
    released_seconds: float = math.inf

    @property
    def is_down(self) -> bool:
        return self.released_seconds == math.inf


async def untapped(audio: AudioBlock | AudioGap) -> AudioBlock | AudioGap:
    return audio


class MicrophoneControls:
    """The switches that the rest of the program sets while listening runs, and the audio clock."""

    def __init__(self, settings: Settings, emit: Emit) -> None:
        self.settings = settings
        self.dictating = False
        # Speech that starts by then may answer a question, and so may be as short as "no".
        self.reply_deadline_seconds = -1.0
        # Closing the microphone then ends listening.
        self.finishing = False
        # Text while the user still speaks takes Whisper a second model, so it is only for a screen.
        self.previews = False
        self.is_open = settings.mode != "push"
        # Presses whose audio has not all been heard, oldest first.
        self.holds: deque[Hold] = deque()
        self.device_name = settings.microphone
        self.recogniser_name = ""
        # Gets the audio as it arrives, however far behind the fuse is, and returns what is to be heard of it.
        self.tap: Callable[[AudioBlock | AudioGap], Awaitable[AudioBlock | AudioGap]] = untapped
        # The starts and ends of what the fuse is to hear although it is on standby.
        self.wanted_spans: deque[tuple[float, float]] = deque()
        self.emit = emit
        self._changed = asyncio.Event()
        self._device = ""
        self._shown: tuple[str, ...] = ()
        self._told: set[str] = set()
        self._was_ready = False
        self.restart_clock()

    @property
    def seconds(self) -> float:
        """Audio time now. It keeps counting while the microphone is closed."""
        return self._clock()

    @property
    def is_on_standby(self) -> bool:
        """Whoever taps the audio recognises it too, and asks for the parts that the fuse should hear."""
        return self.tap is not untapped

    def set_open(self, is_open: bool) -> None:
        """Closing releases the device. With push-to-talk or dictation it sends what was said; a mute drops it."""
        self.is_open = is_open
        self._told.clear()
        self._changed.set()

    def press(self, purpose: KeyPurpose) -> None:
        """Opens the microphone until `release`, even if it is muted. A second key is ignored while one is down."""
        if not self.is_key_down:
            self.holds.append(Hold(purpose, self.seconds))
            self.set_open(self.is_open)

    def release(self, purpose: KeyPurpose) -> None:
        if self.is_key_down and self.holds[-1].purpose == purpose:
            self.holds[-1].released_seconds = self.seconds
            self._changed.set()

    @property
    def is_key_down(self) -> bool:
        return bool(self.holds) and self.holds[-1].is_down

    @property
    def wants_audio(self) -> bool:
        return self.is_open or self.is_key_down

    @property
    def is_hearing(self) -> bool:
        return self._shown[:1] == ("listening",)

    def set_mode(self, mode: Mode) -> None:
        # A muted microphone stays muted between the other modes.
        involves_push = "push" in (mode, self.settings.mode)
        self.settings = replace(self.settings, mode=mode)
        if involves_push:
            self.set_open(mode != "push")

    def select(self, device_name: str) -> None:
        self.device_name = device_name
        self._told.clear()
        self._changed.set()

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    def restart_clock(self, clock: Callable[[], float] | None = None) -> None:
        started = time.monotonic()
        self._clock = clock or (lambda: time.monotonic() - started)

    def report_ready(self, device: str = "") -> None:
        self._device = device or self._device
        state: MicrophoneState = "listening" if self.wants_audio else "muted"
        if self._is_news(state, self._device):
            self.emit(Microphone(state, device=self._device, recogniser=self.recogniser_name))
        if not self._was_ready:
            self._was_ready = True
            self.emit(Ready())

    def change_recogniser(self, name: str) -> None:
        if name != self.recogniser_name:
            self.recogniser_name = name
            if self._shown[:1] in (("listening",), ("muted",)):
                self._shown = ()
                self.report_ready()

    def report_trouble(self, text: str) -> None:
        if self._is_news("unavailable", text):
            self.emit(Microphone("unavailable", text, recogniser=self.recogniser_name))
            if text not in self._told:
                self._told.add(text)
                self.emit(Error(text))

    def _is_news(self, *state: str) -> bool:
        news, self._shown = state != self._shown, state
        return news
