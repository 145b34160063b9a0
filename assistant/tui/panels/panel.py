"""The frame that every panel and dialog has."""

from collections.abc import Iterable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from assistant.errors import AssistantError
from assistant.text import printable
from assistant.tui.parts import Label, button
from assistant.tui.wording import one_line

Outcome = TypeVar("Outcome")


class Panel(ModalScreen[Outcome | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close")]
    # The key, label and action of each button.
    BUTTONS: ClassVar[tuple[tuple[str, str, str], ...]] = ()

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading
        self._problem = Label(id="problem")
        self._problem.display = False

    def contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = Content(one_line(self._heading))
            yield from self.contents()
            yield self._problem
            with Horizontal(id="buttons"):
                for key, label, action in (*self.BUTTONS, ("Esc", "Close", "close")):
                    yield button(key, label, f"screen.{action}", id=action)

    def complain(self, error: AssistantError) -> None:
        self._problem.show(f"✗ {printable(str(error))}")
        self._problem.display = True

    def finish(self, outcome: Outcome | None) -> None:
        # A repeated key can arrive after the panel has gone.
        if self.is_active:
            self.dismiss(outcome)

    def action_close(self) -> None:
        self.finish(None)
