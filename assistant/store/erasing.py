"""Deleting rows so that no byte of them stays in the database's files."""

from collections.abc import Iterator
from contextlib import contextmanager

from assistant.store.database import Connection, Database


@contextmanager
def erasing(database: Database, word_index: str = "") -> Iterator[Connection]:
    """One transaction. `word_index` is the FTS5 table of the rows that it deletes, if they have one."""
    with database.write() as connection:
        yield connection
        if word_index:
            # FTS5 only marks a deletion: the words stay in its segments until those are written anew.
            connection.execute(f"INSERT INTO {word_index} ({word_index}) VALUES ('rebuild')")
    with database.read() as connection:
        # Secure deletion misses the stale copies that moving a row between pages leaves behind.
        connection.execute("VACUUM")
    database.purge_log()
