"""The side panel: today's agenda, the timers, and to-dos that can be ticked off."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from rich.table import Table
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList

from assistant.errors import AssistantError
from assistant.locales import DEFAULT
from assistant.threads import in_thread
from assistant.tui.day import MAX_TODOS, Day, title_of
from assistant.tui.parts import MUTED, Label, first_of
from assistant.tui.wording import one_line
from assistant.wording import full_date

if TYPE_CHECKING:
    from assistant.store.lists import ListItem

# What another process changes shows within this time.
_POLL_SECONDS = 10
# Of the screen's rows, those that its other parts and the panel's headings take.
_FIXED_ROWS = 14


class TodoList(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "select")]


class TodayPanel(Vertical):
    @dataclass
    class Read(Message):
        """The day has changed."""

        day: Day

    @dataclass
    class Ticked(Message):
        item: "ListItem"
        done: bool

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self.timers = Label()
        self.todos = TodoList(markup=False)
        self._date, self._agenda, self._todo_heading = Label(id="date"), Label(id="agenda"), Label(classes="heading")
        self._day: Day | None = None
        self._shown: list[ListItem] = []
        self._changed = asyncio.Event()

    def compose(self) -> ComposeResult:
        yield from (self._date, Label("Agenda", classes="heading"), self._agenda)
        yield from (Label("Timers", classes="heading"), self.timers, self._todo_heading, self.todos)
        yield Label("↑ ↓ select · Space ticks · Esc", id="panel-keys")

    def on_resize(self) -> None:
        if self._day:
            self._draw(self._day)

    def show_timers(self, timers: list[Content]) -> None:
        lines = first_of(timers, self._share(5)) or [Content.styled("None", MUTED)]
        self.timers.show(Content("\n").join(lines), resize=len(lines) != self.timers.size.height)

    def _share(self, parts: int) -> int:
        """That part of the free rows, so that a full agenda leaves room for the to-dos."""
        return max(2, (self.app.size.height - _FIXED_ROWS) // parts)

    def look_now(self) -> None:
        self._changed.set()

    @work(name="today")
    async def follow(self, read: Callable[[], Day]) -> None:
        while True:
            self._changed.clear()
            # The assistant's own poll reports a database that cannot be read.
            with contextlib.suppress(AssistantError):
                if (day := await in_thread(read)) != self._day:
                    self._draw(day)
                    self.post_message(self.Read(day))
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_POLL_SECONDS):
                    await self._changed.wait()

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        selected.stop()
        for item in self._shown[selected.option_index : selected.option_index + 1]:
            self.post_message(self.Ticked(item, done=item.done_at is None))

    def _draw(self, day: Day) -> None:
        self._day = day
        self._date.show(full_date(day.date, DEFAULT, with_year=False))
        entries = [Content.assemble((f"{day.when(item):8}", "$text-primary"), title_of(item)) for item in day.agenda]
        shown = first_of(entries, self._share(3))
        self._agenda.show(Content("\n").join(shown) if shown else Content.styled("Nothing more today", MUTED))
        self._todo_heading.show(f"To-do ({len(day.open_todos)})" if day.todos else "To-do")

        # The cursor stays on its item, wherever that has moved.
        cursor = [item.id for item in self._shown[self.todos.highlighted or 0 :][:1]]
        self._shown = (day.todos if len(day.todos) <= MAX_TODOS else day.open_todos)[:MAX_TODOS]
        hint = Content.styled("Say or type “add … to my to-do list”", MUTED)
        self.todos.set_options([*map(_todo, self._shown)] or [hint])
        ids = [item.id for item in self._shown]
        self.todos.highlighted = next((ids.index(each) for each in cursor if each in ids), 0)


def _todo(item: "ListItem") -> Table:
    """A table, so that a long item wraps beside its box."""
    is_done, row = item.done_at is not None, Table.grid(padding=(0, 1))
    row.add_column(no_wrap=True)
    row.add_column(overflow="fold")
    row.add_row("☑" if is_done else "☐", Text(one_line(item.text), "dim strike" if is_done else ""))
    return row
