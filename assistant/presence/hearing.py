"""Decides where speech goes: into dictation, or to the agent as addressed or overheard text."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from assistant import events
from assistant.agent.agent import Agent
from assistant.agent.intake import Intake
from assistant.config import Settings
from assistant.feedback.feedback import Feedback
from assistant.listening.listener import Listener, Utterance
from assistant.listening.wake import after_wake_word
from assistant.presence.attention import Attention
from assistant.text import is_question
from assistant.threads import Tasks

if TYPE_CHECKING:
    from assistant.dictation.dictation import Dictation


class Hearing:
    """The listener's audience."""

    def __init__(
        self, agent: Agent, intake: Intake, feedback: Feedback, listen: Callable[["Hearing"], Listener]
    ) -> None:
        self._agent = agent
        self._intake = intake
        self._feedback = feedback
        self._attention = Attention()
        self._reply_awaited = False
        # The runs at work that were not addressed: their answers do not make the room's talk addressed.
        self._unaddressed: set[str] = set()
        # The latest one, whether or not it is still on.
        self.dictation: Dictation | None = None
        self._dictated_until = 0.0
        self._tasks = Tasks(lambda text: agent.emit(events.Error(text)))
        self.listener = listen(self)

    def anticipate(self, utterance: Utterance) -> None:
        if not self._is_dictated(utterance):
            self._intake.anticipate(*self._judge(utterance))

    def retract(self) -> None:
        self._intake.retract()

    def hear(self, utterance: Utterance) -> None:
        if self.dictation and self._is_dictated(utterance):
            self._tasks.start(self._dictate(self.dictation, utterance.text))
            return
        text, addressed = self._judge(utterance)
        if addressed:
            self._attention.close()
        trace_id = self._intake.submit(text, "voice", addressed, heard=utterance.text)
        if not addressed:
            self._unaddressed.add(trace_id)

    def stop(self) -> None:
        self._intake.stop_early()

    def waives_minimum(self) -> bool:
        now = self.listener.seconds
        # The reply has been spoken by the time that this is asked, so it may have started a little earlier.
        return self._reply_awaited and self._attention.covers(now - 3, now)

    async def settled(self) -> None:
        await self._agent.runner.idle(background=False)
        await self._tasks.idle()

    def toggle_microphone(self) -> None:
        self.listener.set_open(not self.listener.is_open)
        if self.listener.is_open:
            # Otherwise what is said over a reply would be held as the assistant's own voice.
            self._feedback.silence()

    def change_settings(self, settings: Settings) -> None:
        # A muted microphone stays muted between the other modes.
        involves_push = "push" in (settings.mode, self.listener.settings.mode)
        self.listener.settings = settings
        if involves_push:
            self.listener.set_open(settings.mode != "push")

    async def obey(self, command: str) -> str:
        """A command from the control socket."""
        name, _, output = command.partition(" ")
        if name == "dictate":
            if output:
                await self.set_dictation(False)
            await self.set_dictation(not self.listener.dictating, Path(output) if output else None)
            return "Dictation is on." if self.listener.dictating else "Dictation is off."
        self.toggle_microphone()
        return "The microphone is open." if self.listener.is_open else "The microphone is closed."

    async def set_dictation(self, on: bool, output: Path | None = None) -> None:
        from assistant.dictation.dictation import Dictation

        if on and not self.listener.dictating:
            dictation = Dictation(self._agent.emit, output)
            dictation.in_sight = self._feedback.in_sight
            await dictation.start()
            self.dictation, self.listener.dictating = dictation, True
        elif self.listener.dictating and not on:
            self._end_dictation()
            self._agent.emit(events.Dictation("off"))

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.Instruction(source="api"):
                self._unaddressed.add(event.trace_id)
            case events.Finished():
                self._unaddressed.discard(event.trace_id)
            case events.Question() | events.Approval():
                self._pay_attention(reply_awaited=True)
            case events.Answer() if event.trace_id not in self._unaddressed:
                self._pay_attention(reply_awaited=is_question(event.text))

    def _judge(self, utterance: Utterance) -> tuple[str, bool]:
        """The text without its wake word, and whether it is addressed."""
        settings = self.listener.settings
        if (rest := after_wake_word(utterance.text, settings.wake_words)) is not None:
            return rest, True
        awaited = self._attention.covers(utterance.started_seconds, utterance.ended_seconds)
        return utterance.text, utterance.pushed or settings.mode == "always" or awaited

    def _pay_attention(self, reply_awaited: bool) -> None:
        async def once_spoken() -> None:
            await self._feedback.idle()
            self._attention.open(self.listener.seconds)

        self._reply_awaited = reply_awaited
        self._attention.open(self.listener.seconds)
        if self.listener.settings.speak:
            self._tasks.start(once_spoken())

    def _is_dictated(self, utterance: Utterance) -> bool:
        """Speech that began as dictation is never a command, even if a hotkey ends dictation before its fuse fires."""
        return self.listener.dictating or utterance.started_seconds < self._dictated_until

    def _end_dictation(self) -> None:
        self.listener.dictating, self._dictated_until = False, self.listener.seconds

    async def _dictate(self, dictation: "Dictation", text: str) -> None:
        if not await dictation.take(text):
            self._end_dictation()
