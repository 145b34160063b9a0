"""The user's documents, as passages that can be searched and read."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from assistant.store.database import Database
from assistant.threads import Progress, no_progress

if TYPE_CHECKING:
    from assistant.search.index import HybridIndex

_CHECKED_HITS = 8


@dataclass(frozen=True)
class Passage:
    """`heading` is the nearest heading, or a page, rows or a time; it is empty where the file has none."""

    id: int
    path: str
    heading: str
    text: str

    @property
    def source(self) -> str:
        return f"{self.path} # {self.heading}" if self.heading else self.path


class Documents:
    def __init__(self, database: Database, progress: Progress = no_progress) -> None:
        self._database = database
        self._progress = progress

    @cached_property
    def index(self) -> "HybridIndex":
        from assistant.search.index import HybridIndex

        return HybridIndex(self._database, "passages", self._progress)

    def is_empty(self) -> bool:
        with self._database.read() as connection:
            return not connection.execute("SELECT 1 FROM folders").fetchone()

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        """The nearest passages, however far they are."""
        return [] if self.is_empty() else self._with_ids([hit.id for hit in self.index.search(query, limit)])

    def relevant(self, query: str, limit: int = 5) -> list[Passage]:
        """Only the passages that pass the relevance check."""
        if self.is_empty():
            return []
        from assistant.search.relevance import answers

        hits = self.index.search(query, max(limit, _CHECKED_HITS))
        return self._with_ids([hit.id for hit in hits if answers(query, hit)][:limit])

    def _with_ids(self, ids: list[int]) -> list[Passage]:
        query = """SELECT passages.id, path, heading, text FROM json_each(?) AS wanted
                   JOIN passages ON passages.id = value JOIN documents ON documents.id = document ORDER BY wanted.key"""
        with self._database.read() as connection:
            return [Passage(*row) for row in connection.execute(query, [json.dumps(ids)])]
