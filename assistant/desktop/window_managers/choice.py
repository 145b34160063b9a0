"""Finds out which window manager this session has."""

import os

from assistant.desktop import bus
from assistant.desktop.programs import NotAvailable, linux_desktop
from assistant.desktop.window_managers.base import WindowManager
from assistant.desktop.window_managers.ewmh import Ewmh
from assistant.desktop.window_managers.kwin import KWin
from assistant.desktop.window_managers.sway import Sway


def window_manager() -> WindowManager:
    if linux_desktop("windows") == "x11":
        return Ewmh(sees_all=True)
    if "SWAYSOCK" in os.environ:
        return Sway()
    if bus.is_running("org.kde.KWin"):
        return KWin()
    # GNOME on Wayland has no interface for windows, but serves X11's for workspaces and for the X11 programs.
    if bus.is_running("org.gnome.Shell") and os.environ.get("DISPLAY"):
        return Ewmh(sees_all=False)
    raise NotAvailable("windows")
