"""A browser whose items can be changed or erased."""

from collections.abc import Callable
from typing import Generic

from assistant.errors import AssistantError
from assistant.memory.erasing import Eraser, Erasure
from assistant.threads import in_thread
from assistant.tui.panels.browser import MAX_ITEMS, Browser, Item
from assistant.tui.panels.dialogs import Confirmation


class EditingBrowser(Browser[Item], Generic[Item]):
    def __init__(self, heading: str, eraser: Eraser, on_erased: Callable[[], object]) -> None:
        super().__init__(heading)
        self.eraser = eraser
        self._on_erased = on_erased

    async def offer_to_erase(self, question: str, plan: Callable[[], Erasure]) -> None:
        """Lists all that would go, and erases it if the user agrees."""
        try:
            erasure = await in_thread(plan)
        except AssistantError as error:
            self.complain(error)
            return
        lines = [*erasure.texts, *erasure.turns]
        if len(lines) > MAX_ITEMS:
            lines[MAX_ITEMS:] = [f"… and {len(lines) - MAX_ITEMS:,} more"]

        def decided(sure: bool | None) -> None:
            if sure:
                self.change(lambda: self.eraser.erase(erasure))

        if lines:
            self.app.push_screen(Confirmation(question, "\n".join(lines)), decided)

    def change(self, change: Callable[[], object]) -> None:
        async def apply() -> None:
            try:
                await in_thread(change)
            except AssistantError as error:
                self.complain(error)
            self._on_erased()
            if self.is_attached:
                self.search()

        # The application's worker outlives a panel that is closed at once.
        self.app.run_worker(apply(), "change stored data")
