"""Notes, and their full-text index. Changes go through the journal."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from assistant.store.database import Database

# A span of Unix times.
ALL_TIME = (-math.inf, math.inf)

_IN_SPAN = "created_at >= ? AND created_at < ?"


@dataclass(frozen=True)
class Note:
    id: int
    text: str
    created_at: float


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def recent(self, limit: int, span: tuple[float, float] = ALL_TIME) -> list[Note]:
        return self._select(f"WHERE {_IN_SPAN} ORDER BY id DESC LIMIT ?", *span, limit)

    def with_ids(self, ids: Sequence[int]) -> list[Note]:
        return self._select("WHERE id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def matching(
        self, terms: Sequence[str], limit: int, span: tuple[float, float] = ALL_TIME, *, every_term: bool
    ) -> list[Note]:
        """Best first. Terms hold only letters and digits."""
        if not terms:
            return []
        query = (" AND " if every_term else " OR ").join(f'"{term}"' for term in terms)
        found = f"JOIN notes_fts ON notes_fts.rowid = id WHERE notes_fts MATCH ? AND {_IN_SPAN}"
        return self._select(f"{found} ORDER BY rank, id DESC LIMIT ?", query, *span, limit)

    def _select(self, clauses: str, *parameters: object) -> list[Note]:
        with self._database.read() as connection:
            rows = connection.execute(f"SELECT id, text, created_at FROM notes {clauses}", parameters).fetchall()
        return [Note(*row) for row in rows]
