"""What a way of simulating keys can do."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass


@dataclass(frozen=True)
class Keyboard:
    name: str
    # Types any text, in which "\b" is Backspace. None if it can press only the keys of the layout.
    press: Callable[[str], None] | None
    # Holds all keys but the last, and strikes that one a number of times. Keys go by their X11 names.
    # The held keys may stay down until the context ends, so wait inside it for the window to react.
    chord: Callable[[Sequence[str], int], AbstractContextManager[object]] | None = None
    # May wait for the user's permission.
    connect: Callable[[], object] = lambda: None
