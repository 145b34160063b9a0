"""Types into the focused window. A line break is Shift+Enter, which a chat program does not take for "send"."""

import re
import threading
import unicodedata
from collections.abc import Callable

from assistant.desktop import macos, wayland, win32
from assistant.desktop.focus import may_be_terminal
from assistant.desktop.programs import desktop_kind, no_screen
from assistant.desktop.window_managers.base import Window

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
# Two texts typed at once would interleave.
_typing = threading.Lock()


def check() -> str:
    """The method of typing on this desktop. Raises `AssistantError` with the remedy if none works."""
    return _keyboard()[0]


def harmless(text: str, window: Window | None) -> str:
    """The text without control keys, and without line breaks where one might run a command."""
    text = _CONTROL.sub(" ", unicodedata.normalize("NFC", text).replace("\r\n", "\n"))
    return re.sub(r"\s*\n\s*", " ", text) if may_be_terminal(window) else text


def type_into(window: Window | None, text: str) -> str:
    """Types into the window, which has the focus, and returns what it typed."""
    _press(typed := harmless(text, window))
    return typed


def erase(characters: int) -> None:
    _press("\b" * characters)


def _press(text: str) -> None:
    with _typing:
        _, press = _keyboard()
        press(text)


def _keyboard() -> tuple[str, Callable[[str], None]]:
    match desktop_kind():
        case "x11":
            from assistant.desktop import x11

            x11.check()
            return "XTEST", x11.press
        case "wayland":
            return wayland.keyboard()
        case "macos":
            macos.require_accessibility()
            return "Quartz events", macos.press
        case "windows":
            return "SendInput", win32.press
    raise no_screen()
