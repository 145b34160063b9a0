"""Any microphone as a stream of mono samples at 16 kHz."""

import asyncio
import json
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from assistant.audio.child import python_child
from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.errors import AssistantError

_CAPTURE_SCRIPT = str(Path(__file__).with_name("capture.py"))
_ANSWER_SECONDS = 30
_METER_RANGE_DB = 60


class Capture:
    """One use of a microphone. No device is touched before `open`."""

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._requests, self._output = process.stdin, process.stdout
        self._rate, self._channels = SAMPLE_RATE, 1

    async def device_names(self) -> list[str]:
        return list((await self._ask(None, _give_up))["devices"])

    async def open(self, name: str, on_trouble: Callable[[str], None]) -> str:
        """Keeps trying, and reports each failure. Returns the device's whole name."""
        answer = await self._ask(name, on_trouble)
        self._rate, self._channels = answer["rate"], answer["channels"]
        return str(answer["device"])

    async def blocks(self) -> AsyncIterator[Samples]:
        """Ends when the device fails or is unplugged."""
        resampler = soxr.ResampleStream(self._rate, SAMPLE_RATE, 1, quality="LQ") if self._rate != SAMPLE_RATE else None
        frame_bytes = 4 * self._channels
        mix = np.full(self._channels, 1 / self._channels, np.float32)
        rest = b""
        while data := await self._output.read(1 << 20):
            data = rest + data
            whole_bytes = len(data) - len(data) % frame_bytes
            rest = data[whole_bytes:]
            mono = np.frombuffer(data[:whole_bytes], np.float32).reshape(-1, self._channels).dot(mix)
            yield resampler.resample_chunk(mono) if resampler else mono

    async def _ask(self, request: str | None, on_trouble: Callable[[str], None]) -> dict[str, Any]:
        self._requests.write(json.dumps(request).encode() + b"\n")
        trouble = "The sound system does not answer. Restart it, or plug the microphone in again."
        with suppress(TimeoutError):
            async with asyncio.timeout(_ANSWER_SECONDS) as deadline:
                while line := await self._output.readline():
                    answer: dict[str, Any] = json.loads(line)
                    if "trouble" not in answer:
                        return answer
                    on_trouble(trouble := answer["trouble"])
                    deadline.reschedule(asyncio.get_running_loop().time() + _ANSWER_SECONDS)
        raise AssistantError(trouble)


@asynccontextmanager
async def capture() -> AsyncIterator[Capture]:
    async with python_child(_CAPTURE_SCRIPT) as process:
        yield Capture(process)


def level_of(samples: Samples) -> float:
    """Loudness for a meter: 0 at -60 dB of full scale and below, 1 at full scale."""
    power = float(samples.dot(samples)) / max(len(samples), 1)
    return min(1.0, max(0.0, 1 + 10 * math.log10(power + 1e-12) / _METER_RANGE_DB))


def measure_level(name: str, seconds: float) -> float:
    """The loudest moment. It is 0 only if the device gives nothing but zeros, as a muted one does."""

    async def measure() -> float:
        level, sample_count = 0.0, 0
        async with capture() as source:
            device = await source.open(name, _give_up)
            async for block in source.blocks():
                level = max(level, level_of(block), 0.01 * bool(block.any()))
                sample_count += len(block)
                if sample_count >= seconds * SAMPLE_RATE:
                    return level
        raise AssistantError(f"The microphone '{device}' stopped. Check its cable.")

    return asyncio.run(measure())


def _give_up(trouble: str) -> None:
    raise AssistantError(trouble)
