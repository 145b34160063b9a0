import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from assistant.desktop import bus as session_bus
from assistant.desktop import clipboard, selections, typing
from assistant.desktop.focus import focused_window
from assistant.desktop.remote_keyboard import REMOTE_KEYBOARD
from assistant.errors import AssistantError
from support.portals import press_on_gnome
from support.rigs import wait_for

TEXT = "Zoë, 你好 🙂"
# Larger than one X11 request, and than a pipe.
PICTURE = bytes(range(256)) * 6000


def on_clipboard(name="CLIPBOARD"):
    with selections.connected() as board:
        return board.read(name)


def copy_from(editor):
    """A real program's copy, which has several formats."""
    editor.ask("select")
    typing.press_keys("Control_L", "c")
    typing.press_keys("End")
    return wait_for(lambda: (found := on_clipboard()) and "GTK_TEXT_BUFFER_CONTENTS" in found and found, "the copy")


def check_pasting(editor):
    wait_for(editor.has_focus, "the focus")
    typing.type_into(focused_window(), TEXT, "paste")
    editor.comes_to_hold(TEXT)
    before = copy_from(editor)
    typing.type_into(focused_window(), " again!", "paste")
    typing.erase(1)
    editor.comes_to_hold(f"{TEXT} again")
    assert typing.selected_text(focused_window()) == ""
    editor.ask("select")
    assert typing.selected_text(focused_window()) == f"{TEXT} again"
    typing.replace_selection("One\nTwo")
    editor.comes_to_hold("One\nTwo")
    assert on_clipboard() == before


def answer_gnome(editor, *keys):
    wait_for(editor.has_focus, "the focus")
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(typing.prepare)
        wait_for(lambda: not editor.has_focus(), "the dialog")
        press_on_gnome(*keys)
        asking.result()


def test_x11(openbox, letter):
    check_pasting(letter())


def test_sway(sway, letter):
    check_pasting(letter())


def test_kde(kde_portal, letter):
    assert typing.check() == "the RemoteDesktop portal"
    typing.prepare()
    check_pasting(letter())
    assert focused_window().application == "letter"


def test_gnome(gnome_portal, letter, spawn, tmp_path):
    editor = letter()
    answer_gnome(editor, "Tab", "space", "Alt_L+s")
    check_pasting(editor)

    # The window is unknown there, so a terminal must get this text and no older selection, and no Enter.
    spawn("foot", "sh", "-c", 'stty raw; cat > "$0"', keys := tmp_path / "keys")
    wait_for(lambda: keys.exists() and not editor.has_focus(), "the terminal")
    typing.type_into(focused_window(), "écho one\ntwo.")
    wait_for(lambda: keys.read_bytes().endswith(b"."), "the keys")
    assert keys.read_text() == "écho one two."

    session = REMOTE_KEYBOARD.connect()
    session.bus.call(session.handle, "org.freedesktop.portal.Session.Close")
    assert not session.is_open()


def test_gnome_is_not_asked_again_after_a_refusal(gnome_portal, letter):
    with pytest.raises(AssistantError, match="permission"):
        answer_gnome(letter(), "Alt_L+c")
    assert session_bus.is_running("org.freedesktop.portal.Desktop")
    with pytest.raises(AssistantError, match="permission"):
        typing.type_into(None, TEXT)


def test_long_text_is_pasted_and_a_picture_is_put_back(editor):
    window = editor()
    subprocess.run(["xclip", "-selection", "clipboard", "-t", "image/png"], input=PICTURE, check=True)
    wait_for(on_clipboard, "the picture")
    typing.type_into(focused_window(), text := "A long line.\n" * 2000)
    assert wait_for(lambda: window.text, "the paste") == text
    pasted = subprocess.check_output(["xclip", "-selection", "clipboard", "-t", "image/png", "-o"])
    assert pasted == PICTURE


def test_a_terminal_gets_the_text_and_keeps_its_selection(terminal):
    window = terminal()
    subprocess.run(["xclip"], input=b"reboot\n", check=True)
    wait_for(lambda: on_clipboard("PRIMARY"), "the selection")
    typing.type_into(focused_window(), "one\ntwo.", "paste")
    assert window.keys_up_to(".") == "one two."
    assert (on_clipboard("PRIMARY"), on_clipboard()) == ({"UTF8_STRING": b"reboot\n"}, {})


def test_a_window_that_does_not_paste_is_reported(display, spawn, window_named, monkeypatch):
    monkeypatch.setattr("assistant.desktop.pasting._WINDOW_SECONDS", 1)
    spawn(sys.executable, "-c", "import tkinter; tkinter.Tk(className='Empty').mainloop()")
    window_named("Empty")
    clipboard.copy("mine")
    wait_for(on_clipboard, "the copy")
    with pytest.raises(AssistantError, match="did not paste"):
        typing.type_into(focused_window(), TEXT, "paste")
    assert clipboard.paste() == "mine"


def test_pinyin_does_not_take_the_letters(openbox, spawn, letter, monkeypatch):
    def switch_to_pinyin():
        subprocess.run(["ibus", "engine", "libpinyin"], capture_output=True)
        return "libpinyin" in subprocess.run(["ibus", "engine"], capture_output=True, text=True).stdout

    monkeypatch.setenv("GTK_IM_MODULE", "ibus")
    spawn("ibus-daemon", "--panel=disable", "--emoji-extension=disable", env=os.environ)
    wait_for(switch_to_pinyin, "the input method")
    editor = letter()
    wait_for(editor.has_focus, "the focus")
    wait_for(lambda: typing.type_into(None, "ni ", "keys") and "你" in editor.ask()["text"], "Pinyin to take keys")
    typing.type_into(focused_window(), "|ni hao ")
    assert wait_for(lambda: editor.ask()["text"].endswith("|ni hao "), "the letters as they were sent", seconds=30)
