"""The conversation: cards and notes, a cursor over their rows, and the controls that act on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from rich.style import Style
from textual import events as ui
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message

from assistant import events
from assistant.tui.cards import Card, FeedNote
from assistant.tui.controls import Control, Used
from assistant.tui.guide import Opening
from assistant.tui.painter import STYLE_NAMES, Line, Painter
from assistant.tui.rows import FeedRow, card_rows, note_row
from assistant.tui.scroll import BlockScroll
from assistant.tui.wording import MARKS

Entry = Card | FeedNote | Opening

MAX_ENTRIES = 1_000
_TICK_SECONDS = 0.2


class CardFeed(BlockScroll[Entry], can_focus=True):
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"feed--{name}" for name in STYLE_NAMES}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("enter", "open"),
    ]

    @dataclass
    class LinkOpened(Message):
        link: str

    def __init__(self) -> None:
        super().__init__()
        self.cards: dict[str, Card] = {}
        self.selection: tuple[Card, str] | None = None
        self.raw = False
        self._opened: dict[Card, set[str]] = {}
        self._painter: Painter | None = None

    @property
    def latest(self) -> Card | None:
        return next((card for card in reversed(self.cards.values()) if not card.is_reply), None)

    def on_mount(self) -> None:
        self._ticker = self.set_interval(_TICK_SECONDS, self._tick, pause=True)

    def add(self, entry: Entry) -> None:
        if isinstance(entry, Card):
            if entry.trace_id in self.cards:
                self.discard(self.cards[entry.trace_id])
            if self.latest:
                self.touch(self.latest)
            self.cards[entry.trace_id] = entry
        self.touch(entry)
        if len(self.blocks) > MAX_ENTRIES:
            self.discard(next((old for old in self.blocks if not _is_live(old)), entry))

    def discard(self, entry: Entry) -> None:
        if isinstance(entry, Card):
            del self.cards[entry.trace_id]
            self._opened.pop(entry, None)
            if self.selection and self.selection[0] is entry:
                self.selection = None
        self.drop(entry)

    def note(self, event: events.Alert | events.Error | events.Notice) -> None:
        last = next(reversed(self.blocks), None)
        if isinstance(last, FeedNote) and last.event == event:
            last.event, last.times = event, last.times + 1
            self.touch(last)
        else:
            self.add(FeedNote(event))

    def apply(self, event: events.RunEvent) -> None:
        if event.trace_id not in self.cards:
            self.add(Card(event.trace_id, started_at=event.time))
        card = self.cards[event.trace_id]
        card.apply(event)
        self._ticker.resume()
        if card.is_reply and self.latest:
            self.touch(self.latest)
        # After its first piece, a streaming answer is drawn by the ticker.
        if not isinstance(event, events.Delta) or card.answer == event.text:
            self.touch(card)

    def use(self, control: Control) -> None:
        """Acts on the selection or, without one, on what asks for it."""
        offers = [(card, row) for card, row in self._candidates() if control in row.controls]
        if not offers:
            return
        card, row = offers[0]
        certain = len(offers) == 1 or self.selection == (card, row.key)
        if control in (Control.APPROVE, Control.DENY) and not (certain and self._shows_buttons(row)):
            # A verdict is never given on something out of sight, or on a guess between several.
            self.select(card, row.key)
        else:
            self.post_message(Used(control, card, row.step))

    def draw(self, block: Entry) -> list[Line]:
        if self._painter is None:
            styles = {name: self._own_style(f"feed--{name}") for name in STYLE_NAMES}
            self._painter = Painter(self.scrollable_content_region.width - 1, styles)
        if isinstance(block, Card):
            rows, edge = self._rows(block), MARKS[block.outcome][1]
        else:
            rows, edge = [note_row(block)] if isinstance(block, FeedNote) else block.rows(), ""
        paint = self._painter.lines
        return [line for row in rows for line in paint(row, edge, selected=self.selection == (block, row.key))]

    def action_move(self, by: int) -> None:
        if self.selection is None:
            if self.latest:
                self.select(self.latest, "instruction")
            return
        cards = list(self.cards.values())
        number = cards.index(self.selection[0])
        near = [
            (card, row.key) for card in cards[max(0, number - 1) : number + 2] for row in self._rows(card) if row.key
        ]
        position = near.index(self.selection if self.selection in near else (cards[number], "instruction")) + by
        if 0 <= position < len(near):
            self.select(*near[position])
        else:
            self.scroll_relative(y=by, animate=False)

    def action_open(self) -> None:
        for card, row in self._candidates():
            if self.selection == (card, row.key):
                if row.link:
                    self.post_message(self.LinkOpened(row.link))
                else:
                    self._opened.setdefault(card, set()).symmetric_difference_update({row.key})
                    self.select(card, row.key)
                return

    def on_click(self, click: ui.Click) -> None:
        offset = click.get_content_offset(self)
        card, line = self.line_at(offset.y) if offset else (None, None)
        if not (offset and isinstance(card, Card) and line and line.row):
            return
        for control, columns in line.buttons:
            if offset.x in columns:
                self.post_message(Used(control, card, line.row.step))
                return
        if line.row.key:
            self.select(card, line.row.key)
            self.action_open()

    def focus_on_click(self) -> bool:
        # Gaining the focus selects a row, which would move the lines under the pointer.
        return False

    def on_focus(self) -> None:
        if self.selection is None:
            self.action_move(0)

    def on_blur(self) -> None:
        if self.selection:
            self.touch(self.selection[0])
        self.selection = None

    def on_resize(self) -> None:
        if self._painter and self._painter.width != self.scrollable_content_region.width - 1:
            self.restyle()
        self.touch()

    def restyle(self) -> None:
        self._painter = None
        self.touch(*self.blocks)

    def _own_style(self, component: str) -> Style:
        """Only what the stylesheet sets for it, so that styles can be layered, with its colours blended."""
        own, blended = self.get_component_rich_style(component, partial=True), self.get_component_rich_style(component)
        return own + Style.from_color(own.color and blended.color, own.bgcolor and blended.bgcolor)

    def _rows(self, card: Card) -> list[FeedRow]:
        return list(card_rows(card, self._opened.get(card, ()), latest=card is self.latest, raw=self.raw))

    def _candidates(self) -> Iterator[tuple[Card, FeedRow]]:
        """The rows that a key may act on, likeliest first."""
        selected = [self.selection[0]] if self.selection else []
        latest = self.latest
        asking = [card for card in reversed(self.cards.values()) if card is latest or _is_live(card)]
        for card in dict.fromkeys(selected + asking):
            rows = self._rows(card)
            chosen = [row for row in rows if self.selection == (card, row.key)]
            others = [row for row in rows if (row.urgent or row.key == "instruction") and row not in chosen]
            yield from ((card, row) for row in chosen + others)

    def _shows_buttons(self, row: FeedRow) -> bool:
        lines = (self.line_at(y)[1] for y in range(self.size.height))
        return any(line.buttons and line.row and line.row.step is row.step for line in lines)

    def select(self, card: Card, key: str) -> None:
        if self.selection:
            self.touch(self.selection[0])
        self.selection = (card, key)
        self.screen.set_focus(self, scroll_visible=False)
        self.touch(card)
        spanned = [y for y, line in enumerate(self.lines_of(card)) if line.row and line.row.key == key] or [0]
        self.settle()
        top, height = self.top_of(card) + spanned[0], len(spanned)
        # Of a row taller than the view, the end is shown: its buttons are there.
        hidden = max(0, height - self.size.height)
        self.scroll_to_region(Region(0, top + hidden, 1, height - hidden), animate=False, immediate=True)

    def _tick(self) -> None:
        if busy := [card for card in self.cards.values() if card.busy]:
            self.touch(*busy)
        else:
            self._ticker.pause()


def _is_live(entry: Entry) -> bool:
    return isinstance(entry, Card) and (entry.busy or entry.waiting)
