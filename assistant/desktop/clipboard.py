"""Where text goes that could not be typed."""

import contextlib
import os
import subprocess

from assistant.desktop.programs import desktop_kind, powershell
from assistant.errors import AssistantError
from assistant.locales import Message

_X11_COMMANDS = [["xclip", "-selection", "clipboard"], ["xsel", "--clipboard", "--input"]]
# Left to guess, wl-copy offers text that starts like a picture or a PDF as that, and no editor pastes it.
_WL_COPY = ["wl-copy", "--type", "text/plain;charset=utf-8"]
_COMMANDS = {"x11": _X11_COMMANDS, "wayland": [_WL_COPY, *_X11_COMMANDS], "macos": [["pbcopy"]]}


def rescued(text: str, failure: AssistantError) -> AssistantError:
    """Copies the text, and returns the failure to type it together with where it is now."""
    outcome = "desktop.copied_instead" if copy(text) else "desktop.not_copied_either"
    return AssistantError(Message(outcome, failure=failure.args[0], text=text))


def copy(text: str) -> bool:
    if desktop_kind() == "windows":
        with contextlib.suppress(AssistantError):
            powershell("Set-Clipboard -Value $env:CLIPBOARD_TEXT", CLIPBOARD_TEXT=text)
            return True
    for command in _COMMANDS.get(desktop_kind(), []):
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            # These programs stay behind to serve the text, so they would hold a pipe open. pbcopy goes by the locale.
            subprocess.run(
                command,
                input=text.encode(errors="replace"),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"LC_ALL": "en_US.UTF-8"},
                start_new_session=True,
                timeout=5,
                check=True,
            )
            return True
    return False
