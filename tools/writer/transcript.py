"""A transcript as lines that know their place, cut into parts that fit the chat model."""

import bisect
import itertools
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from assistant import AssistantError
from assistant.documents.files import read_text
from assistant.documents.transcripts import json_cues, subtitle_cues
from assistant.text import count_tokens, words

SUFFIXES = (".txt", ".md", ".srt", ".vtt", ".json")

_TIME = r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d)(?:[.,]\d+)?"
_STAMPS = [
    # "[1:03] Words", "Chair (1:03): Words"
    re.compile(rf"(?P<name>(?:[^\s\[(]+\s+){{0,3}})[\[(]{_TIME}(?:\s*-+>?\s*[\d:.,]+)?[\])]:?(?P<words>.*)"),
    # "Speaker 1  1:03", with the words on the next line
    re.compile(rf"(?P<name>(?:[^\sa-z]\S*\s+){{0,3}}){_TIME}(?P<words>)"),
]
# "1:03 Words" is also how a sentence may start, so it counts only where most lines have that form.
_BARE_STAMP = re.compile(rf"(?P<name>){_TIME}\s(?P<words>.*)")
_OVERLAP_LINES = 2
_LONGEST_LINE_CHARACTERS = 200
_SHORTEST_QUOTE_WORDS = 3


@dataclass(frozen=True)
class Line:
    # A timestamp or, before the first one, a line number.
    place: str
    text: str


class Part:
    """`before` is the end of the previous part, so that a proposal and its "agreed" are seen together."""

    def __init__(self, before: list[Line], lines: list[Line]) -> None:
        self.lines = lines
        self.text = "\n".join([*(f"> {line.text}" for line in before), *(line.text for line in lines)])
        self._places = [line.place for line in before + lines]
        spaced = ["".join(f" {word}" for word in words(line.text)) for line in before + lines]
        self._words = "".join(spaced) + " "
        self._ends = list(itertools.accumulate(map(len, spaced)))

    def says(self, text: str) -> bool:
        return self._find(text) >= 0

    def place_of(self, quote: str) -> str | None:
        """Where these words start, whatever their case and punctuation; None if nobody said them."""
        start = self._find(quote)
        if start < 0 or len(words(quote)) < _SHORTEST_QUOTE_WORDS:
            return None
        return self._places[bisect.bisect_right(self._ends, start)]

    def _find(self, text: str) -> int:
        return self._words.find(f" {' '.join(words(text))} ")


def read_parts(path: Path, part_tokens: int) -> list[Part]:
    parts: list[Part] = []
    before: list[Line] = []
    lines: list[Line] = []
    tokens = 0
    for line in _lines(path):
        for piece in textwrap.wrap(line.text, min(part_tokens // (_OVERLAP_LINES + 2), _LONGEST_LINE_CHARACTERS)):
            if tokens + count_tokens(piece) + 1 > part_tokens:
                parts.append(Part(before, lines))
                before, lines = lines[-_OVERLAP_LINES:], []
                tokens = sum(count_tokens(each.text) + 1 for each in before)
            lines.append(Line(line.place, piece))
            tokens += count_tokens(piece) + 1
    if not lines:
        raise AssistantError(f"Nobody says anything in {path}. Choose another file.")
    return [*parts, Part(before, lines)]


def _lines(path: Path) -> Iterator[Line]:
    text, suffix = read_text(path), path.suffix.lower()
    if suffix in (".txt", ".md"):
        return _from_prose(text)
    try:
        cues = json_cues(text) if suffix == ".json" else subtitle_cues(text)
    except ValueError:
        raise AssistantError(f'{path} is no transcript. It needs "segments", each with "start" and "text".') from None
    return (Line(_clock(0, 0, seconds), line.strip()) for seconds, said in cues for line in said.splitlines())


def _from_prose(text: str) -> Iterator[Line]:
    lines = {number: line.strip() for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    is_bare = sum(1 for line in lines.values() if _BARE_STAMP.match(line)) * 2 > len(lines)
    patterns = [*_STAMPS, _BARE_STAMP] if is_bare else _STAMPS
    place = ""
    for number, line in lines.items():
        if stamp := next(filter(None, (pattern.fullmatch(line) for pattern in patterns)), None):
            place, name = _clock(*stamp.group(2, 3, 4)), stamp["name"].strip()
            line = f"{name}: {stamp['words'].strip()}" if name else stamp["words"].strip()
        yield Line(place or f"line {number}", line)


def _clock(hours: str | int | None, minutes: str | int, seconds: str | int) -> str:
    total = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return f"{total // 3600:02}:{total // 60 % 60:02}:{total % 60:02}"
