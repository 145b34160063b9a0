"""Keeps a library from importing large packages that it only uses if they happen to be installed."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def as_if_missing(*packages: str) -> Iterator[None]:
    """Does nothing once other threads run, since one of them may need the package."""
    hidden = [name for name in packages if name not in sys.modules and threading.active_count() == 1]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
