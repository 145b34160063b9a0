"""What is on today: the agenda and the to-dos, as the screen reads them."""

from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING

from assistant.locales import Message
from assistant.tui.wording import one_line

if TYPE_CHECKING:
    from assistant.calendars.agenda import AgendaItem
    from assistant.store.lists import ListItem
    from assistant.tools.context import Context

MAX_TODOS = 100


@dataclass(frozen=True)
class Day:
    """`todos` are in the list's order. One that was ticked off stays until midnight, so that a slip can be undone."""

    date: date
    agenda: list["AgendaItem"] = field(default_factory=list)
    todos: list["ListItem"] = field(default_factory=list)

    @property
    def open_todos(self) -> list["ListItem"]:
        return [item for item in self.todos if item.done_at is None]

    def when(self, item: "AgendaItem") -> str:
        """Seven characters at most."""
        return "all day" if item.all_day else f"{item.start:%H:%M}" if item.start.date() == self.date else "now"


def title_of(item: "AgendaItem") -> str:
    title = one_line(item.title)
    if item.kind == "alarm":
        return f"Alarm: {title}" if title else "Alarm"
    return title


def read_day(context: "Context") -> Day:
    """Blocks."""
    from assistant.calendars.agenda import agenda_today
    from assistant.store.lists import Lists
    from assistant.tools.builtin.list_names import well_known_as

    now = context.now()
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    todos = [
        item
        for named in Lists(context.database).all()
        if well_known_as(named.name) == "todo"
        for item in (*named.items, *(each for each in named.done if (each.done_at or 0) >= midnight))
    ]
    todos.sort(key=lambda item: (item.list_id, item.position))
    return Day(now.date(), agenda_today(context.database, now), todos)


def tick(context: "Context", item: "ListItem", *, done: bool) -> None:
    """Goes by the item's id, since its words might also fit another. "Undo" reverses it. Blocks."""
    with context.undoable(Message("screen.ticked" if done else "screen.unticked", item=item.text)) as change:
        change.update("list_items", item.id, {"done_at": context.now().timestamp() if done else None})
