"""Inserting many rows at once."""

from collections.abc import Mapping, Sequence

from assistant.store.database import Connection

_ROWS_A_STATEMENT = 2000


def insert_rows(connection: Connection, table: str, rows: Sequence[Mapping[str, object]]) -> range:
    """Returns their ids. FTS5 writes a segment for each statement that fires its trigger, so statements are few."""
    last_id = 0
    for start in range(0, len(rows), _ROWS_A_STATEMENT):
        batch = rows[start : start + _ROWS_A_STATEMENT]
        placeholders = ", ".join([f"({', '.join('?' * len(rows[0]))})"] * len(batch))
        statement = f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES {placeholders}"
        last_id = connection.execute(statement, [value for row in batch for value in row.values()]).lastrowid or 0
    return range(last_id - len(rows) + 1, last_id + 1)
