"""The desktop portals, through which GNOME and KDE let a program do what the user has allowed it."""

import contextlib
import secrets
from collections.abc import Iterator
from typing import Any

import platformdirs

from assistant.desktop import bus
from assistant.errors import AssistantError
from assistant.locales import Message

APPLICATION_ID = "local.fuse.Assistant"

_SERVICE = "org.freedesktop.portal.Desktop"
_PATH = "/org/freedesktop/portal/desktop"
# The user may have to find a dialog and read it.
_ANSWER_SECONDS = 120
_DESKTOP_ENTRY = "[Desktop Entry]\nType=Application\nName=Assistant\nExec=true\nNoDisplay=true\n"

# Each value is its D-Bus signature and itself.
Options = dict[str, tuple[str, Any]]


class PortalRefused(AssistantError):
    """The user said no, or the desktop did."""


def portal_property(interface: str, name: str) -> int:
    """Zero where the desktop has no such portal."""
    try:
        return int(bus.read_property(_SERVICE, _PATH, f"org.freedesktop.portal.{interface}", name))
    except AssistantError:
        return 0


class PortalSession:
    """A session with one portal. It lasts as long as its connection."""

    def __init__(self, connection: bus.BusSession, interface: str) -> None:
        self.bus = connection
        self.interface = f"org.freedesktop.portal.{interface}"
        self.handle = self._request("CreateSession", "a{sv}", [], {"session_handle_token": _token()})["session_handle"]

    def is_open(self) -> bool:
        """The user can end a session from the desktop's panel."""
        try:
            self.bus.call(self.handle, "org.freedesktop.DBus.Properties.GetAll", "s", "org.freedesktop.portal.Session")
        except (AssistantError, OSError):
            return False
        return True

    def call(self, method: str, signature: str, *arguments: Any) -> None:
        self.bus.call(_PATH, f"{self.interface}.{method}", f"o{signature}", self.handle, *arguments)

    def request(self, method: str, signature: str, *arguments: Any, **options: tuple[str, Any]) -> dict[str, Any]:
        """Calls a method that the desktop answers later, perhaps after asking the user."""
        return self._request(method, f"o{signature}a{{sv}}", [self.handle, *arguments], options)

    def _request(self, method: str, signature: str, arguments: list[Any], options: Options) -> dict[str, Any]:
        with self.bus.expecting("signal", "org.freedesktop.portal.Request", "Response", _ANSWER_SECONDS) as response:
            self.bus.call(
                _PATH, f"{self.interface}.{method}", signature, *arguments, options | {"handle_token": _token()}
            )
            status, results = response().body
        # GNOME 48 reports a failure together with the shortcuts that it has bound.
        if status and not results.get("shortcuts", ("", []))[1]:
            raise PortalRefused(Message("desktop.portal_refused"))
        return {name: value for name, (_, value) in results.items()}


@contextlib.contextmanager
def portal_session(interface: str) -> Iterator[PortalSession]:
    with bus.connected(_SERVICE) as connection:
        _introduce(connection)
        yield PortalSession(connection, interface)


def _introduce(connection: bus.BusSession) -> None:
    """Otherwise the desktop files the permission under the terminal's name. It knows a program by its desktop entry."""
    entry = platformdirs.user_data_path("applications") / f"{APPLICATION_ID}.desktop"
    # Portals before 1.19 have no registry, and do without.
    with contextlib.suppress(AssistantError, OSError):
        if not entry.exists():
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.write_text(_DESKTOP_ENTRY, encoding="utf-8")
        connection.call(_PATH, "org.freedesktop.host.portal.Registry.Register", "sa{sv}", APPLICATION_ID, {})


def _token() -> tuple[str, str]:
    return "s", f"assistant{secrets.token_hex(8)}"
