"""Simulated keys on macOS. Unlike AppleScript's keystrokes, Quartz events carry any character."""

import ctypes
import time

from assistant.errors import AssistantError
from assistant.locales import Message

_FRAMEWORK = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
_SHIFT_FLAG = 0x20000
# The virtual key, and the modifiers that go with it.
_CONTROL_KEYS = {"\b": (0x33, 0), "\n": (0x24, _SHIFT_FLAG)}
_HID_EVENT_TAP = 0
_KEY_SECONDS = 0.002


def require_accessibility() -> None:
    """Without the permission, macOS drops simulated keys and reports nothing."""
    is_trusted = ctypes.CDLL(_FRAMEWORK).AXIsProcessTrusted
    is_trusted.restype = ctypes.c_bool
    if not is_trusted():
        raise AssistantError(Message("desktop.no_accessibility"))


def press(text: str) -> None:
    quartz = ctypes.CDLL(_FRAMEWORK)
    quartz.CGEventCreateKeyboardEvent.restype = ctypes.c_void_p
    for character in text:
        key, flags = _CONTROL_KEYS.get(character, (0, 0))
        units = character.encode("utf-16-le")
        for is_down in (True, False):
            event = ctypes.c_void_p(quartz.CGEventCreateKeyboardEvent(None, key, is_down))
            quartz.CGEventSetFlags(event, ctypes.c_uint64(flags))
            if character not in _CONTROL_KEYS:
                quartz.CGEventKeyboardSetUnicodeString(event, ctypes.c_ulong(len(units) // 2), units)
            quartz.CGEventPost(_HID_EVENT_TAP, event)
            quartz.CFRelease(event)
        time.sleep(_KEY_SECONDS)
