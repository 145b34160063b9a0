"""Writes down what is said, into the focused window or a file. Nothing dictated is ever run or stored."""

import asyncio
import math
from collections import deque
from pathlib import Path

from assistant import events
from assistant.config import Settings
from assistant.desktop.recent_text import RecentText
from assistant.dictation.cleaning import clean, spaced, warm
from assistant.dictation.spoken_edits import split_edits, without_last_sentence
from assistant.dictation.writers import FileWriter, FocusElsewhere, WindowWriter
from assistant.errors import AssistantError
from assistant.locales import language_of, say
from assistant.threads import in_thread

# After a longer pause the cursor may have moved, so what was typed is no longer changed unasked.
_SAME_SENTENCE_SECONDS = 4.0
_MOST_JOINED_STRETCHES = 12
_MOST_SCRATCHES = 100


class Dictator:
    """Writes one dictation. An "on" event's text is what was just written; a "paused" event's says why nothing was.

    With `follows_focus`, as for a held key, text goes to whichever window has the focus.
    """

    def __init__(
        self,
        settings: Settings,
        emit: events.Emit,
        output: Path | None = None,
        *,
        recent: RecentText | None = None,
        follows_focus: bool = False,
    ) -> None:
        # Whether the assistant's own screen says that it has the focus, which the desktop may not tell.
        self.in_sight = False
        # Gets the text of the latest speech, whether or not it could be written.
        self._recent = recent or RecentText()
        self._said_so_far = ""
        self._settings = settings
        self._emit = emit
        self._writer = FileWriter(output) if output else WindowWriter(settings.insert_by)
        self._follows_focus = follows_focus
        # For each piece that the writer holds, the stretches of speech that it was made of.
        self._pieces: deque[list[str]] = deque(maxlen=_MOST_SCRATCHES)
        self._is_unbroken = False
        self._language = ""
        self._turn = asyncio.Lock()
        self._is_over = False

    async def start(self) -> None:
        async with self._turn:
            await self._prepare()

    async def take(self, text: str, pause_seconds: float = math.inf, language: str = "") -> bool:
        """Writes speech that followed a pause of that length. Returns False once "stop dictation" has ended it."""
        async with self._turn:
            self._language, self._said_so_far = language, ""
            self._is_unbroken &= pause_seconds <= _SAME_SENTENCE_SECONDS
            for stretch, edit in [] if self._is_over else split_edits(text):
                if edit == "scratch" and not stretch:
                    await self._attempt(text, None)
                # Said in the same breath, "scratch that" takes back words that are not written yet.
                elif kept := without_last_sentence(stretch) if edit == "scratch" else stretch:
                    await self._attempt(text, kept)
                if edit == "again" and self._recent.dictated:
                    await self._attempt(self._recent.dictated, self._recent.dictated, again=True)
                elif edit == "resume":
                    # A terminal that does not report its focus would otherwise seem to keep it for good.
                    self.in_sight = False
                    await self._prepare()
                elif edit == "stop":
                    self._emit(events.Dictation("off"))
                    self._is_over = True
                    break
        return not self._is_over

    async def _prepare(self) -> None:
        self._pieces.clear()
        self._is_unbroken = False
        if warning := await in_thread(self._writer.prepare):
            self._emit(events.Notice(warning))
        self._emit(events.Dictation("on"))
        await in_thread(warm)

    async def _attempt(self, said: str, stretch: str | None, *, again: bool = False) -> None:
        """Writes the stretch, and tells how that went. None takes the last one back."""
        language = language_of(said)
        is_unbroken, self._is_unbroken = self._is_unbroken, False
        try:
            if stretch is None:
                written = await in_thread(self._scratch)
            elif again:
                written = await in_thread(self._repeat)
            else:
                written = await in_thread(self._write, stretch, is_unbroken)
                self._is_unbroken = bool(written) or is_unbroken
            self._emit(events.Dictation("on", written))
        except FocusElsewhere as pause:
            reason = say(language, "dictation.not_typed", reason=pause.in_language(language), text=said)
            self._emit(events.Dictation("paused", reason))
        except AssistantError as error:
            self._emit(events.Error(error.in_language(language)))

    def _write(self, stretch: str, is_unbroken: bool) -> str:
        """Where the stretch goes on with the sentence before the pause, the two are written as one."""
        text = self._cleaned([stretch])
        self._said_so_far += spaced(self._said_so_far, text)
        if self._said_so_far.strip():
            self._recent.dictated = self._said_so_far
        is_in_place = self._writer.aim(self.in_sight, follow=self._follows_focus)
        if is_unbroken and is_in_place and self._pieces and len(earlier := self._pieces[-1]) < _MOST_JOINED_STRETCHES:
            before, together = self._cleaned(earlier), self._cleaned([*earlier, stretch])
            if together != before + spaced(before, text):
                earlier.append(stretch)
                self._recent.dictated = together
                self._writer.write(together, replace=True)
                return together
        if text:
            self._pieces.append([stretch])
            self._writer.write(text)
        return text

    def _repeat(self) -> str:
        self._writer.aim(self.in_sight, follow=True)
        self._pieces.append([self._recent.dictated])
        self._writer.write(self._recent.dictated)
        return self._recent.dictated

    def _scratch(self) -> str:
        is_in_place = self._writer.aim(self.in_sight, follow=self._follows_focus)
        if is_in_place and self._pieces and len(self._pieces[-1]) > 1:
            self._pieces[-1].pop()
            self._writer.write(self._cleaned(self._pieces[-1]), replace=True)
        elif self._pieces:
            self._pieces.pop()
            self._writer.scratch()
        return ""

    def _cleaned(self, stretches: list[str]) -> str:
        return clean(stretches, self._settings, self._language)
