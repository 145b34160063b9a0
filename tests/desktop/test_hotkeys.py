import contextlib
import queue
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from jeepney import DBusAddress, HeaderFields, MessageType, new_method_return, new_signal
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from assistant.desktop import hotkeys
from assistant.errors import AssistantError
from support.rigs import wait_for

KEYS = {"dictation": hotkeys.Hotkey("Super+Alt+D", "Dictate"), "command": hotkeys.Hotkey("f9", "Command")}


@contextlib.contextmanager
def watching(keys=KEYS):
    reports, stop = queue.Queue(), threading.Event()
    with ThreadPoolExecutor() as pool:
        watch = pool.submit(hotkeys.watch, keys, lambda *report: reports.put(report), stop)
        try:
            yield reports
        finally:
            stop.set()
        watch.result()


def xdotool(*arguments):
    subprocess.run(["xdotool", *arguments], check=True)


def await_grab(reports):
    wait_for(lambda: xdotool("key", "F9") or not reports.empty(), "the grab")
    xdotool("key", "super+alt+d")
    while reports.get(timeout=60) != ("dictation", False):
        pass


def test_x11_reports_one_press_and_one_release_however_long_the_key_repeats(editor):
    window = editor()
    with watching() as reports:
        await_grab(reports)
        xdotool("key", "Num_Lock", "keydown", "super+alt+d", "sleep", "1.2", "keyup", "super", "keyup", "alt")
        assert reports.get(timeout=60) == ("dictation", True)
        assert reports.empty()
        xdotool("keyup", "d")
        assert reports.get(timeout=60) == ("dictation", False)
        xdotool("key", "x")
    assert reports.empty()
    assert window.text == "x"


def test_a_key_that_another_program_has_is_named(display):
    with watching() as reports:
        await_grab(reports)
        with pytest.raises(AssistantError, match="Another program has the key Super"), watching():
            pass


@pytest.mark.parametrize("keys", ["hyper+d", "ctrl+", "ctrl+nokey"])
def test_a_key_that_does_not_exist(keys):
    with pytest.raises(AssistantError, match="is not a key"):
        hotkeys.Hotkey(keys, "").parsed()


def test_the_portal_as_gnome_48_answers(session, monkeypatch):
    """A script, since Debian 12 has no such portal. It sends what GNOME 48 does, with its two faults."""
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "GNOME")
    with open_dbus_connection() as portal:
        portal.send_and_get_reply(message_bus.RequestName("org.freedesktop.portal.Desktop"))

        def signal(interface, member, signature, *body):
            message = new_signal(
                DBusAddress("/p", interface=f"org.freedesktop.portal.{interface}"), member, signature, body
            )
            message.header.fields[HeaderFields.destination] = call.header.fields[HeaderFields.sender]
            portal.send(message)

        with watching() as reports:
            for _ in ("Register", "CreateSession", "BindShortcuts"):
                while (call := portal.receive(timeout=60)).header.message_type is not MessageType.method_call:
                    pass
                portal.send(new_method_return(call))
                if call.header.fields[HeaderFields.member] == "CreateSession":
                    signal("Request", "Response", "ua{sv}", 0, {"session_handle": ("s", "/s")})
            assert [wish["preferred_trigger"][1] for _, wish in call.body[1]] == ["LOGO+ALT+d", "F9"]
            signal("Request", "Response", "ua{sv}", 2, {"shortcuts": ("a(sa{sv})", call.body[1])})
            # The second key's release is never sent.
            for member, name in ["Activated", "command"], ["Deactivated", "command"], ["Activated", "dictation"]:
                signal("GlobalShortcuts", member, "osta{sv}", "/s", name, 0, {})
            expected = [(name, is_down) for name in ("command", "dictation") for is_down in (True, False)]
            assert [reports.get(timeout=60) for _ in expected] == expected
