"""Focus and simulated keys on X11."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import Any

import psutil
from Xlib import XK, X, error
from Xlib.display import Display
from Xlib.ext import res
from Xlib.protocol.event import ClientMessage

from assistant.errors import AssistantError
from assistant.locales import Message

_UNICODE_KEYSYMS = 0x01000000
_CONTROL_KEYSYMS = {"\b": XK.XK_BackSpace, "\n": XK.XK_Return}
# In a layout without Latin letters, programs take shortcuts by their place on a US keyboard.
_US_CODES = {"c": 54, "v": 55}
_LAYOUT_MASK = 0x6000
_HELD_MASK = X.ShiftMask | X.ControlMask | X.Mod1Mask | X.Mod4Mask | X.Mod5Mask
_HELD_KEY_SECONDS = 3
_BUSY_WINDOW_SECONDS = 10
_REMOTE_WINDOW_SECONDS = 0.3
_POLL_SECONDS = 0.004
_RESTFUL_POLLS = 2

# A key code, and whether Shift goes with it.
Key = tuple[int, bool]


@contextlib.contextmanager
def connected() -> Iterator[Any]:
    try:
        with contextlib.closing(Display()) as display:
            yield display
    except (error.DisplayError, error.ConnectionClosedError, error.XError) as problem:
        raise AssistantError(Message("desktop.no_display", problem=problem)) from None


def focus() -> tuple[int, str, int] | None:
    """The focused window's id, class and process."""
    with connected() as display:
        window = _focused(display)
        if window is None:
            return None
        return window.id, " ".join(window.get_wm_class() or ()), process_of(display, window)


def check() -> None:
    with connected() as display:
        _keyboard(display)


def press(text: str) -> None:
    """Types the text. A character that the layout lacks is put on an unused key until the window has read it."""
    with connected() as display:
        if (window := _focused(display)) is None:
            raise AssistantError(Message("desktop.no_focus"))
        layout, spare_codes = _keyboard(display)
        caps_lock = [(display.keysym_to_keycode(XK.XK_Caps_Lock), False)] if _released(display) & X.LockMask else []
        _strike(display, caps_lock)
        try:
            while text:
                # The held key that was waited for may have been the Alt of Alt+Tab.
                if _focused(display) != window:
                    raise AssistantError(Message("desktop.focus_moved"))
                text = _press_batch(display, text, layout, spare_codes)
        finally:
            _strike(display, caps_lock)


@contextlib.contextmanager
def chord(keys: Sequence[str], times: int) -> Iterator[None]:
    with connected() as display:
        if (window := _focused(display)) is None:
            raise AssistantError(Message("desktop.no_focus"))
        _released(display)
        if _focused(display) != window:
            raise AssistantError(Message("desktop.focus_moved"))
        *held, last = (display.keysym_to_keycode(XK.string_to_keysym(key)) or _US_CODES[key] for key in keys)
        for code in held:
            display.xtest_fake_input(X.KeyPress, code)
        _strike(display, [(last, False)] * times)
        for code in held:
            display.xtest_fake_input(X.KeyRelease, code)
        display.sync()
    yield


def _press_batch(display: Any, text: str, layout: dict[int, Key], spare_codes: list[int]) -> str:
    """Types until the unused keys run out, and returns the rest."""
    borrowed: dict[int, Key] = {}
    keys = []
    for character in text:
        keysym = _keysym(character)
        if keysym not in layout and keysym not in borrowed:
            if len(borrowed) == len(spare_codes):
                break
            borrowed[keysym] = (spare_codes[len(borrowed)], False)
        code, shifted = layout.get(keysym) or borrowed[keysym]
        keys.append((code, shifted or character == "\n"))
    _remap(display, {code: keysym for keysym, (code, _) in borrowed.items()})
    try:
        _strike(display, keys)
        if borrowed:
            _wait_until_read(display)
    finally:
        _remap(display, {code: X.NoSymbol for code, _ in borrowed.values()})
    return text[len(keys) :]


def _remap(display: Any, keysyms: dict[int, int]) -> None:
    """Xlib forgets a change that arrives while it fetches an earlier one, so windows get them all at once."""
    if keysyms:
        display.grab_server()
        for code, keysym in keysyms.items():
            display.change_keyboard_mapping(code, [(keysym, keysym)])
        display.ungrab_server()
        display.sync()
        _wait_until_read(display)


def _keyboard(display: Any) -> tuple[dict[int, Key], list[int]]:
    """The key of each symbol in the layout, and the codes that no key uses."""
    if not display.has_extension("XTEST"):
        raise AssistantError(Message("desktop.no_xtest"))
    first, last = display.display.info.min_keycode, display.display.info.max_keycode
    rows = dict(enumerate(display.get_keyboard_mapping(first, last - first + 1), first))
    layout = {row[level]: (code, bool(level)) for level in (1, 0) for code, row in reversed(rows.items())}
    if display.screen().root.query_pointer().mask & _LAYOUT_MASK:
        # The table describes the first layout, and another one is active.
        layout = {keysym: layout[keysym] for keysym in _CONTROL_KEYSYMS.values() if keysym in layout}
    spare_codes = [code for code, row in rows.items() if not any(row) and code != first]
    if not spare_codes:
        raise AssistantError(Message("desktop.no_spare_key"))
    return layout, spare_codes


def _released(display: Any) -> int:
    """The keyboard's state once no modifier is held: with Ctrl down, a "j" would be Enter to a terminal."""
    deadline = time.monotonic() + _HELD_KEY_SECONDS
    while (state := int(display.screen().root.query_pointer().mask)) & _HELD_MASK:
        if time.monotonic() > deadline:
            raise AssistantError(Message("desktop.key_held"))
        time.sleep(_POLL_SECONDS)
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
    """Returns once the focused window has dealt with all that it was sent."""
    if (window := _focused(display)) is None:
        return
    takes_pings = display.get_atom("_NET_WM_PING") in window.get_wm_protocols()
    deadline = time.monotonic() + _BUSY_WINDOW_SECONDS
    for _ in _awaiting_ping(display, window) if takes_pings else _awaiting_rest(display, window):
        if time.monotonic() > deadline:
            raise AssistantError(Message("desktop.window_stalled"))
        time.sleep(_POLL_SECONDS)


def _awaiting_ping(display: Any, window: Any) -> Iterator[None]:
    """A window answers a ping only after the events that came before it."""
    display.screen().root.change_attributes(event_mask=X.SubstructureNotifyMask)
    ping = [display.get_atom("_NET_WM_PING"), time.monotonic_ns() % 2**31, window.id]
    protocols = display.get_atom("WM_PROTOCOLS")
    window.send_event(ClientMessage(window=window, client_type=protocols, data=(32, [*ping, 0, 0])))
    display.flush()
    while True:
        while display.pending_events():
            event = display.next_event()
            if event.type == X.ClientMessage and list(event.data[1][:3]) == ping:
                return
        yield


def _awaiting_rest(display: Any, window: Any) -> Iterator[None]:
    """A program that stays asleep while the server is idle has no events left. A remote one gets a moment."""
    try:
        process = psutil.Process(process_of(display, window))
        restful_polls = 0
        while restful_polls < _RESTFUL_POLLS:
            wakings = process.num_ctx_switches()
            yield
            display.sync()
            is_asleep = process.status() == psutil.STATUS_SLEEPING and process.num_ctx_switches() == wakings
            restful_polls = restful_polls + 1 if is_asleep else 0
    except psutil.Error:
        time.sleep(_REMOTE_WINDOW_SECONDS)


def process_of(display: Any, window: Any) -> int:
    """The window's process id. The server knows it even where the window does not say. Zero on another machine."""
    if not display.has_extension("X-Resource"):
        return 0
    found = display.res_query_client_ids([{"client": window.id, "mask": res.LocalClientPIDMask}]).ids
    return int(found[0].value[0]) if found else 0


def _focused(display: Any) -> Any:
    """The application's own top-level window, not the widget inside it nor the frame around it."""
    root, window = display.screen().root, display.get_input_focus().focus
    if window in (X.PointerRoot, root):
        # Without a window manager, keys go to the window under the pointer.
        window = root.query_pointer().child
    if isinstance(window, int):
        return None
    while not window.get_wm_class() and (parent := window.query_tree().parent) != root:
        window = parent
    return window


def _keysym(character: str) -> int:
    return _CONTROL_KEYSYMS.get(character) or ord(character) + (_UNICODE_KEYSYMS if ord(character) > 0xFF else 0)
