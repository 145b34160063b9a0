"""Selections through Wayland's data-control protocol, which KDE, Sway and Hyprland offer to clipboard managers.

A message is an object's id, a size and an opcode, and then its arguments. The opcodes are named below.
"""

import contextlib
import itertools
import os
import select
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from assistant.desktop.selections import READ_SECONDS, Formats, NoSelections, SelectionName, worth_keeping

_MANAGER = "zwlr_data_control_manager_v1"
# The first version with the primary selection.
_MANAGER_VERSION = 2
_DISPLAY = 1
_SYNC, _GET_REGISTRY = 0, 1
_BIND = _GLOBAL = 0
_CREATE_SOURCE, _GET_DEVICE = 0, 1
_SET: dict[SelectionName, int] = {"CLIPBOARD": 0, "PRIMARY": 2}
_NEW_OFFER = 0
_SELECTED: dict[int, SelectionName] = {1: "CLIPBOARD", 3: "PRIMARY"}
_ADD_FORMAT = _RECEIVE = _SEND = 0


@contextlib.contextmanager
def connected() -> Iterator["WaylandSelections"]:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ["WAYLAND_DISPLAY"])))
        except OSError:
            raise NoSelections from None
        yield WaylandSelections(connection)


class WaylandSelections:
    def __init__(self, connection: socket.socket) -> None:
        self.offered: dict[SelectionName, Formats] = {}
        self._connection = connection
        self._ids = itertools.count(_DISPLAY + 1)
        self._handlers: dict[int, Callable[[int, bytes], None]] = {}
        self._unread = b""
        self._pipes: deque[int] = deque()
        self._formats: dict[int, list[str]] = {}
        self._selected: dict[SelectionName, int] = {}
        self._handed_over = False

        interfaces: dict[str, int] = {}

        def note(opcode: int, body: bytes) -> None:
            if opcode == _GLOBAL:
                interfaces[_text(body[4:])] = _number(body)

        registry = self._create(_DISPLAY, _GET_REGISTRY, handler=note)
        self._round_trip()
        if not {_MANAGER, "wl_seat"} <= interfaces.keys():
            raise NoSelections
        seat = self._create(registry, _BIND, interfaces["wl_seat"], "wl_seat", 1)
        self._manager = self._create(registry, _BIND, interfaces[_MANAGER], _MANAGER, _MANAGER_VERSION)
        self._device = next(self._ids)
        self._handlers[self._device] = self._on_device
        self._send(self._manager, _GET_DEVICE, self._device, seat)

    def read(self, name: SelectionName) -> Formats:
        self._round_trip()
        offer = self._selected.get(name, 0)
        return {each: self._fetch(offer, each) for each in worth_keeping(self._formats.get(offer, []))}

    def offer(self, name: SelectionName, formats: Formats) -> None:
        def on_source(opcode: int, body: bytes) -> None:
            if opcode == _SEND:
                self._handed_over = True
                # A reader that stalls must not hold up the others.
                threading.Thread(
                    target=_write, args=(self._pipes.popleft(), formats.get(_text(body), b"")), daemon=True
                ).start()
            elif self.offered.get(name) is formats:
                del self.offered[name]

        source = self._create(self._manager, _CREATE_SOURCE, handler=on_source) if formats else 0
        for each in formats:
            self._send(source, _ADD_FORMAT, each)
        if formats:
            self.offered[name] = formats
        self._send(self._device, _SET[name], source)
        self._round_trip()

    def serve(self, seconds: float | None) -> bool:
        self._handed_over, count = False, len(self.offered)
        with contextlib.suppress(TimeoutError):
            self._await(lambda: self._handed_over or len(self.offered) < count, seconds)
        return self._handed_over

    def _fetch(self, offer: int, media_type: str) -> bytes:
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb", buffering=0) as pipe:
            self._send(offer, _RECEIVE, media_type, pipe=writing)
            os.close(writing)
            pieces = []
            while select.select([pipe], [], [], READ_SECONDS)[0]:
                pieces.append(pipe.read(1 << 16))
                if not pieces[-1]:
                    return b"".join(pieces)
        raise TimeoutError

    def _on_device(self, opcode: int, body: bytes) -> None:
        if opcode == _NEW_OFFER:
            formats = self._formats[_number(body)] = []
            self._handlers[_number(body)] = lambda _, body: formats.append(_text(body))
        elif opcode in _SELECTED:
            self._selected[_SELECTED[opcode]] = _number(body)

    def _create(
        self, parent: int, opcode: int, *arguments: int | str, handler: Callable[[int, bytes], None] | None = None
    ) -> int:
        created = next(self._ids)
        if handler:
            self._handlers[created] = handler
        self._send(parent, opcode, *arguments, created)
        return created

    def _send(self, target: int, opcode: int, *arguments: int | str, pipe: int | None = None) -> None:
        body = b"".join(map(_packed, arguments))
        message = struct.pack("II", target, (8 + len(body)) << 16 | opcode) + body
        socket.send_fds(self._connection, [message], [] if pipe is None else [pipe])

    def _round_trip(self) -> None:
        done: list[bytes] = []
        self._create(_DISPLAY, _SYNC, handler=lambda _, body: done.append(body))
        self._await(lambda: bool(done), READ_SECONDS)

    def _await(self, is_done: Callable[[], bool], seconds: float | None) -> None:
        deadline = time.monotonic() + (seconds or 0)
        while not is_done():
            wait_seconds = None if seconds is None else max(0, deadline - time.monotonic())
            if not select.select([self._connection], [], [], wait_seconds)[0]:
                raise TimeoutError
            received, pipes, *_ = socket.recv_fds(self._connection, 1 << 16, 28)
            if not received:
                raise ConnectionResetError
            self._unread += received
            self._pipes += pipes
            while len(self._unread) >= 8 and len(self._unread) >= (size := _number(self._unread[4:]) >> 16):
                message, self._unread = self._unread[:size], self._unread[size:]
                if handler := self._handlers.get(_number(message)):
                    handler(_number(message[4:]) & 0xFFFF, message[8:])


def _write(pipe: int, content: bytes) -> None:
    os.set_blocking(pipe, True)
    with contextlib.suppress(OSError), os.fdopen(pipe, "wb") as file:
        file.write(content)


def _packed(argument: int | str) -> bytes:
    if isinstance(argument, int):
        return struct.pack("I", argument)
    text = argument.encode(errors="surrogateescape") + b"\0"
    return struct.pack("I", len(text)) + text + bytes(-len(text) % 4)


def _number(body: bytes) -> int:
    return int(struct.unpack_from("I", body)[0])


def _text(body: bytes) -> str:
    return body[4 : 3 + _number(body)].decode(errors="surrogateescape")
