"""The main screen's widgets, and which of them each event goes to."""

import asyncio
import contextlib
import time
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen

from assistant import events
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.threads import in_thread
from assistant.tui.activity import RingingBar, TaskBars, Timers
from assistant.tui.completion import abilities
from assistant.tui.day import read_day
from assistant.tui.feed import CardFeed
from assistant.tui.guide import Opening, wake_word
from assistant.tui.hearing import Overheard, Preview, WakeWordLine
from assistant.tui.parts import button
from assistant.tui.prompt import MAX_HISTORY, KeyboardLine
from assistant.tui.status import StatusBar
from assistant.tui.today import TodayPanel
from assistant.tui.wording import one_line

if TYPE_CHECKING:
    from assistant.app import Assistant

# Speech gets its card once something takes it, or after this long, so that ignored talk never flashes by.
_UNDECIDED_SECONDS = 0.4
# From this width on, the side panel leaves the cards 64 columns.
_WIDE_COLUMNS = 100
_FOOTER = (
    ("^T", "Mic", "screen.microphone"),
    ("Tab", "Cards", "screen.cards"),
    ("F1", "Help", "screen.help"),
    ("F2", "Memory", "screen.memory"),
    ("F3", "History", "screen.history"),
    ("F8", "Today", "screen.today"),
    ("^P", "More", "app.command_palette"),
    ("^Q", "Quit", "app.quit"),
)


class ConversationScreen(Screen[None]):
    """Lays out the main screen, and shows the assistant's events in it."""

    AUTO_FOCUS = "KeyboardLine"

    # It loads after the first frame, and is there once `attached` is set.
    assistant: "Assistant"

    def __init__(self, settings: Settings, listen: bool) -> None:
        super().__init__()
        self.attached = asyncio.Event()
        # The first frame is drawn before the database is read.
        self.opening = Opening(settings, listen, is_first_run=not settings.database_path.exists())
        self.status = StatusBar(settings, listen)
        self.feed = CardFeed()
        self.today = TodayPanel()
        self.timers = Timers(self.today)
        self.ringing = RingingBar()
        self.wake_word = WakeWordLine(wake_word(settings))
        self.tasks = TaskBars()
        self.overheard = Overheard()
        self.preview = Preview()
        self.preview.display = listen
        self.prompt = KeyboardLine()
        self._opened_at = time.time()
        self._undecided: dict[str, events.Instruction] = {}

    def compose(self) -> ComposeResult:
        yield from (self.status, Horizontal(self.feed, self.today, id="body"), self.tasks, self.timers, self.ringing)
        yield from (self.wake_word, self.overheard, self.preview, self.prompt)
        yield Horizontal(*(button(*each) for each in _FOOTER), id="footer")

    def on_mount(self) -> None:
        self.feed.add(self.opening)
        self.place_panel()
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self.feed.restyle))

    def attach(self, assistant: "Assistant") -> None:
        self.assistant = assistant
        self.timers.follow(lambda: assistant.schedule.timers(assistant.context.now()))
        self.prompt.stored_lines = lambda: [
            run.text for run in assistant.runs.recent(MAX_HISTORY) if run.source == "keyboard"
        ]
        self.prompt.completer.abilities = abilities(assistant.registry)
        self.prompt.learn()
        self.today.follow(partial(read_day, assistant.context))
        self.attached.set()

    def on_resize(self) -> None:
        self.place_panel()

    def on_descendant_focus(self) -> None:
        self.place_panel()

    def place_panel(self, *, opening: bool = False) -> None:
        """On a narrow screen, the side panel is there only while it has the focus."""
        is_wide = self.app.size.width >= _WIDE_COLUMNS
        if (is_open := is_wide or opening or self.focused is self.today.todos) != self.today.display:
            self.today.display = self.opening.beside_panel = is_open
            self.timers.look_now()
            self.redraw_opening()

    async def on_today_panel_read(self, read: TodayPanel.Read) -> None:
        opening, day = self.opening, read.day
        if not opening.is_read:
            with contextlib.suppress(AssistantError):
                runs = await in_thread(self.assistant.runs.recent, len(self.feed.cards) + 1)
                has_history = any(run.started_at < self._opened_at for run in runs)
                opening.is_first_run = not (has_history or (not runs and (day.agenda or day.todos)))
        opening.day, opening.is_read = day, True
        self.redraw_opening()

    def redraw_opening(self) -> None:
        if self.opening in self.feed.blocks:
            self.feed.touch(self.opening)

    def show(self, event: events.Event) -> None:
        match event:
            case events.RunEvent():
                self._show_run(event)
            case events.Partial() | events.Held() | events.Countdown():
                self.preview.show(event)
            case events.Microphone():
                self.wake_word.explain(event)
                self.status.show(event)
                self.preview.show(event)
            case events.Dictation():
                self.status.show(event)
                self.preview.show(event)
            case events.ChatModel() | events.TalkKey():
                self.status.show(event)
            case events.Meeting():
                self.status.show(event)
                # A command's own answer says the same.
                if not any(card.busy for card in self.feed.cards.values()):
                    self.feed.note(events.Notice(event.text))
            case events.WakeWord():
                self.wake_word.explain(event)
            case events.AlertEnded():
                self.ringing.display = False
            case events.TaskProgress():
                self._show_progress(event)
            case events.Alert() | events.Error() | events.Notice():
                self.feed.note(event)
                if isinstance(event, events.Alert):
                    self.today.look_now()
                    if event.keeps_ringing:
                        self.ringing.show(event)
                if isinstance(event, events.Error):
                    self.tasks.end_downloads()
                if not (self.is_active and self.feed.following):
                    self.app.notify(one_line(event.text), markup=False)

    def drop_erased(self, keep: str = "") -> None:
        """What was forgotten leaves the screen and the input history as it left the database."""

        def is_erased(trace_id: str) -> bool:
            try:
                self.assistant.runs.get(trace_id)
            except AssistantError:
                return True
            return False

        async def drop() -> None:
            resting = [card.trace_id for card in self.feed.cards.values() if not card.busy and card.trace_id != keep]
            for trace_id in await in_thread(lambda: list(filter(is_erased, resting))):
                if card := self.feed.cards.get(trace_id):
                    self.feed.discard(card)

        self.prompt.forget()
        self.run_worker(drop(), "drop erased cards")

    def _show_run(self, event: events.RunEvent) -> None:
        trace_id = event.trace_id
        match event:
            case events.Instruction(source="voice") if trace_id not in self.feed.cards:
                self.preview.clear()
                self._undecided[trace_id] = event
                self.set_timer(_UNDECIDED_SECONDS, lambda: self._reveal(trace_id))
            case events.Ignored(addressed=False):
                self._undecided.pop(trace_id, None)
                if card := self.feed.cards.get(trace_id):
                    self.feed.discard(card)
                self.overheard.add(event)
            case events.Finished(outcome="ignored") if trace_id not in self.feed.cards:
                pass
            case _:
                self._reveal(trace_id)
                self.feed.apply(event)
        if isinstance(event, events.ToolResult):
            self.tasks.end(event.id)
            self.timers.look_now()
            self.today.look_now()
            if event.tool in ("forget", "note_erase", "history_erase") and event.status == "success":
                self.drop_erased(keep=trace_id)
        elif isinstance(event, events.Approval) and not (self.is_active and self.feed.following):
            self.app.notify(f"{one_line(event.tool)} needs your approval.", severity="warning", markup=False)

    def _reveal(self, trace_id: str) -> None:
        if instruction := self._undecided.pop(trace_id, None):
            self.overheard.display = False
            self.feed.apply(instruction)

    def _show_progress(self, event: events.TaskProgress) -> None:
        step = next((card.steps[event.id] for card in self.feed.cards.values() if event.id in card.steps), None)
        if step.status != "running" if step else event.done >= event.total > 0:
            self.tasks.end(event.id)
        else:
            self.tasks.progress(event, is_download=step is None)
