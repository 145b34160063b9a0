"""Writes down what is said, into the focused window or a file. Nothing dictated is ever run."""

import asyncio
import os
from pathlib import Path

from assistant import events
from assistant.desktop import clipboard, focus, typing
from assistant.desktop.programs import desktop_kind
from assistant.dictation.spoken_edits import spaced, split_edits, without_last_sentence
from assistant.errors import AssistantError
from assistant.locales import language_of
from assistant.threads import in_thread


class Dictator:
    """Writes one dictation. An "on" event's text is what was just written; a "paused" event's says why nothing was."""

    def __init__(self, emit: events.Emit, output: Path | None = None) -> None:
        # Whether the assistant's own screen says that it has the focus, which the desktop may not tell.
        self.in_sight = False
        self._emit = emit
        self._writer = _FileWriter(output) if output else _WindowWriter()
        self._turn = asyncio.Lock()
        self._is_over = False

    async def start(self) -> None:
        if warning := await in_thread(self._writer.prepare):
            self._emit(events.Notice(warning))
        self._emit(events.Dictation("on"))

    async def take(self, text: str) -> bool:
        """Returns False once "stop dictation" has ended it."""
        async with self._turn:
            for stretch, edit in [] if self._is_over else split_edits(text):
                if edit == "scratch" and not stretch:
                    await self._apply(None, text)
                # Said in the same breath, "scratch that" takes back words that are not written yet.
                elif kept := without_last_sentence(stretch) if edit == "scratch" else stretch:
                    await self._apply(kept, text)
                if edit == "resume":
                    # A terminal that does not report its focus would otherwise seem to keep it for good.
                    self.in_sight = False
                    await self.start()
                elif edit == "stop":
                    self._emit(events.Dictation("off"))
                    self._is_over = True
                    break
        return not self._is_over

    async def _apply(self, stretch: str | None, said: str) -> None:
        """Writes the stretch; None takes the last one back."""
        language = language_of(said)
        try:
            await in_thread(self._writer.aim, self.in_sight)
            await (in_thread(self._writer.write, stretch) if stretch else in_thread(self._writer.scratch))
            self._emit(events.Dictation("on", stretch or ""))
        except _Paused as pause:
            reason = pause.in_language(language) + ("未输入：" if language == "zh" else " Not typed: ") + said
            self._emit(events.Dictation("paused", reason))
        except AssistantError as error:
            self._emit(events.Error(error.in_language(language)))


class _Paused(AssistantError):
    """The focus is not where the text should go."""


class _WindowWriter:
    def __init__(self) -> None:
        self._window: focus.Window | None = None
        self._typed: list[str] = []
        self._copied: list[str] = []

    def prepare(self) -> str:
        window = focus.focused_window()
        # A terminal is probably where dictation was started from, not where it is meant to go.
        self._window, self._typed = None if focus.may_be_terminal(window) else window, []
        try:
            typing.check()
        except AssistantError as error:
            if not desktop_kind():
                raise AssistantError(f"{error} 'assistant dictate --output FILE' writes to a file.") from None
            return f"{error} Until then, dictated text goes to the clipboard."
        return ""

    def aim(self, in_sight: bool) -> None:
        window = focus.focused_window()
        if focus.is_own(window) or (in_sight and focus.may_be_terminal(window)):
            raise _Paused("Click the window to dictate into; this one is the assistant.", zh="请点击要输入文字的窗口。")
        if self._window not in (None, window):
            raise _Paused(
                "The focus moved. Go back, or say 'resume dictation' to type here.",
                zh="焦点已移开。请切换回去，或者说“继续听写”在这里输入。",
            )
        self._window = window

    def write(self, text: str) -> None:
        try:
            self._typed.append(typing.type_into(self._window, spaced("".join(self._typed[-1:]), text)))
            self._copied = []
        except AssistantError as error:
            # Sentences pile up there, so that a later one does not replace an earlier.
            self._copied.append(spaced("".join(self._copied[-1:]), text))
            self._typed = []
            raise clipboard.rescued("".join(self._copied), error) from None

    def scratch(self) -> None:
        if self._copied:
            self._copied.pop()
            clipboard.copy("".join(self._copied))
        elif self._typed:
            typing.erase(len(self._typed.pop()))


class _FileWriter:
    """Appends a line for each stretch of speech, and has it on disk before the next."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._written: list[bytes] = []

    def prepare(self) -> str:
        self._append(b"")
        if self._path.is_file() and self._path.read_bytes()[-1:] not in b"\n":
            self._append(b"\n")
        return ""

    def aim(self, in_sight: bool) -> None:
        """A file needs no focus."""

    def write(self, text: str) -> None:
        line = (text.removesuffix("\n") + "\n").encode(errors="replace")
        try:
            self._append(line)
        except AssistantError as error:
            raise AssistantError(f"{error} Not written: {text}") from None
        self._written.append(line)

    def scratch(self) -> None:
        if self._written and self._path.is_file():
            line = self._written.pop()
            content = self._path.read_bytes()
            # Someone may have edited the file meanwhile.
            if content.endswith(line):
                os.truncate(self._path, len(content) - len(line))

    def _append(self, content: bytes) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(content)
        except OSError as error:
            raise AssistantError(f"Cannot write {self._path}: {error.strerror}. Choose another file.") from None
