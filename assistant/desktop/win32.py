"""Focus and simulated keys on Windows."""

import ctypes
import struct
import time
from typing import Any

from assistant.desktop.programs import program_name
from assistant.errors import AssistantError
from assistant.locales import Message

_INPUT_KEYBOARD = 1
_KEY_UP = 0x2
_UNICODE = 0x4
_BACKSPACE, _RETURN, _SHIFT = 0x08, 0x0D, 0x10
# Notepad in Windows 11 drops and repeats characters that come faster.
_CHARACTER_SECONDS = 0.02
# INPUT holding a KEYBDINPUT: type, virtual key, character, flags, time, extra, and padding to a MOUSEINPUT's size.
_INPUT = struct.Struct("I0PHHIIP8x")


def focus() -> tuple[int, str, int] | None:
    """The focused window's handle, class and process."""
    user32 = _user32()
    if not (handle := user32.GetForegroundWindow()):
        return None
    process_id, name = ctypes.c_ulong(), ctypes.create_unicode_buffer(256)
    user32.GetWindowThreadProcessId(handle, ctypes.byref(process_id))
    user32.GetClassNameW(handle, name, len(name))
    return handle, f"{name.value} {program_name(process_id.value)}", process_id.value


def press(text: str) -> None:
    """A character at a time. That takes a while, so it stops if another window gets the focus."""
    window = _user32().GetForegroundWindow()
    for position, character in enumerate(text):
        if position:
            time.sleep(_CHARACTER_SECONDS)
        if _user32().GetForegroundWindow() != window:
            raise AssistantError(Message("desktop.focus_moved"))
        _send(_strokes_for(character))


def press_key(virtual_key: int) -> None:
    _send(_strokes([(virtual_key, 0, 0)]))


def _strokes_for(character: str) -> list[bytes]:
    if chord := {"\b": [(_BACKSPACE, 0, 0)], "\n": [(_SHIFT, 0, 0), (_RETURN, 0, 0)]}.get(character):
        return _strokes(chord)
    units = struct.iter_unpack("<H", character.encode("utf-16-le"))
    return [stroke for (unit,) in units for stroke in _strokes([(0, unit, _UNICODE)])]


def _strokes(chord: list[tuple[int, int, int]]) -> list[bytes]:
    releases = [(key, unit, flags | _KEY_UP) for key, unit, flags in reversed(chord)]
    return [_INPUT.pack(_INPUT_KEYBOARD, *stroke, 0, 0) for stroke in chord + releases]


def _send(strokes: list[bytes]) -> None:
    if _user32().SendInput(len(strokes), b"".join(strokes), _INPUT.size) != len(strokes):
        raise AssistantError(Message("desktop.keys_blocked"))


def _user32() -> Any:
    return ctypes.windll.user32  # type: ignore[attr-defined]
