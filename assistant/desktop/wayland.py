"""Simulated keys on Wayland, where they take a helper program or a portal."""

import contextlib
import re
from collections.abc import Iterator, Sequence

from assistant.desktop.keyboards import Keyboard
from assistant.desktop.programs import MissingProgram, run
from assistant.desktop.remote_keyboard import REMOTE_KEYBOARD
from assistant.errors import AssistantError
from assistant.locales import Message

_KEY_SECONDS = 0.05
# wtype puts each new character on the next key code. Chromium and Electron go by the code, and only 2 to 13 are safe:
# 1 is Escape and 14 is Backspace. So a run of wtype gets twelve characters, after an idle key that takes up code 1.
_WTYPE_PIECE = re.compile("\n|\b+|[^\n\b]{1,12}")
_IDLE_KEY = ("-p", "VoidSymbol")
# GTK 3 finds no shortcut on the last key code, so another idle key takes that up.
_LAST_IDLE_KEY = ("-p", "Hyper_R")
_WTYPE_MODIFIERS = {"Shift_L": "shift", "Control_L": "ctrl"}
_YDOTOOL_PIECE = re.compile("\n|\b+|[^\n\b]+")
# Since 1.0, ydotool takes Linux's key codes. Debian and Ubuntu ship 0.1, which takes names and would type the digits.
_KEY_CODES = {"\n": ["42:1", "28:1", "28:0", "42:0"], "\b": ["14:1", "14:0"]}
_KEY_NAMES = {"\n": ["shift+Enter"], "\b": ["Backspace"]}


def keyboard() -> Keyboard:
    """Being installed proves nothing: wtype needs a protocol that GNOME and KDE lack, and ydotool its daemon."""
    if not (wtype_fault := _fault_of("wtype", "-")):
        return Keyboard("wtype", _wtype, _wtype_chord)
    if REMOTE_KEYBOARD.is_offered:
        return Keyboard("the RemoteDesktop portal", None, REMOTE_KEYBOARD.chord, REMOTE_KEYBOARD.connect)
    if not (ydotool_fault := _fault_of("ydotool", "type", "--file", "-")):
        return Keyboard("ydotool", _ydotool)
    if REMOTE_KEYBOARD.is_refused:
        raise AssistantError(Message("desktop.portal_refused"))
    raise AssistantError(Message("desktop.no_wayland_keyboard", wtype=wtype_fault, ydotool=ydotool_fault))


def _fault_of(*probe: str) -> str:
    try:
        run(*probe)
    except MissingProgram:
        return Message("desktop.not_installed", name=probe[0])
    except AssistantError as error:
        return error.args[0]  # type: ignore[no-any-return]
    return ""


@contextlib.contextmanager
def _wtype_chord(keys: Sequence[str], times: int) -> Iterator[None]:
    _wtype_keys(keys, times)
    yield


def _wtype_keys(keys: Sequence[str], times: int) -> None:
    down, up = ([part for key in keys[:-1] for part in (flag, _WTYPE_MODIFIERS[key])] for flag in ("-M", "-m"))
    strokes = [*down, *["-k", keys[-1]] * times, *up]
    run("wtype", *_IDLE_KEY, *strokes, *_LAST_IDLE_KEY, timeout_seconds=5 + _KEY_SECONDS * times)


def _wtype(text: str) -> None:
    for piece in _WTYPE_PIECE.findall(text):
        if piece == "\n":
            _wtype_keys(["Shift_L", "Return"], 1)
        elif piece[0] == "\b":
            _wtype_keys(["BackSpace"], len(piece))
        else:
            run("wtype", *_IDLE_KEY, "-", text=piece)


def _ydotool(text: str) -> None:
    if not text.isascii():
        raise AssistantError(Message("desktop.ydotool_ascii"))
    for piece in _YDOTOOL_PIECE.findall(text):
        if piece[0] in _KEY_CODES:
            keys = _KEY_CODES if "keycode" in run("ydotool", "key", "--help") else _KEY_NAMES
            run("ydotool", "key", *keys[piece[0]] * len(piece), timeout_seconds=_time_for(piece))
        else:
            # Read from a file, a backslash is not an escape.
            run("ydotool", "type", "--file", "-", text=piece, timeout_seconds=_time_for(piece))


def _time_for(piece: str) -> float:
    return 5 + _KEY_SECONDS * len(piece)
