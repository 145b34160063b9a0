"""The clipboard and the primary selection of Linux desktops, in all their formats.

xclip and wl-copy hold one format and do not tell when a window has read it. Putting a clipboard back needs both.
"""

import contextlib
from collections.abc import Iterator
from typing import Literal, Protocol

from assistant.desktop.programs import desktop_kind

SelectionName = Literal["CLIPBOARD", "PRIMARY"]
# The content in each format, by media type or X11 target.
Formats = dict[str, bytes]

# A program that takes longer to hand over its content has hung.
READ_SECONDS = 2.0

# Formats that are requests rather than content, or that only repeat the text in an old encoding.
_NO_CONTENT = {"TARGETS", "TIMESTAMP", "MULTIPLE", "SAVE_TARGETS", "DELETE", "INSERT_SELECTION", "INSERT_PROPERTY",
               "TEXT", "COMPOUND_TEXT"}  # fmt: skip


class Selections(Protocol):
    """A connection to the display. What it offers is gone when it closes."""

    # What it offers now. Another program's copy takes a name out.
    offered: dict[SelectionName, Formats]

    def read(self, name: SelectionName) -> Formats:
        """Empty if nothing is selected. Raises `TimeoutError` if the owner does not answer."""

    def offer(self, name: SelectionName, formats: Formats) -> None:
        """Returns once windows see it. No formats clear the selection."""

    def serve(self, seconds: float | None) -> bool:
        """Waits that long for requests, and returns after the first ones. True if content was handed over."""


class NoSelections(Exception):
    """This desktop keeps its clipboard from programs that have no window."""


@contextlib.contextmanager
def connected() -> Iterator[Selections]:
    from assistant.desktop.selections import wayland, x11

    with contextlib.ExitStack() as stack:
        selections: Selections | None = None
        if desktop_kind() == "wayland":
            with contextlib.suppress(NoSelections):
                selections = stack.enter_context(wayland.connected())
        # GNOME lacks the Wayland protocol, and mirrors the selections of Xwayland.
        yield selections or stack.enter_context(x11.connected(is_mirrored=desktop_kind() == "wayland"))


def worth_keeping(formats: list[str]) -> list[str]:
    """A program offers a picture in every format that it can convert it to. One is enough, and much quicker."""
    converted = {each for each in formats if each.startswith("image/") and "image/png" in formats}
    unwanted = _NO_CONTENT | converted - {"image/png", "image/svg+xml"}
    return [each for each in dict.fromkeys(formats) if each not in unwanted]
