"""Focus and simulated keys on X11."""

import contextlib
import select
import time
from collections.abc import Iterator
from typing import Any

from Xlib import XK, X, error
from Xlib.display import Display
from Xlib.protocol.event import ClientMessage

from assistant.errors import AssistantError

_UNICODE_KEYSYMS = 0x01000000
_CONTROL_KEYSYMS = {"\b": XK.XK_BackSpace, "\n": XK.XK_Return}
_LAYOUT_MASK = 0x6000
_HELD_MASK = X.ShiftMask | X.ControlMask | X.Mod1Mask | X.Mod4Mask | X.Mod5Mask
_PATIENCE_SECONDS = 3
_SETTLE_SECONDS = 0.3

# A key code, and whether Shift goes with it.
Key = tuple[int, bool]


@contextlib.contextmanager
def connected() -> Iterator[Any]:
    try:
        with contextlib.closing(Display()) as display:
            yield display
    except (error.DisplayError, error.ConnectionClosedError, error.XError) as problem:
        raise AssistantError(f"Cannot use the X display: {problem}. Check DISPLAY.") from None


def focus() -> tuple[int, str, int] | None:
    """The focused window's id, class and process."""
    with connected() as display:
        window = _focused(display)
        if window is None:
            return None
        process = window.get_full_property(display.get_atom("_NET_WM_PID"), X.AnyPropertyType)
        return window.id, " ".join(window.get_wm_class() or ()), process.value[0] if process else 0


def check() -> None:
    with connected() as display:
        _keyboard(display)


def press(text: str) -> None:
    """A character that the layout lacks is put on an unused key, which keeps it until the window has read it."""
    with connected() as display:
        layout, spare_codes = _keyboard(display)
        caps_lock = [(display.keysym_to_keycode(XK.XK_Caps_Lock), False)] if _released(display) & X.LockMask else []
        _strike(display, caps_lock)
        try:
            while text:
                text = _press_batch(display, text, layout, spare_codes)
        finally:
            _strike(display, caps_lock)


def _press_batch(display: Any, text: str, layout: dict[int, Key], spare_codes: list[int]) -> str:
    """Types until the unused keys run out, and returns the rest."""
    borrowed: dict[int, Key] = {}
    keys = []
    try:
        for character in text:
            keysym = _keysym(character)
            if keysym not in layout and keysym not in borrowed:
                if len(borrowed) == len(spare_codes):
                    break
                borrowed[keysym] = (spare_codes[len(borrowed)], False)
                display.change_keyboard_mapping(borrowed[keysym][0], [(keysym, keysym)])
            code, shifted = layout.get(keysym) or borrowed[keysym]
            keys.append((code, shifted or character == "\n"))
        _strike(display, keys)
        if borrowed:
            _wait_until_read(display)
    finally:
        for code, _ in borrowed.values():
            display.change_keyboard_mapping(code, [(X.NoSymbol, X.NoSymbol)])
        display.sync()
    return text[len(keys) :]


def _keyboard(display: Any) -> tuple[dict[int, Key], list[int]]:
    """The key of each symbol in the layout, and the codes that no key uses."""
    if not display.has_extension("XTEST"):
        raise AssistantError("This X server takes no simulated keys. Enable its XTEST extension.")
    first, last = display.display.info.min_keycode, display.display.info.max_keycode
    rows = dict(enumerate(display.get_keyboard_mapping(first, last - first + 1), first))
    layout = {row[level]: (code, bool(level)) for level in (1, 0) for code, row in reversed(rows.items())}
    if display.screen().root.query_pointer().mask & _LAYOUT_MASK:
        # The table describes the first layout, and another one is active.
        layout = {keysym: layout[keysym] for keysym in _CONTROL_KEYSYMS.values() if keysym in layout}
    spare_codes = [code for code, row in rows.items() if not any(row) and code != first]
    if not spare_codes:
        raise AssistantError("The keyboard layout leaves no key free for other characters. Reset it with setxkbmap.")
    return layout, spare_codes


def _released(display: Any) -> int:
    """The keyboard's state once no modifier is held: with Ctrl down, a "j" would be Enter to a terminal."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (state := int(display.screen().root.query_pointer().mask)) & _HELD_MASK:
        if time.monotonic() > deadline:
            raise AssistantError("Shift, Ctrl, Alt or Super is held down. Let go of it.")
        time.sleep(0.02)
    return state


def _strike(display: Any, keys: list[Key]) -> None:
    shift = display.keysym_to_keycode(XK.XK_Shift_L)
    for code, shifted in keys:
        chord = [shift, code] if shifted else [code]
        for each in chord:
            display.xtest_fake_input(X.KeyPress, each)
        for each in reversed(chord):
            display.xtest_fake_input(X.KeyRelease, each)
    display.sync()


def _wait_until_read(display: Any) -> None:
    """A window answers a ping only after the keys that came before it. One that takes no pings gets a moment."""
    window, ping = _focused(display), display.get_atom("_NET_WM_PING")
    if window is None or ping not in window.get_wm_protocols():
        time.sleep(_SETTLE_SECONDS)
        return
    display.screen().root.change_attributes(event_mask=X.SubstructureNotifyMask)
    data = (32, [ping, time.monotonic_ns() % 2**31, window.id, 0, 0])
    window.send_event(ClientMessage(window=window, client_type=display.get_atom("WM_PROTOCOLS"), data=data))
    display.flush()
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (left_seconds := deadline - time.monotonic()) > 0:
        while display.pending_events():
            event = display.next_event()
            if event.type == X.ClientMessage and list(event.data[1][:3]) == data[1][:3]:
                return
        select.select([display], [], [], left_seconds)
    raise AssistantError("The window has stopped responding, so some of the text may be missing.")


def _focused(display: Any) -> Any:
    """The application's own top-level window, not the widget inside it nor the frame around it."""
    root, window = display.screen().root, display.get_input_focus().focus
    if window == X.PointerRoot:
        # Without a window manager, keys go to the window under the pointer.
        window = root.query_pointer().child
    if isinstance(window, int) or window == root:
        return None
    while not window.get_wm_class() and (parent := window.query_tree().parent) != root:
        window = parent
    return window


def _keysym(character: str) -> int:
    return _CONTROL_KEYSYMS.get(character) or ord(character) + (_UNICODE_KEYSYMS if ord(character) > 0xFF else 0)
