"""The keyboard line. Nothing but the user's own keys ever changes it."""

import contextlib
from collections.abc import Callable
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.events import Key, Paste
from textual.geometry import Size
from textual.reactive import Reactive
from textual.widgets import Input

from assistant.errors import AssistantError
from assistant.text import printable
from assistant.threads import in_thread
from assistant.tui.completion import Completer, fit_to_offer

MAX_HISTORY = 200


class Field(Input):
    """An input that pastes every line, and whose steady cursor costs nothing while idle."""

    # It has no scrollbar, so its length need not lay out the screen on every key.
    virtual_size = Reactive(Size(0, 0))

    def on_mount(self) -> None:
        self.cursor_blink = False
        self.select_on_focus = False

    async def on_key(self, key: Key) -> None:
        # Textual runs a binding after letters that were typed later, so a fast Backspace could take the wrong one.
        active = None if key.is_printable else self.screen.active_bindings.get(key.key)
        if active and active.node is self:
            key.stop()
            await self.run_action(active.binding.action)

    def validate_value(self, value: str) -> str:
        return printable(value).replace("\n", " ").replace("\t", " ")

    def _on_paste(self, event: Paste) -> None:
        event.text = " ".join(event.text.splitlines())


class KeyboardLine(Field):
    """Where instructions are typed. Its history is the stored conversation, so what is forgotten is gone here too."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "recall(1)"),
        Binding("down", "recall(-1)"),
    ]

    def __init__(self) -> None:
        self.completer = Completer()
        super().__init__(placeholder="Type an instruction, or help", suggester=self.completer)
        self.stored_lines: Callable[[], list[str]] = list
        self._typed: list[str] = []
        # While browsing: the draft, then earlier lines, newest first.
        self._browsed: list[str] = []
        self._position = 0

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        # These keys belong to the cards.
        return action != "cut" and not action.startswith(("page_", "scroll_"))

    async def action_submit(self) -> None:
        if text := self.value.strip():
            self.post_message(self.Submitted(self, text))
            self._typed = [text, *self._typed[:MAX_HISTORY]]
            self.learn([text])
        self.value, self._position = "", 0

    def forget(self) -> None:
        self._typed, self._browsed, self._position = [], [], 0
        self.completer.history = []
        self.learn()

    @work(name="completions")
    async def learn(self, lines: list[str] | None = None) -> None:
        """Offers these lines, or else the stored ones, as completions."""
        with contextlib.suppress(AssistantError):
            fresh = await in_thread(lambda: fit_to_offer(lines or self.stored_lines()))
            self.completer.history = list(dict.fromkeys(fresh + self.completer.history))[:MAX_HISTORY]

    def take_completion(self) -> bool:
        """False if there is none to take."""
        if whole := self.has_focus and self.cursor_at_end and self.completer.complete(self.value):
            self.value, self.cursor_position = whole, len(whole)
        return bool(whole)

    async def action_recall(self, by: int) -> None:
        if self._position == 0:
            try:
                stored = await in_thread(self.stored_lines)
            except AssistantError:
                stored = []
            self._browsed = ["", *dict.fromkeys(self._typed + stored)]
        self._browsed[self._position] = self.value
        self._position = min(max(0, self._position + by), len(self._browsed) - 1)
        self.value = self._browsed[self._position]
        self.cursor_position = len(self.value)
