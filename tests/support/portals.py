"""The real portals of GNOME and KDE, a user who answers their dialogs, and a GTK editor to write into."""

import json
import os
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest
from Xlib import XK

from assistant.desktop import bus
from assistant.desktop.remote_keyboard import REMOTE_KEYBOARD
from support.rigs import wait_for


class Letter:
    def __init__(self, spawn):
        program = Path(__file__).with_name("gtk_window.py")
        self._process = spawn("/usr/bin/python3", program, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, line=""):
        print(line, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def has_focus(self):
        return self.ask()["focused"]

    def comes_to_hold(self, text):
        return wait_for(lambda: self.ask()["text"] == text, f"{text!r} in the editor", seconds=30)


@pytest.fixture
def letter(spawn):
    """Opens the editor on the desktop that is running."""
    return lambda: Letter(spawn)


@pytest.fixture
def start_portal(spawn, service, monkeypatch):
    def start(desktop, program):
        monkeypatch.setattr(REMOTE_KEYBOARD, "is_refused", False)
        spawn("pipewire")
        service("org.freedesktop.impl.portal.PermissionStore", "/usr/libexec/xdg-permission-store")
        service(
            f"org.freedesktop.impl.portal.desktop.{desktop}", program, env=os.environ | {"QT_QPA_PLATFORM": "wayland"}
        )
        service("org.freedesktop.portal.Desktop", "/usr/libexec/xdg-desktop-portal")

    yield start
    REMOTE_KEYBOARD.close()


@pytest.fixture
def gnome_portal(gnome, start_portal):
    start_portal("gnome", "/usr/libexec/xdg-desktop-portal-gnome")


@pytest.fixture
def kde_portal(request, start_portal, monkeypatch):
    # KWin knows its portal from a menu cache, which only a whole Plasma session builds.
    monkeypatch.setenv("KWIN_WAYLAND_NO_PERMISSION_CHECKS", "1")
    request.getfixturevalue("kde")
    start_portal("kde", f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/libexec/xdg-desktop-portal-kde")


def press_on_gnome(*shortcuts):
    """The user's own keys, such as "Alt_L+s"."""
    name = "org.gnome.Mutter.RemoteDesktop"
    with bus.connected(name) as mutter:
        (remote,) = mutter.call("/org/gnome/Mutter/RemoteDesktop", f"{name}.CreateSession")
        mutter.call(remote, f"{name}.Session.Start")
        for keys in (each.split("+") for each in ("Shift_L", *shortcuts)):
            for key, is_down in [(key, True) for key in keys] + [(key, False) for key in reversed(keys)]:
                mutter.call(remote, f"{name}.Session.NotifyKeyboardKeysym", "ub", XK.string_to_keysym(key), is_down)
                time.sleep(0.2)
