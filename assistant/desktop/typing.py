"""Types into the focused window. A line break is Shift+Enter, which a chat program does not take for "send"."""

import re
import threading
import unicodedata

from assistant.desktop.focus import Window, may_be_terminal
from assistant.desktop.programs import desktop_kind, run
from assistant.errors import AssistantError

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_KEY_SECONDS = 0.05
# Two texts typed at once would interleave.
_keyboard = threading.Lock()


def check() -> str:
    """The method of typing on this desktop. Raises `AssistantError` with the remedy if none works."""
    match desktop_kind():
        case "x11":
            from assistant.desktop import x11

            x11.check()
            return "XTEST"
        case "wayland":
            return _wayland_helper()
        case "macos":
            from assistant.desktop import macos

            macos.require_accessibility()
            return "Quartz events"
        case "windows":
            return "SendInput"
    raise AssistantError("There is no screen to type on: neither DISPLAY nor WAYLAND_DISPLAY is set.")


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
    with _keyboard:
        match check():
            case "XTEST":
                from assistant.desktop import x11

                x11.press(text)
            case "wtype":
                _press_with_wtype(text)
            case "ydotool":
                _press_with_ydotool(text)
            case "Quartz events":
                from assistant.desktop import macos

                macos.press(text)
            case "SendInput":
                from assistant.desktop import win32

                win32.press(text)


def _wayland_helper() -> str:
    """Being installed proves nothing: wtype needs a protocol that GNOME and KDE lack, and ydotool its daemon."""
    reasons = []
    for probe in (("wtype", "-"), ("ydotool", "type", "--file", "-")):
        try:
            run(*probe)
            return probe[0]
        except AssistantError as error:
            reasons.append(str(error).removesuffix(" Install it."))
    raise AssistantError(
        f"Cannot type on this Wayland desktop. {' '.join(reasons)} "
        "Install wtype (Sway, Hyprland), or install ydotool and start ydotoold (GNOME, KDE)."
    )


def _press_with_wtype(text: str) -> None:
    for piece in _pieces(text):
        if piece == "\n":
            run("wtype", "-M", "shift", "-k", "Return", "-m", "shift")
        elif piece[0] == "\b":
            run("wtype", *["-k", "BackSpace"] * len(piece), timeout_seconds=_time_for(piece))
        else:
            run("wtype", "-", text=piece, timeout_seconds=_time_for(piece))


def _press_with_ydotool(text: str) -> None:
    if not text.isascii():
        raise AssistantError("ydotool cannot type Chinese or accented characters.")
    for piece in _pieces(text):
        # Linux key codes: 42 is Shift, 28 Enter and 14 Backspace.
        if piece == "\n":
            run("ydotool", "key", "42:1", "28:1", "28:0", "42:0")
        elif piece[0] == "\b":
            run("ydotool", "key", *["14:1", "14:0"] * len(piece), timeout_seconds=_time_for(piece))
        else:
            # Read from a file, a backslash is not an escape.
            run("ydotool", "type", "--file", "-", text=piece, timeout_seconds=_time_for(piece))


def _pieces(text: str) -> list[str]:
    return re.findall("\n|\b+|[^\n\b]+", text)


def _time_for(piece: str) -> float:
    return 5 + _KEY_SECONDS * len(piece)
