"""The D-Bus session bus, on which Linux desktops offer notifications and media players."""

from typing import Any

from assistant.errors import AssistantError
from assistant.locales import Message

_TIMEOUT_SECONDS = 5


def call(service: str, path: str, member: str, signature: str | None = None, *arguments: Any) -> tuple[Any, ...]:
    """Calls a method and returns its results. `member` is the interface, a dot, and the method."""
    from jeepney import DBusAddress, DBusErrorResponse, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    interface, _, method = member.rpartition(".")
    message = new_method_call(DBusAddress(path, service, interface), method, signature, arguments)
    try:
        with open_dbus_connection("SESSION") as connection:
            return tuple(unwrap_msg(connection.send_and_get_reply(message, timeout=_TIMEOUT_SECONDS)))
    except DBusErrorResponse as error:
        reason = error.data[0] if error.data else error.name
        raise AssistantError(
            Message("desktop.service_refused", service=service, method=method, reason=reason)
        ) from None
    except TimeoutError:
        raise AssistantError(Message("desktop.service_silent", service=service)) from None
    except (KeyError, OSError, RuntimeError, ValueError):
        raise AssistantError(Message("desktop.no_bus")) from None


def ask_daemon(method: str, signature: str | None = None, *arguments: Any) -> tuple[Any, ...]:
    """Calls a method of the bus itself."""
    return call(
        "org.freedesktop.DBus", "/org/freedesktop/DBus", f"org.freedesktop.DBus.{method}", signature, *arguments
    )
