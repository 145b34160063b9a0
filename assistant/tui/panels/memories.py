"""Search, edit and forget what is remembered."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from assistant.errors import AssistantError
from assistant.memory.facts import Fact, Memory
from assistant.text import printable
from assistant.threads import in_thread
from assistant.tui.panels.browser import MAX_ITEMS, Browser
from assistant.tui.panels.dialogs import Confirmation, TextEditor
from assistant.tui.parts import MUTED
from assistant.tui.wording import moment, one_line


class MemoryPanel(Browser[Fact]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+x", "forget", priority=True)]
    BUTTONS = (("Enter", "Edit", "choose"), ("^X", "Forget", "forget"))
    EMPTY = "Nothing is remembered yet. Say “remember that …”."

    def __init__(self, memory: Memory, on_erased: Callable[[], object]) -> None:
        super().__init__("Memory")
        self._memory = memory
        self._on_erased = on_erased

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

    def action_forget(self) -> None:
        if fact := self.current:
            question = Confirmation("Forget this, and the conversations that quote it?", fact.text)
            self.app.push_screen(question, lambda sure: self._confirmed(fact, sure))

    def _edited(self, fact: Fact, text: str | None) -> None:
        if text and text != fact.text:
            self._change(lambda: self._memory.edit(fact.id, text))

    def _confirmed(self, fact: Fact, sure: bool | None) -> None:
        if sure:
            self._change(lambda: self._memory.forget([fact.id]))

    def _change(self, change: Callable[[], object]) -> None:
        async def apply() -> None:
            try:
                await in_thread(change)
            except AssistantError as error:
                self.complain(error)
            self._on_erased()
            if self.is_attached:
                self.search()

        # The application's worker outlives a panel that is closed at once.
        self.app.run_worker(apply(), "change memory")
