"""Wires the parts together, once. Front ends subscribe to `events` and call the methods here."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from assistant.addressing import Request
from assistant.agent.approvals import Approvals
from assistant.agent.chat.endpoints import configured_endpoint
from assistant.agent.chat.model import Model
from assistant.agent.continuation import Continuation
from assistant.agent.deciders.chat import ChatDecider
from assistant.agent.deciders.commands import CommandDecider
from assistant.agent.deciders.credentials import CredentialDecider
from assistant.agent.deciders.look_up import LookUpDecider
from assistant.agent.deciders.named import NamedToolDecider
from assistant.agent.deciders.reply import ReplyDecider
from assistant.agent.ending import Finisher
from assistant.agent.executor import Executor
from assistant.agent.loop import Loop
from assistant.agent.permissions import Permissions
from assistant.agent.recorder import Recorder
from assistant.agent.redaction import Redactor
from assistant.agent.runner import Runner
from assistant.agent.turn import MAX_INSTRUCTION_CHARACTERS
from assistant.commands.parser import Parser
from assistant.config import Mode, Settings, save_setting
from assistant.control import ControlCommands
from assistant.documents.library import Documents
from assistant.errors import AssistantError
from assistant.events import Error, Event, EventBus, Meeting, Microphone, Ready, Source, TaskProgress
from assistant.feedback.feedback import Feedback
from assistant.feedback.indicator import ListeningIndicator
from assistant.listening.listener import Listener
from assistant.listening.wake import after_wake_word
from assistant.locales import Language, Message
from assistant.meetings.transcripts import FOLDER as MEETINGS_FOLDER
from assistant.meetings.transcripts import Place
from assistant.memory.facts import Memory
from assistant.models.heap import keep_small
from assistant.service.alerts import Alerts
from assistant.service.calendars import keep_calendars_fresh
from assistant.service.instance import Instance, is_running
from assistant.service.upkeep import Upkeep
from assistant.store.database import Database
from assistant.store.runs import Runs, describe
from assistant.store.schedule import Schedule
from assistant.threads import Progress, Tasks, in_thread, progress_on_loop
from assistant.tools.context import Context, local_now
from assistant.tools.definition import Tool
from assistant.tools.loading import load_registry
from assistant.tools.mcp import McpTools
from assistant.tools.registry import BUILT_IN

if TYPE_CHECKING:
    from assistant.routing import Router
    from assistant.speech.transcription.formats import Transcript

_SPEECH_IMPORT_SECONDS = 0.35
_LAST_WORDS_SECONDS = 10
_COMPLETION_SECONDS = 600


class Assistant:
    """The application. Inside `async with` it answers instructions; `run` adds listening, alerts and upkeep."""

    def __init__(self, settings: Settings, now: Callable[[], datetime] = local_now) -> None:
        keep_small()
        self.now = now
        self.settings = settings
        self.events = EventBus()
        self.router: Router | None = None
        self._tasks = Tasks(self._report_problem)
        self._load_errors: list[str] = []
        self._rings_alerts = False
        emit, progress = self.events.emit, self._report_progress

        self.database = Database(settings.database_path)
        self.runs = Runs(self.database)
        self.schedule = Schedule(self.database)
        self.memory = Memory(self.database, progress)
        self.documents = Documents(self.database, progress)
        self.feedback = Feedback(settings, emit)

        self.registry = load_registry(settings, self._load_errors.append)
        self.mcp = McpTools(settings, self.registry, self._report_problem)
        self.parser = Parser(settings, self.registry, self._report_problem)
        self.context = context = Context(
            settings, self.database, self.registry, self.memory, self.documents,
            self._transcribe, self._will_ring, self.set_dictation, now,
            set_meeting=self.set_meeting, has_chat_model=self._has_chat_model,
        )  # fmt: skip

        redactor = Redactor(settings)
        self.model = Model(settings, emit, redactor, progress)
        completion = Tool(
            self.model.complete, "chat_model", effect="read", internal=True, timeout_seconds=_COMPLETION_SECONDS
        )
        self.registry.add(completion, BUILT_IN)
        self.chat = ChatDecider(context, self.model, redactor, self.mcp)

        self._recorder = recorder = Recorder(self.runs, redactor, emit)
        self.approvals = Approvals(recorder)
        permissions = Permissions(context, self.parser)
        self.executor = Executor(context, permissions, recorder, self.mcp)
        finisher = Finisher(self.executor, recorder, redactor)
        loop = Loop(self.executor, recorder, finisher, settings.max_steps)
        self.runner = Runner(loop, emit)
        self._continuation = Continuation(self.runner, loop, self.executor, finisher, recorder, self.approvals, emit)
        look_up = LookUpDecider(context, self.parser, self.executor)
        loop.deciders = [
            ReplyDecider(context, self.parser, self.runner, self.approvals, self._continuation, self.feedback),
            CommandDecider(context, self.parser, permissions, self.runner, self.model),
            CredentialDecider(self.registry, look_up),
            self.chat,
            look_up,
        ]
        self._upkeep = Upkeep(self._continuation, recorder, context)

    async def __aenter__(self) -> Self:
        self._progress = progress_on_loop(lambda *state: self.events.emit(TaskProgress(state[0], *state)))
        self._event_loop = asyncio.get_running_loop()
        for problem in self._load_errors:
            self._report_problem(problem)
        return self

    async def __aexit__(self, *_: object) -> None:
        self.runner.retract()
        self.runner.cancel()
        await self.runner.idle()
        await self._tasks.cancel()
        await self.mcp.close()
        await self.model.close()
        self._recorder.close()
        self.database.close()

    @property
    def listener(self) -> Listener | None:
        return self.router.listener if self.router else None

    async def run(
        self,
        listen: bool,
        audio: Path | None = None,
        fast: bool = False,
        *,
        must_listen: bool = False,
        previews: bool = False,
    ) -> None:
        """Runs until it is canceled or, with `audio`, until that is heard and dealt with.

        Where listening is impossible it says so and goes on for the keyboard, unless it `must_listen`.
        """
        async with self._services(is_live=audio is None) as has_microphone:
            self._tasks.start(self._upkeep.run())
            self._tasks.start(self._continuation.show_unfinished())
            try:
                if listen and not has_microphone:
                    raise AssistantError(
                        "Another assistant is running and has the microphone. Close it to listen here."
                    )
                if listen:
                    listener = Listener(self.settings, audio=audio, fast=fast)
                    listener.previews = previews
                    await self._listen(self._router_for(listener))
                    return
            except AssistantError as error:
                if must_listen:
                    raise
                self.events.emit(Microphone("unavailable", str(error)))
                self.events.emit(Error(str(error)))
            self._tasks.start(self.warm())
            await asyncio.Future()

    async def dictate(self, output: Path | None, audio: Path | None = None, fast: bool = False) -> None:
        """Listens with dictation on, and returns when that ends. Canceled, it first writes the sentence under way."""
        async with self._sole_listener(audio, fast) as listener:
            router = self._router_for(listener, dictation_only=True)
            await router.dictation.switch(True, output)
            listening = asyncio.create_task(self._listen(router))
            try:
                await asyncio.shield(listening)
            finally:
                listener.finish()
                await asyncio.wait([listening], timeout=_LAST_WORDS_SECONDS)
                listening.cancel()

    async def take_down(self, place: Place, audio: Path | None = None, fast: bool = False) -> None:
        """Listens with a meeting on, and returns when that ends. Canceled, it first writes what was said."""
        async with self._sole_listener(audio, fast) as listener:
            self.router = router = self._router_for(listener)

            async def finish() -> None:
                await self.idle(background=False)
                listener.finish()

            def finish_when_off(event: Event) -> None:
                if isinstance(event, Meeting) and event.state == "off" and self.router:
                    self._tasks.start(finish())

            self.events.subscribe(finish_when_off)
            await self.set_meeting(True, place)
            await self._listen(router)

    async def warm(self) -> None:
        """Loads now what the first instructions would wait for."""
        # A named endpoint gets no request until there is addressed text for it.
        endpoint = configured_endpoint(self.settings) or next(iter(await self.model.endpoints()), None)
        self.model.announce(endpoint)
        await in_thread(self.registry.warm)
        self._tasks.start(self.mcp.connect())
        for warm in (self.parser.warm, self.memory.warm, self.documents.warm, self.parser.train):
            await in_thread(warm)
        if endpoint:
            await self.model.warm()

    async def tidy(self) -> None:
        """What `run` does every minute, for a command that does not stay running."""
        await self._upkeep.tidy()
        await self.idle()

    def submit(self, text: str, source: Source = "keyboard") -> str:
        """Addressed text. A wake word is allowed, as in a misheard instruction that was corrected."""
        wake_words = [word for word in self.settings.wake_words if word.casefold() in text.casefold()]
        rest = after_wake_word(text, wake_words) if wake_words else None
        return self.runner.submit(Request(rest or text), source, heard=text)

    def run_tool(self, name: str, args: dict[str, Any]) -> str:
        request = Request(describe(name, args)[:MAX_INSTRUCTION_CHARACTERS])
        return self.runner.submit(request, "keyboard", deciders=[NamedToolDecider(name, args, self.registry, self.mcp)])

    async def idle(self, *, background: bool = True) -> None:
        await self.runner.idle(background=background)

    async def approve(self, step_id: str, approved: bool, source: Source = "keyboard") -> None:
        await self._continuation.approve(step_id, approved, source)

    async def retry(self, trace_id: str, step_id: str | None = None, args: dict[str, Any] | None = None) -> None:
        await self._continuation.retry(trace_id, step_id, args)

    def cancel(self, trace_id: str | None = None) -> None:
        """With no id, whatever is being said or done in the foreground."""
        if trace_id is None:
            self.feedback.silence()
            self.runner.cancel(background=False)
        elif not self.runner.cancel(trace_id):
            self._tasks.start(self._continuation.withdraw(trace_id))

    def keep_waiting(self, step_id: str) -> None:
        self.executor.deadline_of(step_id).lift()

    def abort(self, step_id: str) -> None:
        self.executor.deadline_of(step_id).abort()

    async def continue_conversation(self, trace_id: str) -> None:
        await in_thread(self._recorder.conversation.choose, trace_id)

    def toggle_microphone(self) -> None:
        self._listening().toggle_microphone()

    async def set_dictation(self, on: bool) -> None:
        await self._listening().dictation.switch(on)

    async def set_meeting(self, on: bool, place: Place = "auto", language: Language = "") -> Message:
        if not self.router or self.router.dictation.ends_listening:
            raise AssistantError(Message("meetings.not_listening"))
        if not on:
            return await self.router.meeting.stop()
        told = await self.router.meeting.start(self.now(), place, language)
        self._tasks.start(in_thread(self.documents.folders.add, self.settings.home / MEETINGS_FOLDER))
        return told

    def set_mode(self, mode: Mode) -> None:
        save_setting(self.settings.home, "mode", mode)
        self.settings = replace(self.settings, mode=mode)
        if self.listener:
            self.listener.set_mode(mode)

    async def install_chat_model(self) -> None:
        await self.model.install_embedded()
        self.settings = replace(self.settings, llm_url="local", llm_model="")

    def set_in_sight(self, in_sight: bool) -> None:
        """Whether the assistant's own window has the focus."""
        self.feedback.in_sight = in_sight
        if self.router:
            self.router.dictation.set_in_sight(in_sight)

    @asynccontextmanager
    async def _services(self, *, is_live: bool) -> AsyncIterator[bool]:
        """Yields whether it may listen. A recording leaves the lock and the alerts to an assistant that is live."""
        instance, commands = Instance(self.settings.home), ControlCommands(self._listening, self.set_meeting)
        unsubscribe = self.events.subscribe(self.feedback.on_event)
        try:
            may_listen = not is_live or await instance.start(commands.handle)
            self._tasks.start(self.feedback.run())
            if is_live:
                self._rings_alerts = True
                self._tasks.start(Alerts(self.schedule, self.events, self.now).run())
                self._tasks.start(keep_calendars_fresh(self.database, self.now, self.events.emit))
            yield may_listen
        finally:
            self._rings_alerts = False
            unsubscribe()
            await self._tasks.cancel()
            await instance.close()

    @asynccontextmanager
    async def _sole_listener(self, audio: Path | None, fast: bool) -> AsyncIterator[Listener]:
        """For a command that has already found no running assistant to hand its work to."""
        async with self._services(is_live=audio is None) as has_microphone:
            if not has_microphone:
                raise AssistantError("Another assistant is just starting. Try again in a moment.")
            yield Listener(self.settings, audio=audio, fast=fast)

    def _router_for(self, listener: Listener, *, dictation_only: bool = False) -> "Router":
        # A typed command should not wait for the imports of dictation and meetings.
        from assistant.routing import Router

        recent = self.context.recent_text
        return Router(
            listener, self.runner, self.feedback, self.events, recent_text=recent, dictation_only=dictation_only
        )

    async def _listen(self, router: "Router") -> None:
        from assistant.dictation.talk_keys import watch_talk_keys

        def warm_when_ready(event: Event) -> None:
            # After the speech model, which must not wait for any of this.
            if isinstance(event, Ready) and not router.listener.dictating:
                self._tasks.start(self.warm())

        async def warm_commands() -> None:
            # Once its imports are done, the speech model loads on one core and leaves Python free.
            await asyncio.sleep(_SPEECH_IMPORT_SECONDS)
            await in_thread(self.registry.warm)
            await in_thread(self.parser.warm)

        if not router.listener.dictating:
            self._tasks.start(warm_commands())
        unsubscribe = self.events.subscribe(warm_when_ready)
        self.router, self.feedback.own_voice = router, router.listener.own_voice
        indicator = ListeningIndicator(router.listener, self.feedback)
        stop_indicating = self.events.subscribe(indicator.on_event)
        beside = Tasks(self._report_problem)
        if router.listener.audio is None:
            beside.start(indicator.run())
            if not router.dictation.ends_listening:
                beside.start(watch_talk_keys(self.settings, router.on_talk_key, self.events.emit))
        try:
            await router.run()
        finally:
            self.router = None
            stop_indicating()
            await beside.cancel()
            unsubscribe()
        await self.idle()
        await self.feedback.idle()

    async def _has_chat_model(self) -> bool:
        return bool(await self.model.endpoints())

    def _listening(self) -> "Router":
        if not self.router:
            raise AssistantError("This assistant is not listening. Start 'assistant' with a microphone.")
        return self.router

    def _transcribe(self, path: Path, progress: Progress) -> "Transcript":
        from assistant.speech.transcription.job import transcribe

        return transcribe(path, settings=self.settings, progress=progress)

    def _will_ring(self) -> bool:
        return self._rings_alerts or is_running(self.settings.home)

    def _report_progress(self, label: str, done: float, total: float) -> None:
        self._progress(label, done, total)

    def _report_problem(self, text: str) -> None:
        """From any thread; deferred, so that a front end that is still subscribing hears of it."""
        self._event_loop.call_soon_threadsafe(self.events.emit, Error(text))
