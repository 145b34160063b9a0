"""Moves text into and out of a window through the clipboard, and leaves the clipboard as it was."""

import contextlib
import marshal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from assistant.desktop import selections
from assistant.desktop.clipboard import SECRET_FORMAT, TEXT_FORMATS
from assistant.desktop.selections import Formats, SelectionName, Selections
from assistant.errors import AssistantError
from assistant.locales import Message

# A clipboard manager reads new content at once, and that must not pass for the window's paste.
_MANAGER_SECONDS = 0.03
_WINDOW_SECONDS = 3.0
# A browser asks for the content several times.
_LAST_REQUEST_SECONDS = 0.3
_COPY_SECONDS = 1.0
_KEEPER_SECONDS = 10.0


# Sends a shortcut to the window.
Press = Callable[[], contextlib.AbstractContextManager[object]]


class ClipboardUnavailable(AssistantError):
    """The clipboard cannot be borrowed. No key was pressed."""


def paste(text: str, press: Press, names: Sequence[SelectionName]) -> None:
    """Offers the text in those selections while `press` makes the window paste."""
    with _borrowed(names) as board:
        for name in names:
            board.offer(name, _as_formats(text))
        while board.serve(_MANAGER_SECONDS):
            pass
        if len(board.offered) < len(names):
            raise ClipboardUnavailable(Message("desktop.clipboard_unavailable"))
        with press():
            deadline = time.monotonic() + _WINDOW_SECONDS
            while not board.serve(_LAST_REQUEST_SECONDS):
                if time.monotonic() > deadline:
                    raise AssistantError(Message("desktop.not_pasted"))
        while board.serve(_LAST_REQUEST_SECONDS):
            pass


def copied(press: Press) -> str:
    """The text that `press` makes the window copy. Empty if it copies none."""
    with _borrowed(["CLIPBOARD"]) as board:
        board.offer("CLIPBOARD", _as_formats(""))
        with press():
            deadline = time.monotonic() + _COPY_SECONDS
            while board.offered and time.monotonic() < deadline:
                board.serve(_MANAGER_SECONDS)
        formats = {} if board.offered else board.read("CLIPBOARD")
        # It is ours again, and so is put back.
        board.offer("CLIPBOARD", _as_formats(""))
    if SECRET_FORMAT in formats:
        raise AssistantError(Message("desktop.clipboard_secret"))
    content = next((formats[each] for each in TEXT_FORMATS if each in formats), b"")
    return content.decode(errors="replace").replace("\r\n", "\n")


@contextlib.contextmanager
def _borrowed(names: Sequence[SelectionName]) -> Iterator[Selections]:
    with contextlib.ExitStack() as stack:
        try:
            board = stack.enter_context(selections.connected())
            saved = {name: board.read(name) for name in names}
        except (OSError, AssistantError):
            raise ClipboardUnavailable(Message("desktop.clipboard_unavailable")) from None
        try:
            try:
                yield board
            finally:
                # What the user has copied meanwhile stays.
                _put_back(board, {name: saved[name] for name in board.offered})
        except OSError:
            raise AssistantError(Message("desktop.clipboard_unavailable")) from None


def _put_back(board: Selections, saved: dict[SelectionName, Formats]) -> None:
    """A process of its own takes the content over, since it must outlast this one."""
    for name, formats in saved.items():
        board.offer(name, formats)
    if board.offered:
        command = [sys.executable, "-P", "-m", selections.__name__]
        quiet = subprocess.DEVNULL
        keeper = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
        threading.Thread(target=keeper.communicate, args=(marshal.dumps(board.offered),), daemon=True).start()
        deadline = time.monotonic() + _KEEPER_SECONDS
        while board.offered and time.monotonic() < deadline:
            board.serve(_MANAGER_SECONDS)


def _as_formats(text: str) -> Formats:
    """With the mark of a password, which keeps it out of the history of most clipboard managers."""
    unicode_formats = [each for each in TEXT_FORMATS if each != "STRING"]
    return dict.fromkeys(unicode_formats, text.encode()) | {SECRET_FORMAT: b"secret"}
