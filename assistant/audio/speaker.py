"""Plays sound on the default output.

PortAudio runs in a child process, one for each sound. So a headset plugged in a moment ago is found, ALSA's complaints
never reach the screen, and a sound ends at once even if the device hangs.

The child prints the device's rate. It reads a line with a number of bytes and a gain, that many bytes of mono float32
samples, and then a line for each new gain. It answers each change with the seconds into the sound and the gain there.
"""

from __future__ import annotations

import math
import os
import sys
import threading
import time
from array import array
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from assistant.errors import AssistantError

if TYPE_CHECKING:
    from asyncio.subprocess import Process

    from assistant.audio.files import Samples

_BLOCK_SAMPLES = 1024
# Some devices drop what is still buffered when their stream stops.
_TAIL_SECONDS = 0.1
_GRACE_SECONDS = 30


class Playback:
    """One sound: its gain, which may change while it plays, and a record of what was played when."""

    def __init__(self, samples: Samples, rate: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.samples = samples
        self.rate = rate
        # Nothing is heard before the start. How much later it is heard depends on the device.
        self.started_seconds = self.ended_seconds = math.inf
        # Seconds into the sound, and the gain there. Between two of them the gain changes evenly.
        self.gains: list[tuple[float, float]] = []
        self._clock = clock
        self.gain = 1.0
        self._child: Process | None = None

    def set_gain(self, gain: float) -> None:
        if gain != self.gain and self._child and self._child.stdin:
            self._child.stdin.write(f"{gain}\n".encode())
        self.gain = gain

    async def play(self) -> None:
        """Returns when the sound has ended. Cancelling it cuts the sound off."""
        # Imported here because the child runs this module too, and must start quickly.
        import asyncio

        from assistant.audio.child import python_child

        try:
            async with python_child(__file__) as child:
                with suppress(TimeoutError):
                    async with asyncio.timeout(len(self.samples) / self.rate + _GRACE_SECONDS):
                        await self._feed(child)
                        if await child.wait() == 0:
                            return
        finally:
            self.ended_seconds = self._clock()
        raise AssistantError("Sound cannot be played. Connect a speaker; on Linux, PortAudio must be installed too.")

    async def _feed(self, child: Process) -> None:
        import soxr

        assert child.stdin and child.stdout
        if not (device_rate := await child.stdout.readline()):
            return
        data = soxr.resample(self.samples, self.rate, int(device_rate)).tobytes()
        self.started_seconds, self.gains = self._clock(), [(0, self.gain)]
        child.stdin.write(f"{len(data)} {self.gain}\n".encode() + data)
        self._child = child
        try:
            async for line in child.stdout:
                seconds, gain = map(float, line.split())
                self.gains.append((seconds, gain))
        finally:
            self._child = None


def _play_standard_input() -> None:
    import sounddevice

    wanted: float

    def follow_gain() -> None:
        nonlocal wanted
        for line in sys.stdin.buffer:
            wanted = float(line)
        os._exit(1)  # The parent is gone.

    with sounddevice.RawOutputStream(channels=1, dtype="float32") as stream:
        print(int(stream.samplerate), flush=True)
        size, wanted = map(float, sys.stdin.buffer.readline().split())
        samples, gain = array("f", sys.stdin.buffer.read(int(size))), wanted
        threading.Thread(target=follow_gain, daemon=True).start()
        for start in range(0, len(samples), _BLOCK_SAMPLES):
            block, before, gain = samples[start : start + _BLOCK_SAMPLES], gain, wanted
            if gain != before:
                print(f"{start / stream.samplerate} {before}\n{(start + len(block)) / stream.samplerate} {gain}")
                sys.stdout.flush()
            # A sudden change would click.
            step = (gain - before) / len(block)
            stream.write(array("f", [each * (before + step * index) for index, each in enumerate(block)]))
        stream.write(bytes(int(_TAIL_SECONDS * stream.samplerate) * stream.samplesize))
    os._exit(0)  # Python cannot shut down while a thread reads standard input.


if __name__ == "__main__":
    _play_standard_input()
