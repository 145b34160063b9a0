"""Changes to the assistant's own data, recorded so that the last ones can be undone.

A journalled table has an `id INTEGER PRIMARY KEY AUTOINCREMENT` and no BLOB column.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from assistant.locales import Message
from assistant.store.database import Connection, Database

UNDO_DEPTH = 20


@dataclass
class Change:
    """Writes that one undo reverses together. `label` tells the user what that was."""

    connection: Connection
    label: str
    number: int
    trace_id: str

    def insert(self, table: str, row: Mapping[str, Any]) -> int:
        row_id: int = self.connection.table(table).insert(dict(row)).last_pk  # type: ignore[assignment]
        self._record(table, row_id, None)
        return row_id

    def update(self, table: str, row_id: int, values: Mapping[str, Any]) -> None:
        before = self.connection.table(table).get(row_id)
        self._record(table, row_id, before)
        self.connection.table(table).update(row_id, dict(values))

    def delete(self, table: str, row_id: int) -> None:
        self._record(table, row_id, self.connection.table(table).get(row_id))
        self.connection.table(table).delete(row_id)

    def _record(self, table: str, row_id: int, before: dict[str, Any] | None) -> None:
        label = self.label
        stored = (label.key, _json(label.values)) if isinstance(label, Message) else (label, None)
        self.connection.execute(
            """INSERT INTO journal (change, label, label_values, trace_id, table_name, row_id, before)
               VALUES (?, ?, ?, ?, ?, ?, ?)""",
            [self.number, *stored, self.trace_id, table, row_id, before and _json(before)],
        )


@contextmanager
def undoable(database: Database, label: str, trace_id: str = "") -> Iterator[Change]:
    """A `Message` as the label is stored as its key and values."""
    with database.write() as connection:
        change = Change(connection, label, _last_change(connection) + 1, trace_id)
        yield change
        connection.execute("DELETE FROM journal WHERE change <= ?", [_last_change(connection) - UNDO_DEPTH])


def undo_last(database: Database) -> str | None:
    """Reverses the newest change and returns its label, or None if there is none."""
    with database.write() as connection:
        number = _last_change(connection)
        entries = list(connection.query("SELECT * FROM journal WHERE change = ? ORDER BY id DESC", [number]))
        for entry in entries:
            table = connection.table(entry["table_name"])
            if entry["before"] is None:
                table.delete_where("id = ?", [entry["row_id"]])
            else:
                table.upsert(json.loads(entry["before"]), pk="id")
        connection.execute("DELETE FROM journal WHERE change = ?", [number])
        if not entries:
            return None
        label, values = entries[0]["label"], entries[0]["label_values"]
        return str(label) if values is None else Message(label, **json.loads(values))


def last_changed_by(database: Database) -> str:
    """The trace id of the run whose change an undo would reverse; empty if there is none."""
    with database.read() as connection:
        rows = connection.execute("SELECT trace_id FROM journal ORDER BY id DESC LIMIT 1").fetchall()
    return str(rows[0][0]) if rows else ""


def recently_changed(database: Database) -> list[tuple[str, int]]:
    """The table and id of each row that can still be changed back, oldest change first."""
    with database.read() as connection:
        return list(connection.execute("SELECT table_name, row_id FROM journal ORDER BY id"))


def erase_history(connection: Connection, table: str, row_ids: Iterable[int]) -> None:
    """Drops every change that touched these rows, so that no undo brings them back."""
    connection.execute(
        """DELETE FROM journal WHERE change IN (
               SELECT change FROM journal WHERE table_name = ? AND row_id IN (SELECT value FROM json_each(?)))""",
        [table, json.dumps(list(row_ids))],
    )


def _json(values: Mapping[str, Any]) -> str:
    return json.dumps(values, ensure_ascii=False)


def _last_change(connection: Connection) -> int:
    return int(connection.execute("SELECT coalesce(max(change), 0) FROM journal").fetchone()[0])
