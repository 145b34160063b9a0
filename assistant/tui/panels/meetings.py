"""The meetings that were taken down, each with its transcript. One that is on grows as it is shown."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from textual.content import Content

from assistant.errors import AssistantError
from assistant.meetings.transcripts import MeetingFile, TranscriptLine, clock, meetings_in
from assistant.text import printable
from assistant.threads import in_thread
from assistant.tui.panels.browser import MAX_ITEMS, Browser
from assistant.tui.parts import MUTED
from assistant.tui.wording import moment, one_line

_LOOK_SECONDS = 1.0
# Laying out more takes longer than a key may.
_MOST_LINES = 1000


@dataclass(frozen=True)
class ListedMeeting:
    """`lines` are those that hold the `query`."""

    file: MeetingFile
    query: str
    started: float
    lines: list[TranscriptLine]


class MeetingsPanel(Browser[ListedMeeting]):
    BUTTONS = (("Enter", "Open the file", "choose"),)
    EMPTY = "No meeting has been taken down. Say “Assistant, take notes for this call”."

    def __init__(self, home: Path, live_path: str) -> None:
        super().__init__("Meetings")
        self._home = home
        self._live_path = live_path

    def on_mount(self) -> None:
        if self._live_path:
            self.set_interval(_LOOK_SECONDS, self._follow_live)

    def find(self, query: str) -> list[ListedMeeting]:
        found: list[ListedMeeting] = []
        for file in meetings_in(self._home):
            with suppress(AssistantError, OSError):
                if (lines := _lines_with(file, query)) or not query:
                    found.append(ListedMeeting(file, query, file.started.timestamp(), lines))
            if len(found) == MAX_ITEMS:
                break
        return found

    def summary(self, item: ListedMeeting) -> Content:
        speakers = ", ".join(dict.fromkeys(line.speaker for line in item.lines))
        mark = "● Now  " if str(item.file.path) == self._live_path else ""
        return Content.assemble((mark, "bold $text-error"), f"{moment(item.started)}  ", (one_line(speakers), MUTED))

    def details(self, item: ListedMeeting) -> Content:
        rows = [
            Content.assemble(
                (f"{clock(line.seconds)} ", MUTED), (printable(line.speaker), "bold"), f" {printable(line.text)}"
            )
            for line in item.lines[-_MOST_LINES:]
        ]
        if earlier := len(item.lines[:-_MOST_LINES]):
            rows.insert(
                0, Content.styled(f"{earlier:,} earlier lines are in the file. A search finds them too.", MUTED)
            )
        return Content("\n").join(rows) if rows else Content.styled("Nothing has been said yet.", MUTED)

    def shows_end_first(self, item: ListedMeeting) -> bool:
        return str(item.file.path) == self._live_path

    async def _follow_live(self) -> None:
        if not (shown := self.current) or str(shown.file.path) != self._live_path:
            return
        with suppress(AssistantError):
            lines = await in_thread(_lines_with, shown.file, shown.query)
            if lines != shown.lines and self.current is shown:
                self.update_current(replace(shown, lines=lines))


def _lines_with(file: MeetingFile, query: str) -> list[TranscriptLine]:
    return [line for line in file.lines() if query.casefold() in str(line).casefold()]
