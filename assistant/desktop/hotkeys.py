"""Keys that work in every window, and tell when they go down and up: on X11, and through the GlobalShortcuts portal."""

import contextlib
import math
import os
import select
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from assistant.desktop.portal import PortalRefused, PortalSession, portal_property, portal_session
from assistant.desktop.programs import desktop_kind, run
from assistant.errors import AssistantError
from assistant.locales import Message

# The X11 mask of each modifier, and its name in the portal.
_MODIFIERS = {"shift": (1, "SHIFT"), "ctrl": (4, "CTRL"), "alt": (8, "ALT"), "super": (64, "LOGO")}
# Caps Lock and Num Lock, which must make no difference.
_LOCK_MASKS = (0, 2, 16, 18)
_STOP_CHECK_SECONDS = 1.0
_HELD_CHECK_SECONDS = 0.01
_LATE_REPEAT_SECONDS = 0.25

# Gets the name of a hotkey, and whether it is down.
Report = Callable[[str, bool], None]


@dataclass(frozen=True)
class Hotkey:
    """`keys` is as the user writes it, such as "super+alt+d". The desktop's settings show the description."""

    keys: str
    description: str

    def parsed(self) -> tuple[list[str], str]:
        """The modifiers, and the X11 name of the key."""
        from Xlib import XK

        *modifiers, key = self.keys.replace(" ", "").split("+")
        known = next((each for each in (key.lower(), key, key.title()) if XK.string_to_keysym(each)), "")
        if not known or any(each.lower() not in _MODIFIERS for each in modifiers):
            raise AssistantError(Message("desktop.unknown_key", keys=self.keys))
        return [each.lower() for each in modifiers], known


def are_offered() -> bool:
    if desktop_kind() != "wayland":
        return desktop_kind() == "x11"
    # Plasma 5 has an early form of the portal, which binds nothing and opens the system settings.
    return os.environ.get("KDE_SESSION_VERSION") != "5" and portal_property("GlobalShortcuts", "version") > 0


def watch(hotkeys: Mapping[str, Hotkey], report: Report, stop: threading.Event) -> None:
    """Blocks until `stop` is set. No other key is seen."""
    (_watch_x11 if desktop_kind() == "x11" else _watch_portal)(hotkeys, report, stop)


def _watch_x11(hotkeys: Mapping[str, Hotkey], report: Report, stop: threading.Event) -> None:
    from Xlib import XK, X, error

    from assistant.desktop import x11

    with x11.connected() as display:
        names = {}
        for name, hotkey in hotkeys.items():
            modifiers, key = hotkey.parsed()
            code = display.keysym_to_keycode(XK.string_to_keysym(key))
            mask, refusal = sum(_MODIFIERS[each][0] for each in set(modifiers)), error.CatchError()
            for locks in _LOCK_MASKS if code else ():
                display.screen().root.grab_key(code, mask | locks, False, X.GrabModeAsync, X.GrabModeAsync, refusal)
                names[code, mask | locks] = name
            display.sync()
            if not code or refusal.get_error():
                raise AssistantError(Message("desktop.key_taken", keys=hotkey.keys))
        while not stop.is_set():
            if not display.pending_events():
                select.select([display], [], [], _STOP_CHECK_SECONDS)
                continue
            event = display.next_event()
            if event.type == X.MappingNotify:
                display.refresh_keyboard_mapping(event)
            elif event.type == X.KeyPress and (name := names.get((event.detail, event.state & 0xFF), "")):
                report(name, True)
                # A held key repeats as releases and presses, so only the keyboard's state tells when it is up.
                while display.query_keymap()[event.detail // 8] >> event.detail % 8 & 1 and not stop.is_set():
                    while display.pending_events():
                        display.next_event()
                    stop.wait(_HELD_CHECK_SECONDS)
                while display.pending_events():
                    display.next_event()
                report(name, False)


def _watch_portal(hotkeys: Mapping[str, Hotkey], report: Report, stop: threading.Event) -> None:
    def wish(hotkey: Hotkey) -> dict[str, tuple[str, str]]:
        modifiers, key = hotkey.parsed()
        trigger = "+".join([*(_MODIFIERS[each][1] for each in modifiers), key])
        return {"description": ("s", hotkey.description), "preferred_trigger": ("s", trigger)}

    wishes = [(name, wish(hotkey)) for name, hotkey in hotkeys.items()]
    with portal_session("GlobalShortcuts") as session:
        if not session.request("BindShortcuts", "a(sa{sv})s", wishes, "").get("shortcuts"):
            raise PortalRefused(Message("desktop.portal_refused"))
        held, up_at = "", math.inf
        first_repeat_seconds, repeat_seconds = _gnome_repeats()
        while not stop.is_set():
            member, name = _next_signal(session, min(_STOP_CHECK_SECONDS, max(0, up_at - time.monotonic())))
            if member == "Activated" and held in ("", name):
                up_at = time.monotonic() + (repeat_seconds if held else first_repeat_seconds) + _LATE_REPEAT_SECONDS
                if not held:
                    report(held := name, True)
            elif held and ((member, name) == ("Deactivated", held) or time.monotonic() >= up_at):
                report(held, False)
                held, up_at = "", math.inf


def _next_signal(session: PortalSession, seconds: float) -> tuple[str, str]:
    """Its member, and the shortcut that it is about. Both are empty if none came."""
    from jeepney import HeaderFields

    with contextlib.suppress(TimeoutError):
        signal = session.bus.connection.receive(timeout=seconds)
        if signal.header.fields.get(HeaderFields.interface) == session.interface and signal.body[0] == session.handle:
            return signal.header.fields[HeaderFields.member], signal.body[1]
    return "", ""


def _gnome_repeats() -> tuple[float, float]:
    """The seconds until a held key repeats, and between its repeats. Infinite on other desktops.

    GNOME reports no release if a modifier goes up first. It does report each repeat, so their end tells.
    """
    with contextlib.suppress(AssistantError):
        if "GNOME" in os.environ.get("XDG_CURRENT_DESKTOP", ""):
            repeats, delay, interval = (
                run("gsettings", "get", "org.gnome.desktop.peripherals.keyboard", key).split()[-1]
                for key in ("repeat", "delay", "repeat-interval")
            )
            if repeats == "true":
                return int(delay) / 1000, int(interval) / 1000
    return math.inf, math.inf
