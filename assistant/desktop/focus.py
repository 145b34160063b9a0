"""Which window has the keyboard, and whether it is safe to type into."""

import contextlib
import json
import os
import re
from pathlib import Path

from assistant.desktop import win32
from assistant.desktop.programs import applescript, desktop_kind, run
from assistant.desktop.window_managers.base import Window
from assistant.errors import AssistantError

# Terminals, remote screens, and editors with a terminal inside. On Windows, JetBrains' editors are a SunAwtFrame.
_MAY_RUN_COMMANDS = re.compile(
    r"term|console|konsole|shell|tty|rxvt|foot|tilix|guake|yakuake|tilda|ptyxis|sakura|blackbox|contour|warp|tabby"
    r"|hyper|conhost|vnc|remmina|rdp|mstsc|codium|cursor|windsurf|jetbrains|sunawtframe|devenv|emacs|vim"
    r"|\b(?:st|cmd|pwsh|kgx|rio|(?:vs|x)?code|zed)\b",
    re.IGNORECASE,
)
_FRONT_APPLICATION = """tell application "System Events" to tell (first process whose frontmost is true)
return (unix id as text) & " " & name & " " & bundle identifier
end tell"""


def focused_window() -> Window | None:
    """The window with the keyboard. None if there is none or the desktop does not tell, as on GNOME's Wayland."""
    with contextlib.suppress(AssistantError):
        match desktop_kind():
            case "x11":
                from assistant.desktop import x11

                return Window(*found) if (found := x11.focus()) else None
            case "wayland" if "SWAYSOCK" in os.environ:
                from assistant.desktop.window_managers.sway import Sway

                return next((window for window in Sway().windows() if window.focused), None)
            case "wayland" if "HYPRLAND_INSTANCE_SIGNATURE" in os.environ:
                active = json.loads(run("hyprctl", "-j", "activewindow"))
                return Window(int(active["address"], 16), active["class"], active["pid"]) if active else None
            case "wayland" if "KDE" in os.environ.get("XDG_CURRENT_DESKTOP", ""):
                from assistant.desktop.window_managers.kwin import KWin

                return next((window for window in KWin().windows() if window.focused), None)
            case "macos":
                process_id, _, application = applescript(_FRONT_APPLICATION).partition(" ")
                return Window(int(process_id), application, int(process_id))
            case "windows":
                return Window(*found) if (found := win32.focus()) else None
    return None


def may_be_terminal(window: Window | None) -> bool:
    """Whether Enter might run a command in the window. True whenever that cannot be ruled out."""
    if window is None or not window.application.strip():
        return True
    return bool(_MAY_RUN_COMMANDS.search(window.application)) or _holds_pseudo_terminal(window.process_id)


def is_own(window: Window | None) -> bool:
    """Whether it is the terminal that this process runs in."""
    import psutil

    if window is None or not may_be_terminal(window):
        return False
    ancestors = {process.pid for process in psutil.Process().parents()} - {0}
    return os.environ.get("WINDOWID") == str(window.id) or window.process_id in ancestors


def _holds_pseudo_terminal(process_id: int) -> bool:
    """Whether the process runs a terminal, whatever its name. Only Linux tells."""
    try:
        return any(file.resolve().name == "ptmx" for file in Path(f"/proc/{process_id}/fd").iterdir())
    except OSError:
        return False
