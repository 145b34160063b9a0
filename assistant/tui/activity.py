"""Timers, what is ringing, and background tasks, which stay in view while the cards scroll."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.events import Click
from textual.message import Message

from assistant import events
from assistant.errors import AssistantError
from assistant.threads import in_thread
from assistant.tui.parts import MUTED, Label, bar, button, first_of
from assistant.tui.today import TodayPanel
from assistant.tui.wording import one_line, stopwatch
from assistant.wording import duration

if TYPE_CHECKING:
    from assistant.store.schedule import Timer

# A timer set by another process shows within this time.
_IDLE_POLL_SECONDS = 2.0
_SHOWN_TIMERS = 6
_SHOWN_TASKS = 3


class Timers(Label):
    """The running timers: on a line of their own, or in the side panel while that is open."""

    def __init__(self, panel: TodayPanel) -> None:
        super().__init__()
        self.display = False
        self._panel = panel
        self._changed = asyncio.Event()

    def look_now(self) -> None:
        self._changed.set()

    @work(name="timers")
    async def follow(self, read: Callable[[], list["Timer"]]) -> None:
        while True:
            self._changed.clear()
            timers = []
            # The assistant's own poll reports a database that cannot be read.
            with contextlib.suppress(AssistantError):
                timers = sorted(await in_thread(read), key=lambda timer: (timer.paused, timer.remaining_seconds))
            self._draw(timers)
            running = timers and not timers[0].paused
            with contextlib.suppress(TimeoutError):
                # Waking just after the digits change keeps the count from skipping one.
                async with asyncio.timeout(timers[0].remaining_seconds % 1 + 0.01 if running else _IDLE_POLL_SECONDS):
                    await self._changed.wait()

    def _draw(self, timers: list["Timer"]) -> None:
        parts = [*map(_timer, timers)]
        if self._panel.display:
            self._panel.show_timers(parts)
        else:
            line = Content("    ").join(first_of(parts, _SHOWN_TIMERS))
            self.show(
                line, resize=not isinstance(self.content, Content) or line.cell_length != self.content.cell_length
            )
        self.display = bool(timers) and not self._panel.display


def _timer(timer: "Timer") -> Content:
    time_left = stopwatch(timer.remaining_seconds)
    clock = (f"‖ {time_left} paused", MUTED) if timer.paused else (f"◷ {time_left}", "bold $text-accent")
    return Content.assemble(clock, " ", one_line(timer.name or duration(timer.seconds, timer.language), 30))


class RingingBar(Horizontal):
    """An alarm or a timer, for as long as it rings."""

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._text = Label(id="ringing")

    def compose(self) -> ComposeResult:
        yield from (self._text, button("Esc", "Dismiss", "screen.stop"), button("^S", "Snooze", "screen.snooze"))

    def show(self, alert: events.Alert) -> None:
        self._text.show(f"Ringing: {one_line(alert.text)}", resize=False)
        self.display = True


class TaskBars(Label):
    """The progress of each background step and download."""

    @dataclass
    class Chosen(Message):
        step_id: str

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._running_tasks: dict[str, events.TaskProgress] = {}
        self._downloads: set[str] = set()

    def progress(self, event: events.TaskProgress, *, is_download: bool) -> None:
        self._running_tasks[event.id] = event
        if is_download:
            self._downloads.add(event.id)
        self._draw()

    def end_downloads(self) -> None:
        """A download that fails sends no last report. One that goes on is back with its next."""
        while self._downloads:
            self.end(self._downloads.pop())

    def end(self, task_id: str) -> None:
        if self._running_tasks.pop(task_id, None):
            self._draw()

    async def on_click(self, click: Click) -> None:
        if chosen := list(self._running_tasks)[click.y : click.y + 1]:
            self.post_message(self.Chosen(chosen[0]))

    def _draw(self) -> None:
        lines = first_of([*map(_task, self._running_tasks.values())], _SHOWN_TASKS)
        self.show(Content("\n").join(lines), resize=len(lines) != self.size.height)
        self.display = bool(lines)


def _task(task: events.TaskProgress) -> Content:
    fraction = min(1, task.done / task.total) if task.total else 0
    share = f" {fraction:4.0%} " if task.total else "    … "
    return Content.assemble(bar(fraction, 16, "$text-primary"), (share, MUTED), one_line(task.text))
