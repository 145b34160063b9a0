"""What an unfinished transcription has so far, kept so that it can go on from there."""

import json
import time
from contextlib import suppress
from dataclasses import astuple, replace
from itertools import starmap
from pathlib import Path

from assistant.models.remembered import fingerprint
from assistant.speech.recogniser import TimedWord
from assistant.speech.transcription.segments import Segment

_LIFE_SECONDS = 14 * 24 * 3600


class Checkpoint:
    """A line for each finished round of windows. It counts only for the same recording, unchanged, read alike."""

    def __init__(self, home: Path, recording: Path, *choices: object) -> None:
        self._path = home / "unfinished" / f"{fingerprint(recording, *choices)}.jsonl"
        self.window_count = 0

    def load(self) -> list[Segment]:
        self._forget_abandoned()
        segments = []
        with suppress(OSError), self._path.open("rb") as lines:
            for line in lines:
                # A kill can tear a line, and two jobs on one recording both write each round.
                with suppress(ValueError):
                    start, end, rows = json.loads(line)
                    if start == self.window_count:
                        segments += [
                            replace(Segment(*row), words=tuple(starmap(TimedWord, words))) for *row, words, _ in rows
                        ]
                        self.window_count = end
        return segments

    def add(self, segments: list[Segment], window_count: int) -> None:
        """A home that cannot be written costs only the chance to resume."""
        end = self.window_count + window_count
        with suppress(OSError):
            for folder in (self._path.parent.parent, self._path.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as lines:
                lines.write("\n" + json.dumps([self.window_count, end, list(map(astuple, segments))]))
        self.window_count = end

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _forget_abandoned(self) -> None:
        for path in self._path.parent.glob("*.jsonl"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _LIFE_SECONDS:
                    path.unlink()
