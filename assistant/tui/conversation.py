"""The main screen's widgets, and which of them each event goes to."""

import asyncio
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen

from assistant import events
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.threads import in_thread
from assistant.tui.activity import TaskBars, Timers
from assistant.tui.feed import CardFeed
from assistant.tui.guide import Welcome
from assistant.tui.hearing import Overheard, Preview
from assistant.tui.parts import button
from assistant.tui.prompt import MAX_HISTORY, KeyboardLine
from assistant.tui.status import StatusBar
from assistant.tui.wording import one_line

if TYPE_CHECKING:
    from assistant.app import Assistant

# Speech gets its card once something takes it, or after this long, so that ignored talk never flashes by.
_UNDECIDED_SECONDS = 0.4
_FOOTER = (
    ("^T", "Mic", "screen.microphone"),
    ("Tab", "Cards", "app.focus_next"),
    ("F1", "Help", "screen.help"),
    ("F2", "Memory", "screen.memory"),
    ("F3", "History", "screen.history"),
    ("F4", "Trace", "screen.trace"),
    ("^P", "More", "app.command_palette"),
    ("^Q", "Quit", "app.quit"),
)


class ConversationScreen(Screen[None]):
    AUTO_FOCUS = "KeyboardLine"

    # It loads after the first frame, and is there once `attached` is set.
    assistant: "Assistant"

    def __init__(self, settings: Settings, listen: bool) -> None:
        super().__init__()
        self.attached = asyncio.Event()
        self.welcome = Welcome(settings, listen)
        self.status = StatusBar(settings, listen)
        self.feed = CardFeed()
        self.timers = Timers()
        self.tasks = TaskBars()
        self.overheard = Overheard()
        self.preview = Preview()
        self.preview.display = listen
        self.prompt = KeyboardLine()
        self._undecided: dict[str, events.Instruction] = {}

    def compose(self) -> ComposeResult:
        yield from (self.status, self.feed, self.tasks, self.timers, self.overheard, self.preview, self.prompt)
        yield Horizontal(*(button(*each) for each in _FOOTER), id="footer")

    def on_mount(self) -> None:
        self.feed.add(self.welcome)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self.feed.restyle))

    def attach(self, assistant: "Assistant") -> None:
        self.assistant = assistant
        self.timers.follow(lambda: assistant.schedule.timers(assistant.context.now()))
        self.prompt.stored_lines = lambda: [
            run.text for run in assistant.runs.recent(MAX_HISTORY) if run.source == "keyboard"
        ]
        self.attached.set()

    def show(self, event: events.Event) -> None:
        match event:
            case events.RunEvent():
                self._show_run(event)
            case events.Partial() | events.Held() | events.Countdown():
                self.preview.show(event)
            case events.Microphone():
                self.status.show(event)
                self.preview.show(event)
            case events.Dictation():
                self.status.show(event)
                self.preview.show(event)
            case events.ChatModel():
                self.status.show(event)
            case events.TaskProgress():
                self._show_progress(event)
            case events.Alert() | events.Error() | events.Notice():
                self.feed.note(event)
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
