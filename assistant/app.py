"""Wires the parts together, once. Front ends subscribe to `events` and call the methods here."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from assistant.agent.agent import Agent
from assistant.agent.continuation import Continuation
from assistant.agent.intake import Intake
from assistant.commands.parser import Parser
from assistant.config import Mode, Settings, save_setting
from assistant.documents.library import Documents
from assistant.errors import AssistantError
from assistant.events import Error, Event, EventBus, Microphone, Ready, Source, TaskProgress
from assistant.feedback.feedback import Feedback
from assistant.listening.listener import Listener
from assistant.listening.wake import after_wake_word
from assistant.memory.facts import Memory
from assistant.models.heap import keep_small
from assistant.presence.hearing import Hearing
from assistant.service.alerts import ring_alerts
from assistant.service.instance import Instance, is_running
from assistant.service.upkeep import keep_tidy, tidy
from assistant.store.database import Database
from assistant.store.runs import Runs
from assistant.store.schedule import Schedule
from assistant.threads import Progress, Tasks, in_thread, progress_on_loop
from assistant.tools.context import Context, local_now
from assistant.tools.loading import load_registry

if TYPE_CHECKING:
    from assistant.speech.transcription.formats import Transcript


class Assistant:
    """Use it with `async with`. It answers as soon as that is entered; `stay` adds listening and alerts."""

    def __init__(self, settings: Settings, now: Callable[[], datetime] = local_now) -> None:
        keep_small()
        self.now = now
        self.settings = settings
        self.events = EventBus()
        self.database = Database(settings.database_path)
        self.runs = Runs(self.database)
        self.schedule = Schedule(self.database)
        self.memory = Memory(self.database, self._report_progress)
        self.documents = Documents(self.database, self._report_progress)
        self._load_errors: list[str] = []
        self.registry = load_registry(settings, self._load_errors.append)
        self.context = Context(
            settings, self.database, self.registry, self.memory, self.documents,
            self._transcribe, self._will_ring, self.set_dictation, now,
        )  # fmt: skip
        self.feedback = Feedback(settings, self.events.emit, self._own_voice)
        parser = Parser(settings, self.registry, self._report_progress, self._report_problem)
        self.agent = Agent(self.context, self.events.emit, parser, self._report_progress, self._report_problem)
        self._continuation = Continuation(self.agent)
        self.intake = Intake(self.agent, self._continuation, self.feedback.silence, lambda: self.settings.mode)
        self._hearing: Hearing | None = None
        self._staying = False
        self._tasks = Tasks(lambda text: self.events.emit(Error(text)))

    async def __aenter__(self) -> Self:
        self._progress = progress_on_loop(lambda *state: self.events.emit(TaskProgress(state[0], *state)))
        self._loop = asyncio.get_running_loop()
        for problem in self._load_errors:
            self._report_problem(problem)
        return self

    async def __aexit__(self, *_: object) -> None:
        self.intake.retract()
        await self.agent.close()
        await self._tasks.cancel()
        self.database.close()

    @property
    def listener(self) -> Listener | None:
        return self._hearing.listener if self._hearing else None

    async def stay(
        self,
        listen: bool,
        audio: Path | None = None,
        fast: bool = False,
        *,
        insist: bool = False,
        previews: bool = False,
    ) -> None:
        """Runs until it is canceled or, with `audio`, until that is heard and dealt with.

        Where listening is impossible it says so and goes on for the keyboard, unless it is to `insist`.
        """
        instance = Instance(self.settings.home)
        unsubscribe = self.events.subscribe(self._on_event)
        try:
            # A file needs no microphone, so it leaves the lock to an assistant that does.
            is_first = audio is not None or await instance.start(lambda command: self._listening().obey(command))
            self._staying = audio is None
            self._tasks.start(self.feedback.run())
            self._tasks.start(ring_alerts(self.schedule, self.events.emit, self.agent.recorder.queue))
            self._tasks.start(keep_tidy(self.agent, self._continuation))
            self._tasks.start(self._continuation.show_unfinished())
            try:
                if listen and not is_first:
                    raise AssistantError(
                        "Another assistant is running and has the microphone. Close it to listen here."
                    )
                if listen:
                    await self._listen(audio, fast, previews)
                    return
            except AssistantError as error:
                if insist:
                    raise
                self.events.emit(Microphone("unavailable", str(error)))
                self.events.emit(Error(str(error)))
            self._tasks.start(self.agent.warm())
            await asyncio.Future()
        finally:
            self._staying = False
            unsubscribe()
            await self._tasks.cancel()
            await instance.close()

    async def tidy(self) -> None:
        """What `stay` does every minute, for a command that does not stay."""
        await tidy(self.agent, self._continuation)
        await self.idle()

    def submit(self, text: str, source: Source = "keyboard") -> str:
        """Addressed text. A wake word is allowed, as in a misheard instruction that was corrected."""
        wake_words = [word for word in self.settings.wake_words if word.casefold() in text.casefold()]
        rest = after_wake_word(text, wake_words) if wake_words else None
        return self.intake.submit(rest or text, source, heard=text)

    def run_tool(self, name: str, args: dict[str, Any]) -> str:
        return self.intake.run_tool(name, args)

    async def idle(self, *, background: bool = True) -> None:
        await self.agent.runner.idle(background=background)

    async def approve(self, step_id: str, approved: bool, source: Source = "keyboard") -> None:
        await self._continuation.approve(step_id, approved, source)

    async def retry(self, trace_id: str, step_id: str | None = None, args: dict[str, Any] | None = None) -> None:
        await self._continuation.retry(trace_id, step_id, args)

    def cancel(self, trace_id: str | None = None) -> None:
        """With no id, whatever is being said or done in the foreground."""
        if trace_id is None:
            self.intake.stop()
        elif not self.agent.runner.cancel(trace_id):
            self._tasks.start(self._continuation.withdraw(trace_id))

    def keep_waiting(self, step_id: str) -> None:
        self.agent.executor.deadline_of(step_id).lift()

    def abort(self, step_id: str) -> None:
        self.agent.executor.deadline_of(step_id).abort()

    async def continue_conversation(self, trace_id: str) -> None:
        await in_thread(self.agent.conversation.choose, trace_id)

    def toggle_microphone(self) -> None:
        self._listening().toggle_microphone()

    async def set_dictation(self, on: bool) -> None:
        await self._listening().set_dictation(on)

    def set_mode(self, mode: Mode) -> None:
        save_setting(self.settings.home, "mode", mode)
        self.settings = replace(self.settings, mode=mode)
        if self._hearing:
            self._hearing.change_settings(self.settings)

    def set_in_sight(self, in_sight: bool) -> None:
        self.feedback.in_sight = in_sight
        if self._hearing and self._hearing.dictation:
            self._hearing.dictation.in_sight = in_sight

    async def _listen(self, audio: Path | None, fast: bool, previews: bool) -> None:
        self._hearing = Hearing(
            self.agent, self.intake, self.feedback,
            lambda audience: Listener(self.settings, self.events.emit, audience, audio=audio, fast=fast),
        )  # fmt: skip
        self._hearing.listener.previews = previews
        try:
            await self._hearing.listener.run()
            await self._hearing.settled()
        finally:
            self._hearing = None
        await self.idle()
        await self.feedback.idle()

    def _on_event(self, event: Event) -> None:
        self.feedback.on_event(event)
        if self._hearing:
            self._hearing.on_event(event)
        if isinstance(event, Ready):
            # After the speech model, which must not wait for any of this.
            self._tasks.start(self.agent.warm())

    def _listening(self) -> Hearing:
        if not self._hearing:
            raise AssistantError("This assistant is not listening. Start 'assistant' with a microphone.")
        return self._hearing

    def _transcribe(self, path: Path, progress: Progress) -> "Transcript":
        from assistant.speech.transcription.job import transcribe

        return transcribe(path, settings=self.settings, progress=progress)

    def _will_ring(self) -> bool:
        return self._staying or is_running(self.settings.home)

    def _own_voice(self, text: str) -> AbstractContextManager[None]:
        return self.listener.own_voice(text) if self.listener else nullcontext()

    def _report_progress(self, label: str, done: float, total: float) -> None:
        self._progress(label, done, total)

    def _report_problem(self, text: str) -> None:
        """From any thread; deferred, so that a front end that is still subscribing hears of it."""
        self._loop.call_soon_threadsafe(self.events.emit, Error(text))
