"""Named lists of items. Changes go through the journal."""

from dataclasses import dataclass

from assistant.store.database import Database


@dataclass(frozen=True)
class ListItem:
    """`done_at` is the Unix time at which it was ticked off."""

    id: int
    list_id: int
    text: str
    position: int
    done_at: float | None


@dataclass(frozen=True)
class NamedList:
    """`items` are the open ones, in the user's order; `done` the others, as they were ticked off."""

    id: int
    name: str
    items: list[ListItem]
    done: list[ListItem]


class Lists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[NamedList]:
        """The last used comes first."""
        with self._database.read() as connection:
            rows = connection.execute(
                """SELECT name, list_items.id, lists.id, text, coalesce(position, list_items.id) AS place, done_at
                   FROM lists LEFT JOIN list_items ON list_id = lists.id
                   ORDER BY used_at DESC, lists.id DESC, done_at, place"""
            ).fetchall()
        lists: dict[int, NamedList] = {}
        for name, *columns in rows:
            item = ListItem(*columns)
            named = lists.setdefault(item.list_id, NamedList(item.list_id, name, [], []))
            if item.id is not None:
                (named.items if item.done_at is None else named.done).append(item)
        return list(lists.values())

    def mark_used(self, list_id: int, at_seconds: float) -> None:
        with self._database.write(durable=False) as connection:
            connection.execute("UPDATE lists SET used_at = ? WHERE id = ?", [at_seconds, list_id])
