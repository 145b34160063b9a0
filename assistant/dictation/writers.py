"""Where dictation goes: the focused window, or a file. Both block, and take text a piece at a time."""

import os
from pathlib import Path

from assistant.config import InsertMethod
from assistant.desktop import clipboard, focus, typing
from assistant.desktop.programs import desktop_kind
from assistant.desktop.window_managers.base import Window
from assistant.dictation.cleaning import spaced
from assistant.errors import AssistantError
from assistant.locales import Message


class FocusElsewhere(AssistantError):
    """The focus is not where the text should go."""


class WindowWriter:
    """Types into one window, and remembers each piece so that it can be taken back."""

    def __init__(self, method: InsertMethod) -> None:
        self._method = method
        self._window: Window | None = None
        self._pieces: list[str] = []
        # Typing failed, so the pieces pile up on the clipboard, where a later one must not replace an earlier.
        self._are_copied = False

    def prepare(self) -> str:
        """Starts afresh in the window that has the focus. Returns a warning, if there is one."""
        window = focus.focused_window()
        # A terminal is probably where dictation was started from, not where it is meant to go.
        self._window, self._pieces = None if focus.may_be_terminal(window) else window, []
        try:
            typing.prepare()
        except AssistantError as error:
            if not desktop_kind():
                raise AssistantError(Message("dictation.write_a_file", failure=error.args[0])) from None
            return Message("dictation.clipboard_for_now", failure=error.args[0])
        return ""

    def aim(self, in_sight: bool, *, follow: bool = False) -> bool:
        """Checks the focus before a write. With `follow`, another window is accepted. False if it is another."""
        window = focus.focused_window()
        if focus.is_own(window) or (in_sight and focus.may_be_terminal(window)):
            raise FocusElsewhere(Message("dictation.own_window"))
        is_same = self._window in (None, window)
        if not is_same and not follow:
            raise FocusElsewhere(Message("dictation.focus_moved"))
        self._window, self._pieces = window, self._pieces if is_same else []
        return is_same

    def write(self, text: str, *, replace: bool = False) -> None:
        """Adds a piece, or with `replace` turns the last one into this."""
        old = self._pieces.pop() if replace and self._pieces else ""
        text = spaced("".join(self._pieces[-1:]), text)
        try:
            self._pieces = [*([] if self._are_copied else self._pieces), self._retype(old, text)]
            self._are_copied = False
        except AssistantError as error:
            self._pieces = [*self._pieces, text] if self._are_copied else [text.lstrip(" ")]
            self._are_copied = True
            raise clipboard.rescued("".join(self._pieces), error) from None

    def scratch(self) -> None:
        if self._pieces:
            piece = self._pieces.pop()
            if self._are_copied:
                clipboard.copy("".join(self._pieces))
            else:
                typing.erase(len(piece))

    def _retype(self, old: str, text: str) -> str:
        """Changes only the ending that differs, and returns the piece as it now stands in the window."""
        text = typing.harmless(text, self._window)
        old = "" if self._are_copied else old
        shared = len(os.path.commonprefix([old, text]))  # noqa: RUF071 (these are no paths)
        if old[shared:]:
            typing.erase(len(old) - shared)
        if text[shared:]:
            typing.type_into(self._window, text[shared:], self._method)
        return text


class FileWriter:
    """Appends a line for each piece, and has it on disk before the next."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._written: list[bytes] = []

    def prepare(self) -> str:
        self._append(b"")
        if self._path.is_file() and self._path.read_bytes()[-1:] not in b"\n":
            self._append(b"\n")
        return ""

    def aim(self, in_sight: bool, *, follow: bool = False) -> bool:
        """A file needs no focus. False if its last line cannot be replaced, as in a pipe or after someone's edit."""
        if not self._written or not self._path.is_file():
            return False
        with self._path.open("rb") as file:
            file.seek(max(0, self._path.stat().st_size - len(self._written[-1])))
            return file.read() == self._written[-1]

    def write(self, text: str, *, replace: bool = False) -> None:
        if replace:
            self.scratch()
        line = (text.removesuffix("\n") + "\n").encode(errors="replace")
        try:
            self._append(line)
        except AssistantError as error:
            raise AssistantError(Message("dictation.not_written", failure=error.args[0], text=text)) from None
        self._written.append(line)

    def scratch(self) -> None:
        if self.aim(False):
            os.truncate(self._path, self._path.stat().st_size - len(self._written.pop()))

    def _append(self, content: bytes) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(content)
        except OSError as error:
            raise AssistantError(Message("dictation.cannot_write", path=self._path, reason=error.strerror)) from None
