"""What stands behind an answer: the whole passage, and the nearest matches where nothing answered."""

from textual.content import Content

from assistant.locales import language_of
from assistant.memory.look_up import Finding, LookUp
from assistant.text import printable
from assistant.tools.context import Context
from assistant.tui.panels.browser import Browser
from assistant.tui.parts import MUTED
from assistant.tui.wording import moment, one_line


class PassagePanel(Browser[Finding]):
    """It searches anew, so that a mere near miss is never stored with the conversation."""

    EMPTY = "Type a question."

    def __init__(self, context: Context, question: str) -> None:
        super().__init__("Passages", question)
        self._stores = context

    def find(self, query: str) -> list[Finding]:
        stores = self._stores
        look_up = LookUp(stores.database, stores.memory, stores.documents, stores.now(), language_of(query))
        return look_up.nearest(query) if query else []

    def summary(self, item: Finding) -> Content:
        return Content.assemble(("answers  " if item.score > 0 else "near     ", MUTED), one_line(item.answer))

    def details(self, item: Finding) -> Content:
        origin = item.source or f"{item.store} {moment(item.saved_at) if item.saved_at else ''}"
        return Content.assemble(printable(item.text), (f"\n{printable(origin)}", MUTED))

    def action_choose(self) -> None:
        self.finish(None)
