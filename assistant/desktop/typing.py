"""Puts text into the focused window, by simulated keys or by pasting.

A typed line break is Shift+Enter, which a chat program does not take for "send".
"""

import contextlib
import os
import re
import threading
import time
import unicodedata
from functools import partial

from assistant.config import InsertMethod
from assistant.desktop import macos, pasting, wayland, win32
from assistant.desktop.focus import may_be_terminal
from assistant.desktop.keyboards import Keyboard
from assistant.desktop.programs import desktop_kind, no_screen
from assistant.desktop.window_managers.base import Window
from assistant.errors import AssistantError
from assistant.locales import Message

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
# Editors and browsers take some milliseconds over each key.
_MOST_TYPED_CHARACTERS = 100
_KEY_SECONDS = 0.002
_REACTION_SECONDS = 0.3
_INPUT_METHOD_VARIABLES = ("XMODIFIERS", "GTK_IM_MODULE", "QT_IM_MODULE")
# Two texts typed at once would interleave.
_typing = threading.Lock()


def check() -> str:
    """The method of typing on this desktop. Raises `AssistantError` with the remedy if none works."""
    return _keyboard().name


def prepare() -> None:
    """Like `check`, and has the desktop ask the user for permission now, if it must."""
    with _typing:
        _keyboard().connect()


def harmless(text: str, window: Window | None) -> str:
    """The text without control keys, and without line breaks where one might run a command."""
    text = _without_controls(text)
    return re.sub(r"\s*\n\s*", " ", text) if may_be_terminal(window) else text


def type_into(window: Window | None, text: str, method: InsertMethod = "auto") -> str:
    """Puts the text into the window, which has the focus, and returns what it put there."""
    text = harmless(text, window)
    with _typing:
        keyboard = _keyboard()
        keyboard.connect()
        if not keyboard.press:
            _paste(keyboard, window, text)
            return text
        if keyboard.chord and (method == "paste" or (method == "auto" and _is_better_pasted(text))):
            with contextlib.suppress(pasting.ClipboardUnavailable):
                _paste(keyboard, window, text)
                return text
        keyboard.press(text)
    return text


def erase(characters: int) -> None:
    with _typing:
        keyboard = _keyboard()
        if keyboard.press:
            keyboard.press("\b" * characters)
        else:
            with _chord(keyboard, "BackSpace", times=characters):
                pass


def selected_text(window: Window | None) -> str:
    """Empty if nothing is selected. Where the window is unknown, Ctrl+C might interrupt a terminal's program."""
    with _typing:
        keyboard = _keyboard()
        keyboard.connect()
        return pasting.copied(partial(_chord, keyboard, "Control_L", "Insert" if may_be_terminal(window) else "c"))


def replace_selection(text: str) -> None:
    """Terminals do not paste on Ctrl+V, so the line breaks can stay."""
    with _typing:
        pasting.paste(_without_controls(text), partial(_chord, _keyboard(), "Control_L", "v"), ["CLIPBOARD"])


def press_keys(*keys: str, times: int = 1) -> None:
    with _typing, _chord(_keyboard(), *keys, times=times):
        time.sleep(_REACTION_SECONDS + times * _KEY_SECONDS)


def _paste(keyboard: Keyboard, window: Window | None, text: str) -> None:
    if may_be_terminal(window):
        # Shift+Insert pastes nearly everywhere, but most terminals take the primary selection.
        pasting.paste(text, partial(_chord, keyboard, "Shift_L", "Insert"), ["PRIMARY", "CLIPBOARD"])
    else:
        pasting.paste(text, partial(_chord, keyboard, "Control_L", "v"), ["CLIPBOARD"])


def _chord(keyboard: Keyboard, *keys: str, times: int = 1) -> contextlib.AbstractContextManager[object]:
    if not keyboard.chord:
        raise AssistantError(Message("desktop.no_shortcuts", name=keyboard.name))
    return keyboard.chord(keys, times)


def _is_better_pasted(text: str) -> bool:
    """An input method such as Pinyin would take simulated keys for the start of a word of its own."""
    has_input_method = any(re.search("ibus|fcitx", os.environ.get(name, "")) for name in _INPUT_METHOD_VARIABLES)
    return has_input_method or len(text) > _MOST_TYPED_CHARACTERS


def _without_controls(text: str) -> str:
    return _CONTROL.sub(" ", unicodedata.normalize("NFC", text).replace("\r\n", "\n"))


def _keyboard() -> Keyboard:
    match desktop_kind():
        case "x11":
            from assistant.desktop import x11

            x11.check()
            return Keyboard("XTEST", x11.press, x11.chord)
        case "wayland":
            return wayland.keyboard()
        case "macos":
            macos.require_accessibility()
            return Keyboard("Quartz events", macos.press)
        case "windows":
            return Keyboard("SendInput", win32.press)
    raise no_screen()
