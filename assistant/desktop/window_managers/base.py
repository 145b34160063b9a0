"""What every window manager offers."""

from dataclasses import dataclass, field
from typing import Literal, Protocol

WindowAction = Literal["switch", "close", "minimize", "maximize", "restore"]


@dataclass(frozen=True)
class Window:
    """An application's top-level window. It equals itself as it was earlier, whatever has changed about it."""

    id: int | str
    # Its class or application id; X11 has two, with a space between them.
    application: str
    # Zero if unknown.
    process_id: int
    title: str = field(default="", compare=False)
    focused: bool = field(default=False, compare=False)
    minimized: bool = field(default=False, compare=False)
    maximized: bool = field(default=False, compare=False)
    # Counted from 1; zero if it is on all or none.
    workspace: int = field(default=0, compare=False)


class WindowManager(Protocol):
    """Its methods only ask. Whether the desktop complied shows in `windows` a moment later."""

    # False where some windows are kept from other programs.
    sees_all: bool

    def windows(self) -> list[Window]:
        """The most recently used first."""

    def act(self, action: WindowAction, window: Window) -> None:
        """Closing does what the window's own button does, and never ends its program by force."""

    def show_desktop(self) -> None: ...

    def workspaces(self) -> tuple[int, int]:
        """The number of the current workspace, and the highest that can be used."""

    def go_to(self, workspace: int) -> None: ...

    def move(self, window: Window, workspace: int) -> None: ...
