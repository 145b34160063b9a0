"""Turns rows into the lines of the feed."""

import functools
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme
from textual.strip import Strip

from assistant.tui.controls import Control
from assistant.tui.rows import FeedRow

STYLE_NAMES = ("primary", "success", "warning", "error", "muted", "link", "code", "button", "key", "selected")

_GUTTER_CELLS = 2
_KEPT_BLOCKS = 1024
_MARKDOWN_STYLES = {
    "muted": ("block_quote", "hr", "link_url", "table.border"),
    "primary": ("list", "item.bullet", "item.number", "link", "table.header", "h1", "h2", "h3", "h4"),
    "code": ("code",),
}


@dataclass(frozen=True)
class Line:
    strip: Strip
    row: FeedRow | None = None
    # Each button on the line, with the columns that it covers.
    buttons: tuple[tuple[Control, range], ...] = ()


class Painter:
    """For one width and one theme."""

    def __init__(self, width: int, styles: Mapping[str, Style]) -> None:
        markdown = {f"markdown.{part}": styles[name] for name, parts in _MARKDOWN_STYLES.items() for part in parts}
        markdown |= {f"markdown.h{level}": styles["primary"] + Style(bold=True) for level in range(1, 5)}
        self.width = width
        self._styles = styles
        self._console = Console(theme=Theme({**styles, **markdown}), markup=False, emoji=False, highlight=False)
        self._render_once = functools.lru_cache(_KEPT_BLOCKS)(self._render)

    def lines(self, row: FeedRow, edge_style: str, *, selected: bool) -> Iterator[Line]:
        edge = Segment("▶ " if selected else "▎ " if edge_style else "  ", self._styles.get(edge_style))
        margin = [edge, Segment(" " * row.indent)]
        width = max(8, self.width - _GUTTER_CELLS - row.indent)
        if row.title is not None:
            for segments in self._title(row.title, row, width):
                marked = Segment.apply_style(segments, self._styles["selected"]) if selected else segments
                yield Line(Strip([*margin, *marked]), row)
                margin[0] = Segment("▎ " if edge_style else "  ", edge.style)
            margin.append(Segment("  "))
            width -= 2
        for part in row.body:
            render: Callable[..., list[list[Segment]]] = (
                self._render_once if isinstance(part, Hashable) else self._render
            )
            yield from (Line(Strip(margin + segments), row) for segments in render(part, width))
        yield from self._buttons(row, row.controls if selected else row.urgent, margin)

    def _title(self, title: Text, row: FeedRow, width: int) -> list[list[Segment]]:
        room = max(4, width - cell_len(row.aside) - 2)
        if not row.wraps:
            title.truncate(room, overflow="ellipsis")
        lines = self._render(title, room)
        lines[0] = [*Segment.adjust_line_length(lines[0], room), Segment(f"  {row.aside}", self._styles["muted"])]
        return lines

    def _buttons(self, row: FeedRow, controls: tuple[Control, ...], margin: list[Segment]) -> Iterator[Line]:
        strip = Strip(margin)
        buttons: list[tuple[Control, range]] = []
        for control in controls:
            label = control.label_on(is_step=row.step is not None)
            button = Strip([Segment(f" {control.shown_key}", self._styles["key"]), Segment(f" {label} ")])
            if buttons and strip.cell_length + button.cell_length > self.width:
                yield Line(strip, row, tuple(buttons))
                strip, buttons = Strip(margin), []
            buttons.append((control, range(strip.cell_length, strip.cell_length + button.cell_length)))
            strip = Strip.join([strip, button.apply_style(self._styles["button"]), Strip.blank(1)])
        if buttons:
            yield Line(strip, row, tuple(buttons))

    def _render(self, part: RenderableType, width: int) -> list[list[Segment]]:
        return self._console.render_lines(part, self._console.options.update_width(width), pad=False)
