"""When "do not disturb for an hour" ends."""

from assistant.store.database import Database


def end_quiet_at(database: Database, ends_at: float | None) -> None:
    """None means that it has no end."""
    with database.write() as connection:
        connection.execute("DELETE FROM timed_quiet")
        if ends_at:
            connection.execute("INSERT INTO timed_quiet VALUES (?)", [ends_at])


def has_quiet_ended(database: Database, now: float) -> bool:
    with database.read() as connection:
        return bool(connection.execute("SELECT 1 FROM timed_quiet WHERE ends_at <= ?", [now]).fetchall())
