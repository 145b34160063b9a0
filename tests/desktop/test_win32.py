"""Windows is not here, so a recorder stands in for user32, and for the passing of time."""

import struct
from types import SimpleNamespace

import pytest

from assistant.desktop import win32
from assistant.errors import AssistantError


@pytest.fixture
def windows(monkeypatch):
    """`sent` has the keys that went down in each burst, and the seconds between bursts."""

    def send(count, data, size):
        strokes = [struct.unpack_from("I0PHHI", data, size * number) for number in range(count)]
        user32.sent.append([key or unit for _, key, unit, flags in strokes if not flags & 2])
        return count

    user32 = SimpleNamespace(sent=[], SendInput=send, GetForegroundWindow=lambda: 1)
    monkeypatch.setattr(win32, "_user32", lambda: user32)
    monkeypatch.setattr(win32, "time", SimpleNamespace(sleep=user32.sent.append))
    return user32


def test_characters_are_sent_whole_and_apart(windows):
    win32.press("a好😀\n")
    assert windows.sent == [[ord("a")], 0.02, [ord("好")], 0.02, [0xD83D, 0xDE00], 0.02, [0x10, 0x0D]]


def test_typing_stops_when_another_window_gets_the_focus(windows):
    windows.GetForegroundWindow = lambda: 2 if windows.sent else 1
    with pytest.raises(AssistantError, match="focus moved"):
        win32.press("rm")
    assert windows.sent == [[ord("r")], 0.02]
