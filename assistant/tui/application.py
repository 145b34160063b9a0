"""The Textual application: it runs the assistant for as long as the screen is open."""

import asyncio
import gc
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events as ui
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.theme import Theme

from assistant import events
from assistant.config import Settings, save_setting
from assistant.errors import suggestion
from assistant.threads import in_thread
from assistant.tui.home import Home

if TYPE_CHECKING:
    from assistant.app import Assistant

_CLOSING_SECONDS = 3
_COMMANDS = (
    ("Mute or unmute", "^T  In push mode, start and stop talking", "microphone"),
    ("Listening mode", "F6  What speech without the wake word may do", "modes"),
    ("Microphone", "F5  Choose the input device", "devices"),
    ("Dictation", "Start or stop typing speech into the focused window", "dictation"),
    ("Ignored speech", "Send something that was ignored a moment ago", "ignored"),
    ("Chat model", "Download one that runs on this machine, for open questions", "chat_model"),
    ("Today", "F8  The agenda, timers and to-dos", "today"),
    ("Take down a meeting", "F10  Start or stop writing who says what", "meeting"),
    ("Meetings", "F11  Transcripts, live or past", "meetings"),
    ("Raw calls", "F9  Show steps as calls, or in plain words", "raw_calls"),
    ("Memory", "F2  Search, edit and forget", "memory"),
    ("History", "F3  Search, and continue a conversation", "history"),
    ("Trace", "F4  The steps and timings of each run", "trace"),
    ("Help", "F1  Every key", "help"),
)


@dataclass
class Happened(Message, bubble=False):
    event: events.Event


class AssistantApp(App[None]):
    TITLE = "Assistant"
    CSS_PATH = "style.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "microphone", priority=True),
        Binding("f7", "light_or_dark", priority=True),
        Binding("ctrl+q,ctrl+c", "quit", priority=True),
    ]

    def __init__(self, settings: Settings, *, listen: bool) -> None:
        # Textual's own answer to NO_COLOR is shades of grey, unless it uses the terminal's palette.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._settings = settings
        self.animation_level = "none"
        self._listen = listen
        self._running_assistant: asyncio.Task[None] | None = None
        self.failure: Exception | None = None

    def get_default_screen(self) -> Screen[None]:
        self.home = Home(self._settings, self._listen)
        return self.home

    def on_mount(self) -> None:
        wanted = self._settings.theme
        if self.no_color:
            self.theme = "ansi-dark"
        elif wanted in self.available_themes:
            self.theme = wanted
        else:
            hint = suggestion(wanted, self.available_themes)
            self.post_message(Happened(events.Error(f"There is no theme '{wanted}'.{hint} ^P lists them.")))
        self._saved_theme = self.theme
        self.theme_changed_signal.subscribe(self, self._save_theme)
        # Loading competes with drawing, so it starts once the first frame is out.
        self.home.call_after_refresh(self._start)

    async def on_unmount(self) -> None:
        """The assistant ends its runs and closes its database before the process goes."""
        if self._running_assistant:
            self._running_assistant.cancel()
            await asyncio.wait([self._running_assistant], timeout=_CLOSING_SECONDS)

    def on_happened(self, happened: Happened) -> None:
        self.home.show(happened.event)

    async def on_event(self, event: ui.Event) -> None:
        typing = isinstance(event, ui.Paste) or (isinstance(event, ui.Key) and event.is_printable)
        is_tick = isinstance(event, ui.Key) and event.key == "space" and self.focused is self.home.today.todos
        if typing and not is_tick and self.focused in (self.home.feed, self.home.today.todos):
            self.home.set_focus(self.home.prompt)
        await super().on_event(event)

    def watch_app_focus(self, focused: bool) -> None:
        self.home.request("report focus", lambda: self.home.assistant.set_in_sight(focused))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is self.home:
            for title, hint, action in _COMMANDS:
                yield SystemCommand(title, hint, partial(self.home.run_action, action))
        yield SystemCommand("Light or dark", "F7", self.action_light_or_dark)
        yield SystemCommand("Theme", "Choose among all themes", self.search_themes)
        yield SystemCommand("Quit", "^Q", self.exit)

    def action_microphone(self) -> None:
        self.home.action_microphone()

    def action_light_or_dark(self) -> None:
        if not self.no_color:
            self.theme = "textual-light" if self.current_theme.dark else "textual-dark"

    def _start(self) -> None:
        self._running_assistant = asyncio.create_task(self._run_assistant(), name="assistant")

    async def _run_assistant(self) -> None:
        try:
            async with await in_thread(_load, self._settings) as assistant:
                assistant.events.subscribe(self._receive)
                self.home.attach(assistant)
                await assistant.run(self._listen, previews=True)
        except Exception as error:
            self.failure = error
            self.exit()

    def _receive(self, event: events.Event) -> None:
        if isinstance(event, events.Level):
            # These never cease, and a message for each would cost more than the meter.
            self.home.status.show_level(event.level)
        else:
            self.post_message(Happened(event))

    def _save_theme(self, theme: Theme) -> None:
        if theme.name != self._saved_theme:
            self._saved_theme = theme.name
            self.home.request("save theme", partial(save_setting, self._settings.home, "theme", theme.name))


def _load(settings: Settings) -> "Assistant":
    from assistant.app import Assistant

    assistant = Assistant(settings)
    # All that exists now stays to the end. Each full collection would walk it while a key waits.
    gc.freeze()
    return assistant
