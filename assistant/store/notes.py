"""Notes, and their full-text index. Changes go through the journal."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.store.database import Database


@dataclass(frozen=True)
class Note:
    id: int
    text: str
    created_at: float


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def recent(self, limit: int) -> list[Note]:
        return self._select("ORDER BY id DESC LIMIT ?", limit)

    def matching(self, terms: Sequence[str], limit: int, *, every_term: bool) -> list[Note]:
        """Best first. Terms hold only letters and digits."""
        if not terms:
            return []
        query = (" AND " if every_term else " OR ").join(f'"{term}"' for term in terms)
        return self._select(
            "JOIN notes_fts ON notes_fts.rowid = id WHERE notes_fts MATCH ? ORDER BY rank, id DESC LIMIT ?",
            query,
            limit,
        )

    def _select(self, clauses: str, *parameters: object) -> list[Note]:
        with self._database.read() as connection:
            rows = connection.execute(f"SELECT id, text, created_at FROM notes {clauses}", parameters).fetchall()
        return [Note(*row) for row in rows]
