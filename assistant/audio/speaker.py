"""Plays sound on the default output.

PortAudio runs in a child process, one for each sound. So a headset plugged in a moment ago is found, ALSA's complaints
never reach the screen, and a sound ends at once even if the device hangs.
"""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from assistant.errors import AssistantError

if TYPE_CHECKING:
    from assistant.audio.files import Samples

_BLOCK_BYTES = 4096
# Some devices drop what is still buffered when their stream stops.
_TAIL_SECONDS = 0.1
_GRACE_SECONDS = 30


async def play(samples: Samples, rate: int) -> None:
    """Returns when the sound has ended. Cancelling it cuts the sound off."""
    # Imported here because the child runs this module too, and must start quickly.
    import asyncio

    import soxr

    from assistant.audio.child import python_child

    async with python_child(__file__) as child:
        assert child.stdout
        with suppress(TimeoutError):
            async with asyncio.timeout(len(samples) / rate + _GRACE_SECONDS):
                if device_rate := await child.stdout.readline():
                    await child.communicate(soxr.resample(samples, rate, int(device_rate)).tobytes())
                if await child.wait() == 0:
                    return
    raise AssistantError("Sound cannot be played. Connect a speaker; on Linux, PortAudio must be installed too.")


def _play_standard_input() -> None:
    """Prints the device's rate, then plays the mono float32 samples that arrive."""
    import sounddevice

    with sounddevice.RawOutputStream(channels=1, dtype="float32") as stream:
        print(int(stream.samplerate), flush=True)
        while block := sys.stdin.buffer.read(_BLOCK_BYTES):
            stream.write(block)
        stream.write(bytes(int(_TAIL_SECONDS * stream.samplerate) * stream.samplesize))


if __name__ == "__main__":
    _play_standard_input()
