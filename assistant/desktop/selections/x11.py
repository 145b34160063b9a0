"""Selections on X11, where their owner answers each request itself."""

import contextlib
import select
import time
from collections.abc import Callable, Iterator
from typing import Any

from Xlib import X, Xatom
from Xlib.error import CatchError
from Xlib.protocol.event import SelectionNotify

from assistant.desktop import x11
from assistant.desktop.selections import READ_SECONDS, Formats, SelectionName, worth_keeping

# One request to the server holds 256 KiB.
_PIECE_BYTES = 200_000


@contextlib.contextmanager
def connected(*, is_mirrored: bool) -> Iterator["X11Selections"]:
    with x11.connected() as display:
        yield X11Selections(display, is_mirrored)


class X11Selections:
    """`is_mirrored` means that a Wayland compositor passes them on to its own windows."""

    def __init__(self, display: Any, is_mirrored: bool) -> None:
        self.offered: dict[SelectionName, Formats] = {}
        self._display = display
        self._is_mirrored = is_mirrored
        self._window = display.screen().root.create_window(0, 0, 1, 1, 0, 0, event_mask=X.PropertyChangeMask)
        self._inbox = display.get_atom("ASSISTANT_SELECTION")
        self._handed_over = False

    def read(self, name: SelectionName) -> Formats:
        targets = [self._display.get_atom_name(atom) for atom in self._fetch(name, "TARGETS") or () if atom]
        found = {each: self._fetch(name, each) for each in worth_keeping(targets)}
        return {target: content for target, content in found.items() if isinstance(content, bytes)}

    def offer(self, name: SelectionName, formats: Formats) -> None:
        atom = self._display.get_atom(name)
        if not formats:
            from Xlib.protocol.request import SetSelectionOwner

            SetSelectionOwner(display=self._display.display, window=X.NONE, selection=atom, time=X.CurrentTime)
            self.offered.pop(name, None)
        else:
            self.offered[name] = formats
            self._window.set_selection_owner(atom, X.CurrentTime)
            if self._is_mirrored:
                self._await(lambda event: event.type == X.SelectionRequest and event.selection == atom)
            # GNOME saves a copy of any text once it has passed the clipboard on. A key sent sooner meets the old one.
            if self._is_mirrored and name == "CLIPBOARD" and "UTF8_STRING" in formats:
                self.serve(READ_SECONDS)
        self._display.sync()

    def serve(self, seconds: float | None) -> bool:
        self._handed_over = False
        with contextlib.suppress(TimeoutError):
            self._await(lambda event: self._handed_over or event.type == X.SelectionClear, seconds)
        return self._handed_over

    def _fetch(self, name: SelectionName, target: str) -> Any:
        atom = self._display.get_atom
        self._window.convert_selection(atom(name), atom(target), self._inbox, X.CurrentTime)
        if not self._await(lambda event: event.type == X.SelectionNotify).property or not (found := self._take()):
            return None
        if found.property_type != atom("INCR"):
            return found.value
        # Large content comes in pieces, each once the last has been taken.
        pieces: list[bytes] = []
        while True:
            self._await(lambda event: event.type == X.PropertyNotify and event.state == X.PropertyNewValue)
            if (found := self._take()) and not found.value:
                return b"".join(pieces)
            pieces += [bytes(found.value)] if found else []

    def _take(self) -> Any:
        return self._window.get_property(self._inbox, X.AnyPropertyType, 0, 2**29 - 1, delete=True)

    def _await(self, is_wanted: Callable[[Any], bool], seconds: float | None = READ_SECONDS) -> Any:
        """Answers requests until such an event comes."""
        deadline = time.monotonic() + (seconds or 0)
        while True:
            self._display.flush()
            while self._display.pending_events():
                self._handle(event := self._display.next_event())
                if is_wanted(event):
                    return event
            wait_seconds = None if seconds is None else max(0, deadline - time.monotonic())
            if not select.select([self._display], [], [], wait_seconds)[0]:
                raise TimeoutError

    def _handle(self, event: Any) -> None:
        if event.type == X.SelectionClear:
            self.offered.pop(self._display.get_atom_name(event.atom), None)
        elif event.type == X.SelectionRequest:
            formats = self.offered.get(self._display.get_atom_name(event.selection), {})
            target, place = self._display.get_atom_name(event.target), event.property or event.target
            # The window that asked may have closed since.
            write = {"property": place, "onerror": CatchError()}
            if target == "TARGETS":
                atoms = [self._display.get_atom(each) for each in ("TARGETS", *formats)]
                event.requestor.change_property(property_type=Xatom.ATOM, format=32, data=atoms, **write)
            elif target in formats:
                self._handed_over = True
                for start in range(0, len(formats[target]) or 1, _PIECE_BYTES):
                    piece, mode = formats[target][start : start + _PIECE_BYTES], X.PropModeAppend if start else 0
                    event.requestor.change_property(
                        property_type=event.target, format=8, data=piece, mode=mode, **write
                    )
            else:
                place = X.NONE
            asked = {field: getattr(event, field) for field in ("time", "requestor", "selection", "target")}
            event.requestor.send_event(SelectionNotify(property=place, **asked), onerror=CatchError())
            self._display.flush()
