"""Meetings as Markdown files in the home: a heading, and then a paragraph for each sentence.

    [00:12:03] Priya: We launch in March.

The file is all that is kept of a meeting, and the user may edit it.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from assistant.errors import AssistantError
from assistant.files import replacing
from assistant.locales import LANGUAGES, Message, pattern, say
from assistant.text import words

FOLDER = "meetings"
NAME_FORMAT = "%Y-%m-%d %H.%M"
LONGEST_NAME = 40

# In a call the microphone hears only the user. With "auto" it is a room, until the system's sound has held speech.
Place = Literal["auto", "call", "room"]

_CLOCK = r"(\d+):(\d\d):(\d\d)"
_LINE = re.compile(rf"\[{_CLOCK}\] ([^:：]{{1,{LONGEST_NAME}}})[:：] ?(.*)")
_LENGTH = re.compile(rf"^# .*\({_CLOCK}\)$", re.MULTILINE)


@dataclass(frozen=True)
class TranscriptLine:
    """`seconds` count from the start of the meeting."""

    seconds: int
    speaker: str
    text: str

    def __str__(self) -> str:
        return f"[{clock(self.seconds)}] {self.speaker}: {self.text}"


@dataclass(frozen=True)
class MeetingFile:
    path: Path

    @property
    def started(self) -> datetime:
        """In local time. A file that the user renamed counts from its last change."""
        with suppress(ValueError):
            return datetime.strptime(self.path.name[:16], NAME_FORMAT).astimezone()
        return datetime.fromtimestamp(self.path.stat().st_mtime).astimezone()

    def rows(self) -> list[str]:
        from assistant.documents.files import read_text

        return read_text(self.path).splitlines()

    def lines(self) -> list[TranscriptLine]:
        return list(filter(None, map(parse_line, self.rows())))

    def length_seconds(self) -> int:
        """The heading has it, unless the meeting is still on or was cut short."""
        stated = _LENGTH.search("\n".join(self.rows()))
        return _seconds(*stated.groups()) if stated else max((line.seconds for line in self.lines()), default=0)

    def rename(self, speaker: str, name: str) -> None:
        with self.changing():
            lines = [(row, parse_line(row)) for row in self.rows()]
            self.write(
                [str(replace(line, speaker=name)) if line and line.speaker == speaker else row for row, line in lines]
            )

    def write(self, rows: list[str]) -> None:
        with replacing(self.path, private=True) as draft:
            draft.write_bytes(joined_rows(rows).encode())

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One process may rename a speaker while another takes the meeting down."""
        from filelock import FileLock

        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.parent.with_suffix(".lock")):
                yield
        except OSError as error:
            raise AssistantError(Message("meetings.cannot_write", path=self.path, cause=error.strerror)) from None


def meetings_in(home: Path) -> list[MeetingFile]:
    """The newest first."""
    meetings = [MeetingFile(path) for path in (home / FOLDER).glob("*.md") if path.is_file()]
    return sorted(meetings, key=lambda each: (each.started, len(each.path.name), each.path.name), reverse=True)


def is_transcript(source: str, home: Path) -> bool:
    """`source` is a path, and then perhaps " # " and a heading."""
    return any(source.startswith(f"{folder}{os.sep}") for folder in (home / FOLDER, (home / FOLDER).resolve()))


def is_speaker(label: str, named: str) -> bool:
    """Whether the user means that label by a name, a number, "speaker 2" or "me", in whichever language."""
    if re.fullmatch(pattern("meetings", "me"), named.casefold()):
        return label in (say(language, "meetings.me") for language in LANGUAGES)
    number = "".join(filter(str.isdecimal, named))
    return words(label) == words(named) or label in (say(each, "speech.speaker", number=number) for each in LANGUAGES)


def joined_rows(rows: list[str]) -> str:
    return "".join(f"{row}\n" for row in rows)


def parse_line(row: str) -> TranscriptLine | None:
    found = _LINE.fullmatch(row.strip())
    return TranscriptLine(_seconds(*found.groups()[:3]), found[4].strip(), found[5]) if found else None


def clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _seconds(hours: str, minutes: str, seconds: str) -> int:
    return int(hours) * 3600 + int(minutes) * 60 + int(seconds)
