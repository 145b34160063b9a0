"""A long column of blocks that costs no more than the few in view."""

from bisect import bisect_right
from itertools import accumulate, zip_longest
from typing import Generic, TypeVar

from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from assistant.tui.painter import Line

Block = TypeVar("Block")

_BLANK = Line(Strip([]))


class BlockScroll(ScrollView, Generic[Block]):
    """Keeps each block's lines, redraws a stale block only once it is in view, and follows the end unless scrolled up.

    A widget for each block would make every layout, and so every keypress, slower as the day goes on.
    """

    def __init__(self) -> None:
        super().__init__()
        self.blocks: dict[Block, list[Line]] = {}
        self.following = True
        self._stale: set[Block] = set()
        self._order: list[Block] = []
        self._tops = [0]
        self._shown: list[Strip] = []
        self._scheduled = False
        self._settling = False

    def draw(self, block: Block) -> list[Line]:
        raise NotImplementedError

    def touch(self, *blocks: Block) -> None:
        """Adds the blocks or marks them as changed. Many changes in a row are drawn once."""
        for block in blocks:
            self.blocks.setdefault(block, [_BLANK])
        self._stale.update(blocks)
        if not self._scheduled:
            self._scheduled = True
            self.call_later(self.settle)

    def drop(self, block: Block) -> None:
        del self.blocks[block]
        self._stale.discard(block)
        self.touch()

    def lines_of(self, block: Block) -> list[Line]:
        if block in self._stale:
            self._stale.remove(block)
            self.blocks[block] = [*self.draw(block), _BLANK]
        return self.blocks[block]

    def top_of(self, block: Block) -> int:
        return self._tops[self._order.index(block)]

    def line_at(self, y: int) -> tuple[Block | None, Line]:
        """`y` counts from the top of the view."""
        y += self.scroll_offset.y
        number = bisect_right(self._tops, y) - 1
        block = self._order[number] if 0 <= number < len(self._order) else None
        if block is None or y - self._tops[number] >= len(lines := self.blocks.get(block, [])):
            return None, _BLANK
        return block, lines[y - self._tops[number]]

    def settle(self) -> None:
        self._scheduled = False
        if self._settling or not self.size:
            return
        self._settling = True
        self._place()
        while stale := [block for block in self._in_view() if block in self._stale]:
            self.lines_of(stale[-1])
            self._place()
        self._settling = False
        shown, self._shown = self._shown, [self.line_at(y)[1].strip for y in range(self.size.height)]
        for y, (old, new) in enumerate(zip_longest(shown, self._shown)):
            if old is None or new is None or old != new:
                self.refresh_line(self.scroll_offset.y + y)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._settling:
            self.following = new_value >= self.max_scroll_y
            self.touch()

    def render_line(self, y: int) -> Strip:
        return self.line_at(y)[1].strip.crop_extend(0, self.size.width, None).apply_style(self.visual_style.rich_style)

    def _in_view(self) -> list[Block]:
        top = self.scroll_offset.y
        return self._order[bisect_right(self._tops, top) - 1 : bisect_right(self._tops, top + self.size.height)]

    def _place(self) -> None:
        """What the user has scrolled to stays where it is while blocks above it change."""
        first = next((block for block in self._in_view() if block in self.blocks), None)
        offset = self.scroll_offset.y - self.top_of(first) if first is not None else 0
        self._order = list(self.blocks)
        self._tops = [0, *accumulate(map(len, self.blocks.values()))]
        self.virtual_size = Size(0, self._tops[-1])
        y = self.max_scroll_y if self.following else offset + (self.top_of(first) if first is not None else 0)
        self.scroll_to(y=y, animate=False, force=True)
