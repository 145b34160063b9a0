"""X11's window managers, through the Extended Window Manager Hints that they all follow."""

import contextlib
import os
from dataclasses import dataclass
from typing import Any

from Xlib import X, Xutil, error
from Xlib.protocol.event import ClientMessage

from assistant.desktop.programs import NotAvailable
from assistant.desktop.window_managers.base import Window, WindowAction
from assistant.desktop.x11 import connected, process_of
from assistant.errors import AssistantError
from assistant.locales import Message

# A request from a pager is the user's own, so a guard against stolen focus lets it through.
_FROM_PAGER = 2
_ON_ALL_WORKSPACES = 0xFFFFFFFF
_MAXIMIZED = ("_NET_WM_STATE_MAXIMIZED_VERT", "_NET_WM_STATE_MAXIMIZED_HORZ")
_PARTS_OF_THE_DESKTOP = ("_NET_WM_WINDOW_TYPE_DESKTOP", "_NET_WM_WINDOW_TYPE_DOCK")


@dataclass
class Ewmh:
    sees_all: bool

    def windows(self) -> list[Window]:
        with connected() as display:
            root = _managed_root(display)
            active, found = _numbers(display, root, "_NET_ACTIVE_WINDOW"), []
            for window in _clients(display):
                with contextlib.suppress(error.XError):  # It has just closed.
                    kinds = _numbers(display, window, "_NET_WM_WINDOW_TYPE")
                    if not any(display.get_atom(part) in kinds for part in _PARTS_OF_THE_DESKTOP):
                        found.append(_described(display, window, focused=window.id in active[:1]))
            return found

    def act(self, action: WindowAction, window: Window) -> None:
        with connected() as display:
            target = display.create_resource_object("window", window.id)
            if action == "close":
                # Asked through the window manager, a program that is slow to answer may be killed.
                _require_close_request(display, target)
                target.send_event(_message(display, target, "WM_PROTOCOLS", display.get_atom("WM_DELETE_WINDOW")))
                display.sync()
            elif action == "minimize":
                _request(display, target, "WM_CHANGE_STATE", Xutil.IconicState)
            else:
                if action == "maximize" or (action == "restore" and not window.minimized):
                    states = map(display.get_atom, _MAXIMIZED)
                    _request(display, target, "_NET_WM_STATE", action == "maximize", *states, _FROM_PAGER)
                # Some window managers would otherwise fetch the window to the current workspace.
                if window.workspace:
                    _request(display, display.screen().root, "_NET_CURRENT_DESKTOP", window.workspace - 1)
                _request(display, target, "_NET_ACTIVE_WINDOW", _FROM_PAGER)

    def show_desktop(self) -> None:
        with connected() as display:
            root = _managed_root(display)
            if display.get_atom("_NET_SHOWING_DESKTOP") not in _numbers(display, root, "_NET_SUPPORTED"):
                raise NotAvailable("showing_desktop")
            _request(display, root, "_NET_SHOWING_DESKTOP", 1)

    def workspaces(self) -> tuple[int, int]:
        with connected() as display:
            root = _managed_root(display)
            current = _numbers(display, root, "_NET_CURRENT_DESKTOP") or [0]
            count = _numbers(display, root, "_NET_NUMBER_OF_DESKTOPS") or [1]
            return current[0] + 1, count[0]

    def go_to(self, workspace: int) -> None:
        with connected() as display:
            _request(display, display.screen().root, "_NET_CURRENT_DESKTOP", workspace - 1)

    def move(self, window: Window, workspace: int) -> None:
        with connected() as display:
            target = display.create_resource_object("window", window.id)
            _request(display, target, "_NET_WM_DESKTOP", workspace - 1, _FROM_PAGER)


def require_gentle_close(title: str) -> None:
    """For Wayland desktops, which kill an X11 program whose window takes no request to close."""
    if os.environ.get("DISPLAY"):
        with connected() as display:
            for window in _clients(display):
                # KWin adds a number or a host to some titles.
                with contextlib.suppress(error.XError):
                    if title == (own := _title(display, window)) or title.startswith(f"{own} <"):
                        _require_close_request(display, window)


def _require_close_request(display: Any, window: Any) -> None:
    if display.get_atom("WM_DELETE_WINDOW") not in window.get_wm_protocols():
        raise AssistantError(Message("desktop.cannot_be_asked"))


def _managed_root(display: Any) -> Any:
    root = display.screen().root
    if not _numbers(display, root, "_NET_SUPPORTING_WM_CHECK"):
        raise NotAvailable("windows")
    return root


def _clients(display: Any) -> list[Any]:
    """The topmost first."""
    ids = _numbers(display, display.screen().root, "_NET_CLIENT_LIST_STACKING")
    return [display.create_resource_object("window", each) for each in reversed(ids)]


def _described(display: Any, window: Any, *, focused: bool) -> Window:
    states = _numbers(display, window, "_NET_WM_STATE")
    (workspace,) = _numbers(display, window, "_NET_WM_DESKTOP")[:1] or [_ON_ALL_WORKSPACES]
    minimized = display.get_atom("_NET_WM_STATE_HIDDEN") in states
    current = _numbers(display, display.screen().root, "_NET_CURRENT_DESKTOP")[:1] or [0]
    return Window(
        window.id,
        " ".join(window.get_wm_class() or ()),
        process_of(display, window),
        _title(display, window),
        # GNOME may go on calling a window active that is out of sight.
        focused and not minimized and workspace in (*current, _ON_ALL_WORKSPACES),
        minimized=minimized,
        maximized=all(display.get_atom(each) in states for each in _MAXIMIZED),
        workspace=0 if workspace == _ON_ALL_WORKSPACES else workspace + 1,
    )


def _title(display: Any, window: Any) -> str:
    for name, encoding in (("_NET_WM_NAME", "utf-8"), ("WM_NAME", "latin-1")):
        if (found := window.get_full_property(display.get_atom(name), X.AnyPropertyType)) and found.format == 8:
            return bytes(found.value).decode(encoding, errors="replace")
    return ""


def _numbers(display: Any, window: Any, name: str) -> list[int]:
    found = window.get_full_property(display.get_atom(name), X.AnyPropertyType)
    return list(found.value) if found else []


def _message(display: Any, window: Any, name: str, *values: int) -> ClientMessage:
    return ClientMessage(window=window, client_type=display.get_atom(name), data=(32, [*values, *[0] * 5][:5]))


def _request(display: Any, window: Any, name: str, *values: int) -> None:
    to_manager = X.SubstructureRedirectMask | X.SubstructureNotifyMask
    display.screen().root.send_event(_message(display, window, name, *values), event_mask=to_manager)
    display.sync()
