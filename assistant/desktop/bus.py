"""The D-Bus session bus, on which Linux desktops offer their services."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from assistant.errors import AssistantError
from assistant.locales import Message

_TIMEOUT_SECONDS = 5


@dataclass
class BusSession:
    """A connection for talking to one service."""

    connection: Any
    service: str

    @property
    def name(self) -> str:
        """Where the service can send its own messages."""
        return str(self.connection.unique_name)

    def call(self, path: str, member: str, signature: str | None = None, *arguments: Any) -> tuple[Any, ...]:
        """Calls a method and returns its results. `member` is the interface, a dot, and the method."""
        from jeepney import DBusAddress, DBusErrorResponse, new_method_call
        from jeepney.wrappers import unwrap_msg

        interface, _, method = member.rpartition(".")
        message = new_method_call(DBusAddress(path, self.service, interface), method, signature or None, arguments)
        try:
            return tuple(unwrap_msg(self.connection.send_and_get_reply(message, timeout=_TIMEOUT_SECONDS)))
        except DBusErrorResponse as error:
            reason = error.data[0] if error.data else error.name
            refusal = Message("desktop.service_refused", service=self.service, method=method, reason=reason)
            raise AssistantError(refusal) from None

    @contextlib.contextmanager
    def expecting(
        self, kind: str, interface: str, member: str, seconds: float = _TIMEOUT_SECONDS
    ) -> Iterator[Callable[[], Any]]:
        """Keeps such messages that are sent to this connection, and yields the function that waits for the next."""
        from jeepney import MatchRule

        with self.connection.filter(MatchRule(type=kind, interface=interface, member=member)) as queue:
            yield lambda: self.connection.recv_until_filtered(queue, timeout=seconds)


@contextlib.contextmanager
def connected(service: str) -> Iterator[BusSession]:
    from jeepney.io.blocking import open_dbus_connection

    try:
        connection = open_dbus_connection("SESSION")
    except (KeyError, OSError, RuntimeError, ValueError):
        raise AssistantError(Message("desktop.no_bus")) from None
    try:
        with connection:
            yield BusSession(connection, service)
    except (TimeoutError, ConnectionError):
        raise AssistantError(Message("desktop.service_silent", service=service)) from None


def call(service: str, path: str, member: str, signature: str | None = None, *arguments: Any) -> tuple[Any, ...]:
    with connected(service) as session:
        return session.call(path, member, signature, *arguments)


def ask_daemon(method: str, signature: str | None = None, *arguments: Any) -> tuple[Any, ...]:
    """Calls a method of the bus itself."""
    daemon = "org.freedesktop.DBus"
    return call(daemon, "/org/freedesktop/DBus", f"{daemon}.{method}", signature, *arguments)


def read_property(service: str, path: str, interface: str, name: str) -> Any:
    ((_, value),) = call(service, path, "org.freedesktop.DBus.Properties.Get", "ss", interface, name)
    return value


def is_running(service: str) -> bool:
    try:
        return bool(ask_daemon("NameHasOwner", "s", service)[0])
    except AssistantError:
        return False
