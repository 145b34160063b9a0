"""The D-Bus session bus, on which Linux desktops offer notifications and media players."""

from typing import Any

from assistant.errors import AssistantError

_TIMEOUT_SECONDS = 5


def call(service: str, path: str, member: str, signature: str | None = None, *arguments: Any) -> tuple[Any, ...]:
    """`member` is the interface, a dot, and the method."""
    from jeepney import DBusAddress, DBusErrorResponse, new_method_call
    from jeepney.io.blocking import open_dbus_connection
    from jeepney.wrappers import unwrap_msg

    interface, _, method = member.rpartition(".")
    message = new_method_call(DBusAddress(path, service, interface), method, signature, arguments)
    try:
        with open_dbus_connection("SESSION") as connection:
            return tuple(unwrap_msg(connection.send_and_get_reply(message, timeout=_TIMEOUT_SECONDS)))
    except DBusErrorResponse as error:
        raise AssistantError(f"{service} refused {method}: {error.data[0] if error.data else error.name}") from None
    except TimeoutError:
        raise AssistantError(f"{service} does not answer. Restart it.", zh=f"{service}没有响应，请重启它。") from None
    except (KeyError, OSError, RuntimeError, ValueError):
        raise AssistantError(
            "Notifications and media control need a D-Bus session bus. Run the assistant inside a desktop session.",
            zh="通知和媒体控制需要D-Bus会话总线。请在桌面会话里运行助手。",
        ) from None
