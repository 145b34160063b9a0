"""Holds back the desktop's notifications. No standard covers that, so each notification service has its own way."""

import re
from collections.abc import Callable
from typing import NamedTuple

import platformdirs

from assistant.desktop import bus
from assistant.desktop.notifications import PATH, SERVICE
from assistant.desktop.programs import NotAvailable, linux_desktop, run, soon
from assistant.errors import AssistantError
from assistant.locales import Message

_GNOME_BANNERS = ("org.gnome.desktop.notifications", "show-banners")
_DUNST_PAUSED = ("org.dunstproject.cmd0", "paused")
_MAKO_MODE = "do-not-disturb"


class _Switch(NamedTuple):
    is_on: Callable[[], bool]
    turn: Callable[[bool], object]


def is_on() -> bool:
    return _switch().is_on()


def turn(on: bool) -> None:
    switch = _switch()
    if switch.is_on() != on:
        switch.turn(on)
        if not soon(lambda: switch.is_on() == on):
            raise AssistantError(Message("desktop.not_complied"))


def _switch() -> _Switch:
    linux_desktop("do_not_disturb")
    match bus.call(SERVICE, PATH, f"{SERVICE}.GetServerInformation")[0]:
        case "gnome-shell":
            return _Switch(
                lambda: run("gsettings", "get", *_GNOME_BANNERS).strip() == "false",
                lambda on: run("gsettings", "set", *_GNOME_BANNERS, str(not on).lower()),
            )
        case "Plasma":
            return _Switch(lambda: bool(bus.read_property(SERVICE, PATH, SERVICE, "Inhibited")), _toggle_plasma)
        case "dunst":
            return _Switch(lambda: bool(bus.read_property(SERVICE, PATH, *_DUNST_PAUSED)), _turn_dunst)
        case "mako":
            return _Switch(lambda: _MAKO_MODE in _mako_modes(), _turn_mako)
    raise NotAvailable("do_not_disturb")


def _toggle_plasma(_: bool) -> None:
    # Plasma's method for this holds only while its caller stays on the bus.
    shortcut = ("org.kde.kglobalaccel.Component.invokeShortcut", "s", "toggle do not disturb")
    bus.call("org.kde.kglobalaccel", "/component/plasmashell", *shortcut)


def _turn_dunst(on: bool) -> None:
    bus.call(SERVICE, PATH, "org.freedesktop.DBus.Properties.Set", "ssv", *_DUNST_PAUSED, ("b", on))


def _mako_modes() -> list[str]:
    return list(bus.call(SERVICE, "/fr/emersion/Mako", "fr.emersion.Mako.ListModes")[0])


def _turn_mako(on: bool) -> None:
    """mako takes any mode, but hides nothing unless its settings define that one."""
    settings = platformdirs.user_config_path("mako") / "config"
    if on and not (settings.is_file() and re.search(rf"(?m)^\[.*mode={_MAKO_MODE}", settings.read_text("latin-1"))):
        raise AssistantError(Message("desktop.no_mako_mode", path=settings))
    modes = [mode for mode in _mako_modes() if mode != _MAKO_MODE] + [_MAKO_MODE] * on
    bus.call(SERVICE, "/fr/emersion/Mako", "fr.emersion.Mako.SetModes", "as", modes)
