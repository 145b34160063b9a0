"""The process that holds the microphone; `microphone.py` starts it and reads its output.

It is a process because PortAudio sees new devices only when it starts afresh, writes over the screen through standard
error, and can hang when a device goes away. A busy parent cannot make its input overflow either.

It reads one line, a device name in JSON or null. For null it lists the names. For a name it prints a line of JSON
with `trouble` for each failed attempt, then one with the format, and then float32 samples until the device fails.
"""

import importlib
import itertools
import json
import os
import queue
import re
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from assistant.locales import pattern

_BLOCK_SECONDS = 0.032
# The level must have been steady for longer than the fuse waits.
_STEADY_BLOCKS, _STEADY_RATIO, _BATCH_BLOCKS = 100, 3, 4
_RETRY_SECONDS = 1.0
# Each look for the library starts several programs.
_INSTALL_RETRY_SECONDS = 20.0
_STALLED_SECONDS = 3.0
_BLUETOOTH = re.compile(pattern("audio", "bluetooth"), re.IGNORECASE)
_NOT_A_MICROPHONE = re.compile(pattern("audio", "not_microphones"), re.IGNORECASE)
_NO_PORTAUDIO = (
    "PortAudio is not installed, so there is no microphone. "
    "Install it (Debian and Ubuntu: sudo apt install libportaudio2; Fedora: sudo dnf install portaudio)."
)

DeviceInfo = dict[str, Any]


class Trouble(Exception):
    """One line for the user. The message of an AssistantError, without the cost of importing it."""


def choose(devices: list[DeviceInfo], name: str) -> DeviceInfo:
    """The named device, or the default. An open Bluetooth microphone degrades playback, so another goes first."""
    if not devices:
        raise Trouble("No microphone was found. Plug one in, or close the program that holds it.")
    if not name:
        default = next((each for each in devices if each["is_default"]), devices[0])
        others = [e for e in devices if not (_BLUETOOTH.search(e["name"]) or _NOT_A_MICROPHONE.search(e["name"]))]
        return others[0] if others and _BLUETOOTH.search(default["name"]) else default
    matching = [each for each in devices if name.casefold() in each["name"].casefold()]
    if not matching:
        names = ", ".join(each["name"] for each in devices)
        raise Trouble(f"No microphone is named '{name}'. Plug it in, or choose one of: {names}.")
    return min(matching, key=lambda each: len(each["name"]))


def open_stream(sounddevice: Any, device: DeviceInfo, blocks: "queue.SimpleQueue[bytes]") -> Any:
    """Starts the cheapest format that the device accepts. Stereo, because a microphone may be on either side."""
    most = device["max_input_channels"]
    for rate in dict.fromkeys((16_000, round(device["default_samplerate"]), 48_000)):
        for channels in dict.fromkeys((min(2, most), most)):
            try:
                stream = sounddevice.RawInputStream(
                    samplerate=rate,
                    blocksize=round(rate * _BLOCK_SECONDS),
                    device=device["index"],
                    channels=channels,
                    dtype="float32",
                    callback=lambda data, *_: blocks.put(bytes(data)),
                )
                stream.start()
                return stream
            except sounddevice.PortAudioError as error:
                refusal = error.args[0]
    raise Trouble(f"The microphone '{device['name']}' cannot be opened ({refusal}). Close the program that holds it.")


def batched_while_steady(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Joins the blocks of a quiet room, since each waking of the listener is costly. A sound goes at once."""
    levels: deque[float] = deque(maxlen=_STEADY_BLOCKS)
    batch = []
    for block in blocks:
        batch.append(block)
        # An odd step takes samples of both channels.
        levels.append(sum(map(abs, memoryview(block).cast("f")[::15])))
        is_steady = len(levels) == _STEADY_BLOCKS and max(levels) <= _STEADY_RATIO * min(levels)
        if not is_steady or len(batch) == _BATCH_BLOCKS:
            yield b"".join(batch)
            batch.clear()


def _devices(sounddevice: Any) -> list[DeviceInfo]:
    default = sounddevice.default.device[0]
    found = [each for each in sounddevice.query_devices() if each["max_input_channels"]]
    return [each | {"is_default": each["index"] == default} for each in found]


def _capture(sounddevice: Any, name: str) -> None:
    blocks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    # The first attempt trusts the list from the start, since a scan would cost push-to-talk its first word.
    for attempt in itertools.count():
        try:
            device = choose(_devices(sounddevice), name)
            stream = open_stream(sounddevice, device, blocks)
            break
        except Trouble as trouble:
            if attempt:
                _say(trouble=str(trouble))
                time.sleep(_RETRY_SECONDS)
        _rescan(sounddevice)
    _say(device=device["name"], rate=round(stream.samplerate), channels=stream.channels)
    with suppress(queue.Empty):
        for data in batched_while_steady(iter(lambda: blocks.get(timeout=_STALLED_SECONDS), None)):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


def _rescan(sounddevice: Any) -> None:
    # sounddevice has no public way to do this.
    sounddevice._terminate()
    sounddevice._initialize()


def _say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def _await_portaudio() -> Any:
    while True:
        try:
            return importlib.import_module("sounddevice")
        except OSError:
            _say(trouble=_NO_PORTAUDIO)
            time.sleep(_INSTALL_RETRY_SECONDS)


def _serve() -> None:
    sounddevice = _await_portaudio()
    name = json.loads(sys.stdin.readline())
    if name is None:
        # Windows lists a microphone once for each of its sound systems.
        _say(devices=list(dict.fromkeys(each["name"] for each in _devices(sounddevice))))
    else:
        _capture(sounddevice, name)


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(0)  # Closing a stream whose device is gone can hang.
