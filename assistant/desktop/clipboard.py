"""The text on the clipboard."""

import contextlib

from assistant.desktop.programs import desktop_kind, hand_over, linux_desktop, powershell, run
from assistant.errors import AssistantError
from assistant.locales import Message

_XCLIP = ["xclip", "-selection", "clipboard"]
_X11_COMMANDS = [_XCLIP, ["xsel", "--clipboard", "--input"]]
# Left to guess, wl-copy offers text that starts like a picture or a PDF as that, and no editor pastes it.
_WL_COPY = ["wl-copy", "--type", "text/plain;charset=utf-8"]
_COMMANDS = {"x11": _X11_COMMANDS, "wayland": [_WL_COPY, *_X11_COMMANDS], "macos": [["pbcopy"]]}
# How each program lists the formats on offer, and how it gives one of them.
_READERS = {
    "wayland": (["wl-paste", "--list-types"], ["wl-paste", "--no-newline", "--type"]),
    "x11": ([*_XCLIP, "-out", "-target", "TARGETS"], [*_XCLIP, "-out", "-target"]),
}
TEXT_FORMATS = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "STRING")
# KeePassXC and other password managers add this format to what they copy.
SECRET_FORMAT = "x-kde-passwordManagerHint"
# What the two programs say of an empty clipboard.
_EMPTY = ("No selection", "Nothing is copied", "target TARGETS not available")


def paste() -> str:
    """The text; empty if the clipboard is empty or holds something else, such as a picture."""
    list_formats, read = _READERS[linux_desktop("reading_clipboard")]
    try:
        offered = run(*list_formats).splitlines()
    except AssistantError as error:
        if any(sign in str(error) for sign in _EMPTY):
            return ""
        raise
    if SECRET_FORMAT in offered:
        raise AssistantError(Message("desktop.clipboard_secret"))
    return next((run(*read, each) for each in TEXT_FORMATS if each in offered), "")


def copy(text: str) -> bool:
    """Whether the text is on the clipboard now."""
    if desktop_kind() == "windows":
        with contextlib.suppress(AssistantError):
            powershell("Set-Clipboard -Value $env:CLIPBOARD_TEXT", CLIPBOARD_TEXT=text)
            return True
    for command in _COMMANDS.get(desktop_kind(), []):
        with contextlib.suppress(AssistantError):
            # pbcopy goes by the locale.
            hand_over(*command, text=text, variables={"LC_ALL": "en_US.UTF-8"})
            return True
    return False


def rescued(text: str, failure: AssistantError, *, quote: bool = True) -> AssistantError:
    """Copies text that could not be typed, and returns the failure together with where the text is now.

    If that fails too, the message holds the text, unless it would then be stored and `quote` is off.
    """
    if copy(text):
        return AssistantError(Message("desktop.copied_instead", failure=failure.args[0]))
    return (
        AssistantError(Message("desktop.not_copied_either", failure=failure.args[0], text=text)) if quote else failure
    )
