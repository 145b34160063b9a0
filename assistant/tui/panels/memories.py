"""Search, edit and forget what is remembered."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from assistant.memory.erasing import Eraser
from assistant.memory.facts import Fact, Memory
from assistant.text import printable
from assistant.tui.panels.browser import MAX_ITEMS
from assistant.tui.panels.dialogs import TextEditor
from assistant.tui.panels.editing import EditingBrowser
from assistant.tui.parts import MUTED
from assistant.tui.wording import moment, one_line


class MemoryPanel(EditingBrowser[Fact]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+x", "forget", priority=True)]
    BUTTONS = (("Enter", "Edit", "choose"), ("^X", "Forget", "forget"))
    EMPTY = "Nothing is remembered yet. Say “remember that …”."

    def __init__(self, memory: Memory, eraser: Eraser, on_erased: Callable[[], object]) -> None:
        super().__init__("Memory", eraser, on_erased)
        self._memory = memory

    def find(self, query: str) -> list[Fact]:
        return self._memory.search(query, 20) if query else self._memory.recent(MAX_ITEMS)

    def summary(self, item: Fact) -> Content:
        return Content(one_line(item.text))

    def details(self, item: Fact) -> Content:
        return Content.assemble(printable(item.text), (f"\nRemembered {moment(item.created_at)}", MUTED))

    def action_choose(self) -> None:
        if fact := self.current:
            editor = TextEditor("Edit this memory", fact.text)
            self.app.push_screen(editor, lambda text: self._edited(fact, text))

    async def action_forget(self) -> None:
        if fact := self.current:
            question = "Forget this, and the conversations that quote it?"
            await self.offer_to_erase(question, lambda: self.eraser.memories([fact]))

    def _edited(self, fact: Fact, text: str | None) -> None:
        if text and text != fact.text:
            self.change(lambda: self._memory.edit(fact.id, text))
