"""Sends each utterance where it belongs: into dictation, or with its standing to the agent."""

import asyncio
from contextlib import aclosing
from dataclasses import replace

from assistant import events
from assistant.addressing import Addressing, Awaited, Request, Situation
from assistant.agent.runner import Runner
from assistant.desktop.recent_text import RecentText
from assistant.dictation.control import DictationControl
from assistant.feedback.feedback import Feedback
from assistant.listening.listener import Listener
from assistant.listening.utterances import FuseFired, SpeechPaused, SpeechRetracted, StopWord, TalkOvertaken, Utterance
from assistant.meetings.control import MeetingControl
from assistant.store.runs import Standing
from assistant.text import is_question
from assistant.threads import Tasks, in_thread

_WATCH_SECONDS = 2.0
# An approval can take a run up again long after it was spoken, but not after this many others.
_REMEMBERED_RUNS = 20


class Router:
    """Reads the listener's events. `dictation_only` ends listening when dictation ends, so nothing is ever run."""

    def __init__(
        self,
        listener: Listener,
        runner: Runner,
        feedback: Feedback,
        bus: events.EventBus,
        *,
        recent_text: RecentText | None = None,
        dictation_only: bool = False,
    ) -> None:
        self.listener = listener
        self._runner = runner
        self._feedback = feedback
        self._bus = bus
        self.dictation = DictationControl(
            listener, bus.emit, recent_text or RecentText(), ends_listening=dictation_only
        )
        self.dictation.set_in_sight(feedback.in_sight)
        self.meeting = MeetingControl(listener, bus.emit)
        self._addressing = Addressing()
        self._tasks = Tasks(lambda text: bus.emit(events.Error(text)))
        # The latest runs that speech started, by their ids.
        self._spoken: dict[str, tuple[Utterance, Request]] = {}
        self._call = ""
        self._shown_reason = ""
        # Whether the stop word under way has already silenced something, which is then all that it meant.
        self._silenced = False

    async def run(self) -> None:
        """Returns when the listener has ended, and what it heard is dealt with."""
        unsubscribe = self._bus.subscribe(self._follow_run)
        watching = asyncio.create_task(self._watch_the_room())
        try:
            async with aclosing(self.listener.events()) as heard:
                async for event in heard:
                    self.route(event)
                    if self.listener.fast and isinstance(event, FuseFired):
                        await self._idle()
            await self._idle()
        finally:
            unsubscribe()
            watching.cancel()
            await self._tasks.cancel()
            await self.meeting.stop()

    def route(self, event: events.Event) -> None:
        match event:
            case SpeechPaused(utterance) | FuseFired(utterance) if self._belongs_to_meeting(utterance):
                self._tasks.start(self._hear_in_meeting(utterance, fired=isinstance(event, FuseFired)))
            case StopWord() | events.Held() | events.Partial() if self.meeting.is_on and not self.listener.dictating:
                pass  # It is talk, or may be an echo of the call.
            case SpeechPaused(utterance) if not self.dictation.owns(utterance):
                self._runner.speculate(self._judge(utterance), silenced=self._silenced)
            case SpeechPaused():
                pass  # Typing cannot be dropped without a trace, so it waits for the fuse.
            case SpeechRetracted():
                self._silenced = False
                self._runner.retract()
            case FuseFired(utterance) if self.dictation.owns(utterance):
                self._tasks.start(self.dictation.take(utterance))
            case FuseFired(utterance):
                self._submit(utterance)
            case StopWord(over_own_voice=False):
                # The word may yet become "stop the pasta timer", so work is only canceled when the fuse fires.
                self._silenced = self._feedback.silence()
            case StopWord():
                self._feedback.silence()
                if self.listener.settings.mode != "wake":
                    self._runner.cancel(background=False)
            case TalkOvertaken(utterance):
                self._addressing.was_talk(utterance)
            case _:
                self._bus.emit(event)

    def toggle_microphone(self) -> None:
        self.listener.set_open(not self.listener.is_open)
        if self.listener.is_open:
            # Otherwise what is said over a reply would be held as the assistant's own voice.
            self._feedback.silence()

    def on_talk_key(self, purpose: events.KeyPurpose, is_down: bool) -> None:
        if not is_down:
            self.listener.release(purpose)
            return
        self.listener.press(purpose)
        self._feedback.stop_speaking()
        if purpose == "dictation":
            self._tasks.start(self.dictation.key_pressed())

    def _belongs_to_meeting(self, utterance: Utterance) -> bool:
        return self.meeting.owns(utterance) and not self.dictation.owns(utterance)

    async def _hear_in_meeting(self, utterance: Utterance, fired: bool) -> None:
        """Only the user's own addressed speech reaches the agent."""
        request = self._addressing.judge(utterance, replace(self._situation, meeting=True))
        if request.standing is not Standing.ADDRESSED:
            return
        if not request.text.strip():
            # It would make an instruction of whatever anyone says next.
            held = "in a meeting, the command must follow the wake word"
        else:
            held = "" if await self.meeting.check(utterance) else "it may have come from the loudspeakers"
        if fired and held:
            self._bus.emit(events.Held(utterance.text, held))
        elif fired:
            self._submit(utterance)

    def _submit(self, utterance: Utterance) -> None:
        request = self._judge(utterance)
        self._addressing.heard(request)
        if utterance.over_own_voice:
            self._feedback.stop_speaking()
        trace_id = self._runner.submit(request, "voice", heard=utterance.text, silenced=self._silenced)
        self._silenced = False
        self._addressing.awaits_answer(trace_id, utterance)
        self._spoken = dict([*self._spoken.items(), (trace_id, (utterance, request))][-_REMEMBERED_RUNS:])
        self._publish()

    def _judge(self, utterance: Utterance) -> Request:
        return self._addressing.judge(utterance, self._situation)

    @property
    def _situation(self) -> Situation:
        return Situation(self.listener.settings.mode, self.listener.settings.wake_words, self._call, self.meeting.is_on)

    def _follow_run(self, event: events.Event) -> None:
        """Tells addressing what became of the speech, and when something else came between."""
        if isinstance(event, events.Instruction) and event.source != "voice":
            self._addressing.heard(Request(event.text))
        elif isinstance(event, events.RunEvent) and event.trace_id in self._spoken:
            utterance, request = self._spoken[event.trace_id]
            if isinstance(event, events.ToolCall) and self._runner.standing_of(event.trace_id) is Standing.ALONE:
                self._addressing.was_new_request()
            match event:
                case events.Ignored(addressed=False, understood=True):
                    self._addressing.was_refused(utterance)
                case events.Ignored(addressed=False, reason=events.NOT_A_COMMAND):
                    self._addressing.was_talk(utterance)
                case events.Question() if not request.text.strip():
                    self._open_window(Awaited.INSTRUCTION, event.trace_id)
                case events.Question() | events.Approval():
                    self._open_window(Awaited.REPLY, event.trace_id)
                case events.Answer():
                    asks = event.by_model and is_question(event.text)
                    self._open_window(Awaited.REPLY if asks else Awaited.FOLLOW_UP, event.trace_id)
                case _:
                    return
        elif not isinstance(event, events.Meeting):
            return
        self._publish()

    def _open_window(self, awaited: Awaited, trace_id: str) -> None:
        async def once_spoken() -> None:
            await self._feedback.finish_speaking()
            self._addressing.finished_speaking(self.listener.seconds)
            self._publish()

        self._addressing.answered(awaited, trace_id, self.listener.seconds)
        if self.listener.settings.speak:
            self._tasks.start(once_spoken())

    async def _watch_the_room(self) -> None:
        """Notices a call, and a conversation that has ended. A recording has nothing to do with a call."""
        from assistant.desktop.calls import other_recorders

        while not self.dictation.ends_listening:
            if self.listener.audio is None and self.listener.is_open:
                self._call = next(iter(await in_thread(other_recorders)), "")
            self._publish()
            await asyncio.sleep(_WATCH_SECONDS)

    def _publish(self) -> None:
        """Tells the fuse whether a short reply is awaited, and the user whether the wake word is needed."""
        self.listener.reply_deadline_seconds = self._addressing.reply_deadline_seconds
        reason = self._addressing.why_wake_word(self._situation, self.listener.seconds)
        if reason != self._shown_reason:
            self._shown_reason = reason
            self._bus.emit(events.WakeWord(bool(reason), reason))

    async def _idle(self) -> None:
        await self._tasks.idle()  # In a meeting, one of them starts the run.
        await self._runner.idle(background=False)
        await self._tasks.idle()
