"""Asks this process's own terminal whether it has the focus, which GNOME on Wayland, tmux and SSH all hide."""

import asyncio
import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterator

_INPUT, _ERRORS = 0, 2
_REPORTS_ON, _REPORTS_OFF = b"\x1b[?1004h", b"\x1b[?1004l"


@contextlib.contextmanager
def watching_focus(report: Callable[[bool], None]) -> Iterator[None]:
    """Reports True at once, since a command was just typed there, and then each change. Needs a running loop."""
    if sys.platform == "win32" or not _is_in_foreground():
        yield
        return
    import termios
    import tty

    def read() -> None:
        if changes := re.findall(rb"\x1b\[([IO])", os.read(_INPUT, 4096)):
            report(changes[-1] == b"I")

    loop, modes = asyncio.get_running_loop(), termios.tcgetattr(_INPUT)
    tty.setcbreak(_INPUT)
    report(True)
    loop.add_reader(_INPUT, read)
    os.write(_ERRORS, _REPORTS_ON)
    try:
        yield
    finally:
        loop.remove_reader(_INPUT)
        with contextlib.suppress(OSError, termios.error):
            os.write(_ERRORS, _REPORTS_OFF)
            # Flushing keeps anything that was typed here from reaching the shell.
            termios.tcsetattr(_INPUT, termios.TCSAFLUSH, modes)


def _is_in_foreground() -> bool:
    try:
        return os.isatty(_ERRORS) and os.tcgetpgrp(_INPUT) == os.getpgrp()
    except OSError:
        return False
