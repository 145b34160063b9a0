"""Named lists of items. Changes go through the journal."""

from dataclasses import dataclass

from assistant.store.database import Database


@dataclass(frozen=True)
class Item:
    id: int
    text: str


@dataclass(frozen=True)
class NamedList:
    id: int
    name: str
    items: list[Item]


class Lists:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[NamedList]:
        """The last used comes first."""
        with self._database.read() as connection:
            rows = connection.execute(
                """SELECT lists.id, name, list_items.id, text FROM lists LEFT JOIN list_items ON list_id = lists.id
                   ORDER BY used_at DESC, lists.id DESC, list_items.id"""
            ).fetchall()
        lists = {list_id: NamedList(list_id, name, []) for list_id, name in dict.fromkeys(row[:2] for row in rows)}
        for list_id, _, item_id, text in rows:
            if item_id is not None:
                lists[list_id].items.append(Item(item_id, text))
        return list(lists.values())

    def mark_used(self, list_id: int, at_seconds: float) -> None:
        with self._database.write(durable=False) as connection:
            connection.execute("UPDATE lists SET used_at = ? WHERE id = ?", [at_seconds, list_id])
