"""A search field over a list, with the details of the highlighted item."""

import asyncio
from collections.abc import Iterable
from typing import ClassVar, Generic, TypeVar

from textual import work
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList

from assistant.errors import AssistantError
from assistant.threads import in_thread
from assistant.tui.panels.panel import Panel
from assistant.tui.parts import MUTED, Label
from assistant.tui.prompt import Field

Item = TypeVar("Item")

MAX_ITEMS = 100
_TYPING_PAUSE_SECONDS = 0.12


class Browser(Panel[Item], Generic[Item]):
    """The search field keeps the focus, and the arrows move in the list."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
        Binding("pageup", "page(-1)", priority=True),
        Binding("pagedown", "page(1)", priority=True),
        Binding("enter", "choose", priority=True),
    ]
    EMPTY: ClassVar[str]

    def __init__(self, heading: str, query: str = "") -> None:
        super().__init__(heading)
        self._items: list[Item] = []
        self._field = Field(query, placeholder="Search")
        self._options = OptionList(markup=False)
        self._options.can_focus = False
        self._details = Label()
        self._details_pane = VerticalScroll(self._details, id="details", can_focus=False)

    def find(self, query: str) -> list[Item]:
        """Runs in a thread."""
        raise NotImplementedError

    def summary(self, item: Item) -> Content:
        raise NotImplementedError

    def details(self, item: Item) -> Content:
        raise NotImplementedError

    def shows_end_first(self, item: Item) -> bool:
        return False

    @property
    def current(self) -> Item | None:
        return None if self._options.highlighted is None else self._items[self._options.highlighted]

    def contents(self) -> Iterable[Widget]:
        yield from (self._field, self._options, self._details_pane)

    def on_mount(self) -> None:
        self.search()

    def on_input_changed(self) -> None:
        self.search(_TYPING_PAUSE_SECONDS)

    def on_option_list_option_highlighted(self) -> None:
        if self.current is not None:
            self._details.show(self.details(self.current))
            pane = self._details_pane
            (pane.scroll_end if self.shows_end_first(self.current) else pane.scroll_home)(animate=False)

    @work(name="search", group="search", exclusive=True)
    async def search(self, after_seconds: float = 0) -> None:
        await asyncio.sleep(after_seconds)
        query = self._field.value.strip()
        try:
            self._items = await in_thread(self.find, query)
        except AssistantError as error:
            self.complain(error)
            return
        self._options.set_options(map(self.summary, self._items))
        if self._items:
            self._options.highlighted = 0
        else:
            self._details.show(Content.styled("Nothing matches." if query else self.EMPTY, MUTED))

    def update_current(self, item: Item) -> None:
        """Shows a newer state of it, and its end unless the user has scrolled away from there."""
        assert self._options.highlighted is not None
        self._items[self._options.highlighted], was_at_end = item, self._details_pane.is_vertical_scroll_end
        self._details.show(self.details(item))
        if was_at_end:
            self._details_pane.scroll_end(animate=False)

    def action_move(self, by: int) -> None:
        if self._options.highlighted is not None:
            self._options.highlighted += by

    def action_page(self, by: int) -> None:
        self._details_pane.scroll_relative(y=by * self._details_pane.size.height, animate=False)

    def action_choose(self) -> None:
        if self.current is not None:
            self.finish(self.current)
