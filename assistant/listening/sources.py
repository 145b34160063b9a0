"""Where the audio comes from: a microphone, or a file in its place."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import AsyncExitStack

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.audio.microphone import Capture, capture, level_of
from assistant.errors import AssistantError
from assistant.events import Emit, Level
from assistant.listening.blocks import AudioBlock, AudioGap
from assistant.listening.controls import IN_FLIGHT_SECONDS, MicrophoneControls
from assistant.speech.vad import FRAME_SAMPLES
from assistant.threads import in_thread

_RETRY_SECONDS = 1.0
# Zeros from the start are a fault. Later they may be a headset's noise gate, so they get more time.
_FIRST_ZEROS_SECONDS = 3
_LATER_ZEROS_SECONDS = 60
_METER_EVERY_SECONDS = 0.09


AudioStream = AsyncGenerator[AudioBlock | AudioGap, None]


async def file_audio(
    blocks: Iterator[Samples], name: str, controls: MicrophoneControls, emit: Emit, fast: bool
) -> AudioStream:
    """The file, at its own pace unless `fast`. Then `AudioGap.END`, and silence for as long as it is wanted."""
    block = await in_thread(next, blocks, None)
    meter = _LevelMeter(emit)
    position = 0
    controls.restart_clock((lambda: position / SAMPLE_RATE) if fast else None)
    controls.report_ready(name)
    was_open = controls.wants_audio
    while True:
        if block is None:
            yield await controls.tap(AudioGap.END)
            block = np.zeros(FRAME_SAMPLES, np.float32)
        while len(block):
            samples, block = np.split(block, [FRAME_SAMPLES - position % FRAME_SAMPLES])
            position += len(samples)
            if not fast:
                await asyncio.sleep(position / SAMPLE_RATE - controls.seconds)
                meter.show(samples if controls.wants_audio else samples[:0])
            # The microphone may be closed while a block is being heard, and that must be told too.
            if is_open := controls.wants_audio:
                yield await controls.tap(AudioBlock(samples, position / SAMPLE_RATE))
            elif was_open:
                yield await controls.tap(AudioGap.CLOSED)
            was_open = is_open
            controls.report_ready()
        block = await in_thread(next, blocks, None)


class MicrophoneAudio:
    """Opens and closes the device as the controls say, and gets it back after any trouble."""

    def __init__(self, controls: MicrophoneControls, emit: Emit) -> None:
        self._controls = controls
        self._meter = _LevelMeter(emit)
        self._queue: asyncio.Queue[AudioBlock | AudioGap] = asyncio.Queue()
        self._wanted = asyncio.Event()
        # The capture for the next use, where that may follow this one at once.
        self._spare: Capture | None = None
        self._spare_life = AsyncExitStack()

    async def audio(self) -> AudioStream:
        self._wanted.set()
        while True:
            yield await self._queue.get()

    async def run(self) -> None:
        async with self._spare_life:
            await self._run()

    async def _run(self) -> None:
        while True:
            # Started ahead of need, so that push-to-talk does not wait for a process.
            async with self._spare_life.pop_all() as life:
                source, self._spare = self._spare or await life.enter_async_context(capture()), None
                await self._wanted.wait()
                gap = await self._use(source)
            self._queue.put_nowait(await self._controls.tap(gap))
            self._meter.show(np.zeros(0, np.float32))
            if gap is AudioGap.LOST:
                await asyncio.sleep(_RETRY_SECONDS)

    async def _use(self, source: Capture) -> AudioGap:
        controls = self._controls
        if not controls.wants_audio:
            controls.report_ready()
            await controls.until(lambda: controls.wants_audio)
        name = controls.device_name
        async with asyncio.TaskGroup() as tasks:
            reading = tasks.create_task(self._read(source, name))
            if not controls.is_open:
                self._spare = await self._spare_life.enter_async_context(capture())
            changed = tasks.create_task(
                controls.until(lambda: not controls.wants_audio or controls.device_name != name)
            )
            await asyncio.wait((reading, changed), return_when=asyncio.FIRST_COMPLETED)
            closed = changed.done() and controls.device_name == name
            if closed and (controls.settings.mode == "push" or controls.holds):
                await asyncio.sleep(IN_FLIGHT_SECONDS)
            reading.cancel()
            changed.cancel()
        return AudioGap.CLOSED if closed else AudioGap.LOST

    async def _read(self, source: Capture, name: str) -> None:
        controls = self._controls
        try:
            device = await source.open(name, controls.report_trouble)
        except AssistantError as error:
            controls.report_trouble(str(error))
            return
        zeros_left, flowing = _FIRST_ZEROS_SECONDS * SAMPLE_RATE, False
        async for samples in source.blocks():
            self._queue.put_nowait(await self._controls.tap(AudioBlock(samples, controls.seconds)))
            self._meter.show(samples)
            sound = samples.any()
            zeros_left = _LATER_ZEROS_SECONDS * SAMPLE_RATE if sound else zeros_left - len(samples)
            if zeros_left < 0:
                controls.report_trouble(
                    f"The microphone '{device}' gives only silence. "
                    "Unmute it, allow this terminal to use it, or choose another."
                )
            elif sound or not flowing:
                flowing = True
                controls.report_ready(device)
        controls.report_trouble(f"The microphone '{device}' stopped. Plug it in again, and listening resumes.")


class _LevelMeter:
    """Tells the level only when it changes visibly, so that a screen rests in a quiet room."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._level = 0.0
        self._next_time = 0.0

    def show(self, samples: Samples) -> None:
        if (now := time.monotonic()) < self._next_time and len(samples):
            return
        self._next_time = now + _METER_EVERY_SECONDS
        level = level_of(samples)
        if abs(level - self._level) > 0.05 or level == 0 < self._level:
            self._level = level
            self._emit(Level(level))
