"""Writes a meeting's sentences as they come, and corrects earlier labels as more of each voice is heard."""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from assistant.locales import Language, say
from assistant.meetings.transcripts import (
    FOLDER,
    NAME_FORMAT,
    MeetingFile,
    TranscriptLine,
    clock,
    joined_rows,
    parse_line,
)

_SETTLING_SECONDS = 60


@dataclass(eq=False)
class SpokenSentence:
    """`label` is the last that the writer chose for it, and `shown` that or the name that the user gave it."""

    start: float
    end: float
    text: str
    is_from_system: bool
    label: str = ""
    shown: str = ""

    @property
    def line(self) -> TranscriptLine:
        return TranscriptLine(int(self.start), self.shown, self.text)


# Gives a label such as "Me", or any other value that the sentences of one voice share.
VoiceOf = Callable[[SpokenSentence], Hashable]


class TranscriptWriter:
    """The file is read before each change, so that a renamed speaker and the user's own edits stay."""

    def __init__(self, home: Path, started: datetime, language: Language) -> None:
        name = started.strftime(NAME_FORMAT)
        names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        self.file = MeetingFile(next(path for each in names if not (path := home / FOLDER / f"{each}.md").exists()))
        self.language = language
        self._heading = "# " + say(language, "meetings.heading", started=f"{started:%Y-%m-%d %H:%M}")
        self._sentences: list[SpokenSentence] = []
        self._names: dict[str, str] = {}
        with self.file.changing():
            self.file.write([self._heading])

    def add(self, sentences: Sequence[SpokenSentence], voice_of: VoiceOf) -> None:
        with self.file.changing():
            before = self.file.rows() if self.file.path.exists() else []
            places = self._follow_edits(before)
            self._sentences += sentences
            self._label(voice_of)
            rows = before.copy() or [self._heading]
            for index, sentence in places.items():
                rows[index] = str(sentence.line)
            for sentence in sentences:
                _insert(rows, sentence.line)
            # An editor may have saved it in another encoding, or without its last line break.
            if (
                not before
                or rows[: len(before)] != before
                or self.file.path.read_bytes() != joined_rows(before).encode()
            ):
                self.file.write(rows)
                return
            with self.file.path.open("ab") as file:
                file.write(joined_rows(rows[len(before) :]).encode())
                file.flush()
                os.fsync(file)

    def close(self, length_seconds: float) -> bool:
        """False if nothing was said. Then no file is left."""
        with self.file.changing():
            rows = self.file.rows() if self.file.path.exists() else []
            if not any(row for row in rows if row != self._heading):
                self.file.path.unlink(missing_ok=True)
                return False
            self.file.write(
                [f"{row} ({clock(round(length_seconds))})" if row == self._heading else row for row in rows]
            )
            return True

    def _follow_edits(self, rows: list[str]) -> dict[int, SpokenSentence]:
        """The sentence in each row. One whose row the user has changed by itself is theirs from then on."""
        unplaced = {(int(each.start), each.text): each for each in self._sentences}
        places: dict[int, SpokenSentence] = {}
        speakers: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for index, line in enumerate(map(parse_line, rows)):
            if line and (sentence := unplaced.pop((line.seconds, line.text), None)):
                places[index], speakers[sentence.label][index] = sentence, line.speaker
        for label, by_row in speakers.items():
            self._names[label] = name = Counter(by_row.values()).most_common(1)[0][0]
            for index in (index for index, speaker in by_row.items() if speaker != name):
                del places[index]
        self._sentences = list(places.values())
        return places

    def _label(self, voice_of: VoiceOf) -> None:
        """Each voice keeps the label that most of its speech had, as long as that leaves no gap in the numbers.

        At the start, when voices are often told apart only afterwards, they are numbered in the order of speaking.
        """
        voices = list(map(voice_of, self._sentences))
        labels: dict[Hashable, str] = {voice: voice for voice in voices if isinstance(voice, str)}
        # A name stays with the voice that it was given to.
        named = {label for label, name in self._names.items() if name != label} - set(labels.values())
        numbers = range(1, len(set(voices)) - len(labels) + len(named) + 1)
        free = [label for n in numbers if (label := say(self.language, "speech.speaker", number=n)) not in named]
        seconds: defaultdict[tuple[Hashable, str], float] = defaultdict(float)
        for voice, sentence in zip(voices, self._sentences, strict=True):
            seconds[voice, sentence.label] += sentence.end - sentence.start
        for voice, label in sorted(seconds, key=seconds.__getitem__, reverse=True):
            stays = label in named or (label in free and sum(seconds.values()) > _SETTLING_SECONDS)
            if stays and voice not in labels and label not in labels.values():
                labels[voice] = label
        for voice, sentence in zip(voices, self._sentences, strict=True):
            if voice not in labels:
                labels[voice] = next(label for label in free if label not in labels.values())
            sentence.label, sentence.shown = labels[voice], self._names.get(labels[voice], labels[voice])


def _insert(rows: list[str], line: TranscriptLine) -> None:
    """In order of time: a long sentence of one side ends after a remark of the other that interrupted it."""
    index = len(rows)
    while index >= 2 and (last := parse_line(rows[index - 1])) and last.seconds > line.seconds and not rows[index - 2]:
        index -= 2
    rows[index:index] = ["", str(line)]
