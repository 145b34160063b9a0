"""Locks the screen, and makes sure that it did."""

from assistant.desktop import bus
from assistant.desktop.programs import hand_over, linux_desktop, soon
from assistant.errors import AssistantError
from assistant.locales import Message

# The service by which a desktop is known, and the one that locks it.
_SCREEN_SAVERS = {"org.gnome.Shell": "org.gnome.ScreenSaver", "org.kde.screensaver": "org.freedesktop.ScreenSaver"}
# Each returns only once the screen is locked.
_LOCKERS = {"wayland": ("swaylock", "--daemonize"), "x11": ("i3lock", "--color=000000")}
_LOCKED_WITHIN_SECONDS = 5


def lock() -> None:
    kind = linux_desktop("locking")
    saver = next((saver for desktop, saver in _SCREEN_SAVERS.items() if bus.is_running(desktop)), None)
    if not saver:
        hand_over(*_LOCKERS[kind])
        return
    path = "/" + saver.replace(".", "/")
    bus.call(saver, path, f"{saver}.Lock")
    if not soon(lambda: bus.call(saver, path, f"{saver}.GetActive")[0], _LOCKED_WITHIN_SECONDS):
        raise AssistantError(Message("desktop.not_locked"))
