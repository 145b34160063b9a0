"""Shows events on the command line, as text or as JSON lines."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from assistant import events
from assistant.app import Assistant
from assistant.cli.output import note, progress_bar, results_only, show, warn
from assistant.config import Settings
from assistant.locales import language_of, say
from assistant.store.runs import describe
from assistant.text import short_reply
from assistant.threads import Progress, in_thread


class EventPrinter:
    """Answers, questions, approvals and alerts are results; the rest is progress."""

    def __init__(self, as_json: bool, progress: Progress) -> None:
        self.failed = False
        self.closed_pipe = False
        self.approvals: dict[str, events.Approval] = {}
        self._as_json = as_json
        self._progress = progress
        self._on_terminal = sys.stdout.isatty()
        # What was streamed of each answer. Only a terminal gets pieces: a pipe gets the checked whole.
        self._streamed: dict[str, str] = {}
        self._owner = asyncio.current_task()

    def on_event(self, event: events.Event) -> None:
        try:
            self._follow(event)
        except BrokenPipeError:
            if self._owner and not self.closed_pipe:
                self.closed_pipe = True
                self._owner.cancel()

    def _follow(self, event: events.Event) -> None:
        match event:
            case events.Approval():
                self.approvals[event.id] = event
            case events.Resumed() | events.ToolResult():
                self.approvals.pop(event.id, None)
            case events.Finished():
                self.failed |= event.outcome == "failed"
            case events.TaskProgress() if event.total:
                self._progress(event.text, event.done, event.total)
            case events.Error():
                warn(event.text)
        if not self._as_json:
            self._as_text(event)
        elif not event.transient:
            show(event.to_json())

    def _as_text(self, event: events.Event) -> None:
        match event:
            case events.Delta() if self._on_terminal:
                self._streamed[event.trace_id] = self._streamed.get(event.trace_id, "") + event.text
                show(event.text, end="")
            case events.Answer() | events.Question():
                streamed = self._streamed.pop(event.trace_id, "")
                show("" if streamed.rstrip().endswith(event.text) else "\n" * bool(streamed) + event.text)
                for source in event.sources if isinstance(event, events.Answer) else ():
                    if source.partition(" # ")[0] not in event.text:
                        show(f"Source: {source}")
                if isinstance(event, events.Answer) and event.by_model and not event.actions:
                    note(say(language_of(event.text), "chat.no_action"))
            case events.Approval():
                show(f"Approve {describe(event.tool, event.args)}? {event.reason} Answer yes or no.")
            case events.Alert():
                show(event.text)
            case events.Finished() if self._streamed.pop(event.trace_id, ""):
                show("")
            case _ if text := _as_progress(event):
                note(text)


def _as_progress(event: events.Event) -> str:
    match event:
        case events.Ready():
            return "Ready."
        case events.Instruction(source="voice"):
            return f"> {event.text}"
        case events.Held():
            return f"Held ({event.reason}): {event.text}"
        case events.Ignored(addressed=False, understood=True):
            return f'Ignored: {event.reason}. To run it, say the wake word and "do it".'
        case events.Ignored(addressed=False):
            return f"Ignored: {event.reason}. Say the wake word first to send it."
        case events.WakeWord():
            return f"The wake word is needed: {event.reason}." if event.needed else "The wake word is no longer needed."
        case events.Recalled() if event.memories:
            return f"  memories: {'; '.join(event.memories)}"
        case events.Plan():
            return "Plan: " + ", ".join(step.partition("(")[0] for step in event.steps)
        case events.ToolCall():
            return f"  {describe(event.tool, event.args)[:200]}"
        case events.TaskProgress(total=0):
            return f"  {event.text} (task {event.id})"
        case events.Dictation():
            return f"Dictation {event.state}. {event.text}"
        case events.Notice() | events.Meeting():
            return event.text
    return ""


@asynccontextmanager
async def session(settings: Settings, as_json: bool) -> AsyncIterator[tuple[Assistant, EventPrinter]]:
    """An assistant whose events are printed. What a tool prints goes to standard error, away from the results."""
    with ExitStack() as stack:
        printer = EventPrinter(as_json, stack.enter_context(progress_bar()))
        stack.enter_context(results_only())
        assistant = Assistant(settings)
        unsubscribe = assistant.events.subscribe(printer.on_event)
        try:
            async with assistant:
                yield assistant, printer
                unsubscribe()
                await assistant.tidy()
        finally:
            if printer.closed_pipe:
                raise BrokenPipeError


async def finish(assistant: Assistant, printer: EventPrinter) -> int:
    """Waits for the work, asking for approvals where there is a terminal to ask. Returns the exit status."""
    while True:
        await assistant.idle(background=False)
        if not printer.approvals:
            await assistant.idle()  # Background work may yet need one.
        if not (printer.approvals and sys.stdin.isatty() and (reply := await in_thread(sys.stdin.readline))):
            break
        await assistant.approve(next(iter(printer.approvals)), short_reply(reply) == "yes")
    await assistant.idle()
    if printer.approvals:
        note("It waits 30 minutes for 'assistant ask yes' or 'assistant ask no'. No answer is a denial.")
    return int(printer.failed)
