"""A scripted service on a real D-Bus."""

import contextlib
import threading

from jeepney import HeaderFields, MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection


@contextlib.contextmanager
def bus_service(name, **replies):
    """Answers each method with its (signature, value) or with nothing. Yields the (method, arguments) that it got."""
    calls, done = [], threading.Event()

    def serve():
        while not done.is_set():
            with contextlib.suppress(TimeoutError):
                call = connection.receive(timeout=0.05)
                if call.header.message_type is MessageType.method_call:
                    calls.append((method := call.header.fields[HeaderFields.member], call.body))
                    signature, *values = replies.get(method) or (None,)
                    connection.send(new_method_return(call, signature, tuple(values)))

    with open_dbus_connection() as connection:
        connection.send_and_get_reply(message_bus.RequestName(name))
        server = threading.Thread(target=serve)
        server.start()
        try:
            yield calls
        finally:
            done.set()
            server.join()
