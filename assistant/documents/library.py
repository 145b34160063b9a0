"""The user's documents, as passages that can be searched and read."""

import json
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING

from assistant.errors import AssistantError
from assistant.retrieval.available import AvailableModels
from assistant.store.database import Database
from assistant.text import printable
from assistant.threads import Progress, no_progress

if TYPE_CHECKING:
    from assistant.documents.folders import Folders
    from assistant.retrieval.features import Candidate
    from assistant.retrieval.index import Hit, HybridIndex

# Among many files, searches look for changes only now and then: each file adds this much to the interval.
_REFRESH_SECONDS_PER_FILE = 0.005
_FEW_FILES = 1000
_CANDIDATES = 16


@dataclass(frozen=True)
class Passage:
    """`heading` is the nearest heading, or a page, a row or a time; it is empty where the file has none."""

    id: int
    path: str
    heading: str
    text: str

    @property
    def source(self) -> str:
        return f"{self.path} # {self.heading}" if self.heading else self.path


@dataclass(frozen=True)
class JudgedPassage:
    """It answers the question if its `score` is above 0."""

    passage: Passage
    score: float
    candidate: "Candidate"


class Documents:
    def __init__(self, database: Database, progress: Progress = no_progress) -> None:
        self._database = database
        self._progress = progress
        self._refresh_at = 0.0

    @cached_property
    def index(self) -> "HybridIndex":
        from assistant.retrieval.index import HybridIndex

        return HybridIndex(self._database, "passages", AvailableModels(self._progress))

    @cached_property
    def folders(self) -> "Folders":
        from assistant.documents.folders import Folders

        return Folders(self._database)

    def without(self, is_hidden: Callable[[str], bool]) -> "Documents":
        """The same documents, less those whose paths are hidden."""
        return _PartOfDocuments(self, is_hidden)

    def is_empty(self) -> bool:
        with self._database.read() as connection:
            return not connection.execute("SELECT 1 FROM folders").fetchone()

    def warm(self) -> None:
        """Indexes what has changed and loads the models, ahead of the first question. It may take long."""
        if not self.is_empty():
            self.folders.refresh(self._progress)
            self.index.warm()
            self.judged("warm up")

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        """The nearest passages, however far they are."""
        return self._found(lambda: self.index.nearest(query, limit))

    def relevant(self, query: str, limit: int = 5) -> list[Passage]:
        """Only the passages that answer."""
        return [each.passage for each in self.answering(query)][:limit]

    def answering(self, query: str) -> list[JudgedPassage]:
        """The passage that answers, or the two between which it is too close to call."""
        if not (judged := self.judged(query)):
            return []
        from assistant.retrieval.relevance import passages_to_quote

        return judged[: passages_to_quote([each.score for each in judged])]

    def judged(self, query: str) -> list[JudgedPassage]:
        """The few likeliest passages, best first."""
        if self.is_empty():
            return []
        from assistant.retrieval.index import MAX_QUERY_CHARACTERS
        from assistant.retrieval.relevance import judge_passages

        query = query[:MAX_QUERY_CHARACTERS]
        passages, candidates = self.candidates(query)
        scores = judge_passages(query, self.index.rarities(query), candidates, self.index.models)
        judged = [each for each in map(JudgedPassage, passages, scores, candidates) if each.score > -math.inf]
        return sorted(judged, key=lambda each: -each.score)

    def candidates(self, query: str) -> tuple[list[Passage], list["Candidate"]]:
        """What the first stage finds, and the same as the fitted score takes it."""
        from assistant.documents.passages import answer_units
        from assistant.retrieval.features import Candidate

        hits: dict[int, Hit] = {}

        def search() -> list[int]:
            found = self.index.candidates(query, _CANDIDATES)
            hits.update((hit.id, hit) for hit in found)
            return [hit.id for hit in found]

        passages = self._found(search)
        paired = ((each.text, hits[each.id]) for each in passages)
        return passages, [
            Candidate(text, hit.text.removesuffix(f". {text}"), hit.cosine, hit.coverage, sentences=answer_units(text))
            for text, hit in paired
        ]

    def excerpt(self, query: str, judged: JudgedPassage) -> str:
        """The sentence, row or command that answers."""
        from assistant.retrieval.relevance import excerpt

        return excerpt(query, judged.candidate, self.index.models)

    def read(self, source: str, start: int, limit: int) -> list[Passage]:
        """The passages of a file or a section, from the id `start` on. Only the index is read, so no path leads out."""
        if not self._is_ready():
            return []
        source = printable(source.strip())
        with self._database.read() as connection:
            paths = dict(connection.execute("SELECT path, id FROM documents").fetchall())
            # A file's name may hold " # " itself.
            name, _, heading = (source, "", "") if source in paths else source.partition(" # ")
            parts = PurePath(name).parts
            matches = (
                [name] if name in paths else [path for path in paths if PurePath(path).parts[-len(parts) :] == parts]
            )
            if len(matches) > 1:
                raise AssistantError(f"Several files are called {name}. Name one of: {', '.join(matches[:5])}.")
            query = (
                """SELECT id FROM passages WHERE document = ? AND id >= ? AND ? IN ('', heading) ORDER BY id LIMIT ?"""
            )
            rows = connection.execute(query, [paths[matches[0]], start, heading, limit]).fetchall() if matches else []
        return self._with_ids([passage_id for (passage_id,) in rows])[0]

    def _is_ready(self) -> bool:
        """Whether there are folders; takes in small changes to them."""
        if self.is_empty():
            return False
        if time.monotonic() >= self._refresh_at:
            # A full disk is no reason not to answer.
            with suppress(AssistantError):
                files = self.folders.refresh(quickly=True).unchanged
                self._refresh_at = time.monotonic() + (files - _FEW_FILES) * _REFRESH_SECONDS_PER_FILE
        return True

    def _found(self, search: Callable[[], list[int]]) -> list[Passage]:
        """A file that has changed since it was read is never quoted: it is read again, or left out."""
        if not self._is_ready():
            return []
        passages, outdated = self._with_ids(search())
        if outdated:
            with suppress(AssistantError):
                for path, stamp in outdated.items():
                    self.folders.read_again(path, stamp)
            passages = self._with_ids(search())[0]
        return passages

    def _with_ids(self, ids: list[int]) -> tuple[list[Passage], dict[str, str]]:
        """The passages that are up to date, and the stamps of the files that are not."""
        from assistant.documents.folders import stamp_of

        query = """SELECT stamp, passages.id, documents.path, heading, text FROM json_each(?) AS wanted
                   JOIN passages ON passages.id = value JOIN documents ON documents.id = document ORDER BY wanted.key"""
        with self._database.read() as connection:
            found = [(stamp, Passage(*row)) for stamp, *row in connection.execute(query, [json.dumps(ids)])]
        outdated = {passage.path: stamp for stamp, passage in found if stamp != stamp_of(passage.path)}
        return [passage for _, passage in found if passage.path not in outdated], outdated


class _PartOfDocuments(Documents):
    """Every passage that is handed out comes through `_with_ids`."""

    def __init__(self, whole: Documents, is_hidden: Callable[[str], bool]) -> None:
        super().__init__(whole._database, whole._progress)
        self._whole = whole
        self._is_hidden = is_hidden

    @cached_property
    def index(self) -> "HybridIndex":
        return self._whole.index

    def _is_ready(self) -> bool:
        return self._whole._is_ready()

    def _with_ids(self, ids: list[int]) -> tuple[list[Passage], dict[str, str]]:
        passages, outdated = super()._with_ids(ids)
        return [each for each in passages if not self._is_hidden(each.path)], outdated
