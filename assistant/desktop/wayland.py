"""Simulated keys on Wayland, where they take a helper program."""

import re
from collections.abc import Callable

from assistant.desktop.programs import MissingProgram, run
from assistant.errors import AssistantError
from assistant.locales import Message

_KEY_SECONDS = 0.05
# wtype puts each new character on the next key code. Chromium and Electron go by the code, and only 2 to 13 are safe:
# 1 is Escape and 14 is Backspace. So a run of wtype gets twelve characters, after an idle key that takes up code 1.
_WTYPE_PIECE = re.compile("\n|\b+|[^\n\b]{1,12}")
_IDLE_KEY = ("-p", "VoidSymbol")
_YDOTOOL_PIECE = re.compile("\n|\b+|[^\n\b]+")
# Since 1.0, ydotool takes Linux's key codes. Debian and Ubuntu ship 0.1, which takes names and would type the digits.
_KEY_CODES = {"\n": ["42:1", "28:1", "28:0", "42:0"], "\b": ["14:1", "14:0"]}
_KEY_NAMES = {"\n": ["shift+Enter"], "\b": ["Backspace"]}


def keyboard() -> tuple[str, Callable[[str], None]]:
    """The name of a helper that works here, and the function that types with it.

    Being installed proves nothing: wtype needs a protocol that GNOME and KDE lack, and ydotool its daemon.
    """
    reasons = {}
    for probe, press in ((("wtype", "-"), _wtype), (("ydotool", "type", "--file", "-"), _ydotool)):
        try:
            run(*probe)
            return probe[0], press
        except MissingProgram:
            reasons[probe[0]] = Message("desktop.not_installed", name=probe[0])
        except AssistantError as error:
            reasons[probe[0]] = error.args[0]
    raise AssistantError(Message("desktop.no_wayland_keyboard", **reasons))


def _wtype(text: str) -> None:
    for piece in _WTYPE_PIECE.findall(text):
        if piece == "\n":
            run("wtype", *_IDLE_KEY, "-M", "shift", "-k", "Return", "-m", "shift")
        elif piece[0] == "\b":
            run("wtype", *_IDLE_KEY, *["-k", "BackSpace"] * len(piece), timeout_seconds=_time_for(piece))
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
