"""Small pieces that several widgets share."""

from typing import Any

from textual.content import Content
from textual.events import Click
from textual.widgets import Static

METER_CELLS = 8
MUTED = "$foreground 65%"


class Label(Static):
    """Text that is never markup, redrawn only when it changes. A click runs its action, if it has one."""

    ALLOW_SELECT = False

    def __init__(self, text: str | Content = "", action: str = "", **options: Any) -> None:
        super().__init__(text, markup=False, **options)
        self._action = action
        self.set_class(bool(action), "clickable")

    def show(self, text: str | Content, *, resize: bool = True) -> None:
        content = Content(text) if isinstance(text, str) else text
        if not (isinstance(self.content, Content) and content.is_same(self.content)):
            self.update(content, layout=resize)

    async def on_click(self, click: Click) -> None:
        if self._action:
            click.stop()
            await self.run_action(self._action)


def key_label(key: str, label: str) -> Content:
    return Content.assemble((key, "bold $text-accent"), f" {label}")


def button(key: str, label: str, action: str, id: str | None = None) -> Label:
    return Label(key_label(key, label), action, id=id, classes="button")


def first_of(lines: list[Content], most: int) -> list[Content]:
    """The first lines, and then how many are left out."""
    more = len(lines) - most
    return [*lines[:most], Content.styled(f"and {more} more", MUTED)] if more > 0 else lines


def bar(fraction: float, cells: int, style: str) -> Content:
    filled = round(min(1.0, max(0.0, fraction)) * cells)
    return Content.assemble(("━" * filled, style), ("─" * (cells - filled), "$foreground 25%"))


def meter(level: float) -> Content:
    lit = round(level * METER_CELLS)
    return Content.assemble(("▁▂▃▄▅▆▇█"[:lit], "$text-success"), ("·" * (METER_CELLS - lit), "$foreground 30%"))
