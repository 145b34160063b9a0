"""What reaches a user who is not looking at the screen: sounds, notifications and spoken replies."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from assistant import events
from assistant.config import Settings
from assistant.errors import AssistantError
from assistant.listening.own_voice import OwnVoice
from assistant.locales import Language, language_of, say
from assistant.threads import Tasks, in_thread, progress_on_loop

if TYPE_CHECKING:
    from assistant.feedback.cues import Cue
    from assistant.feedback.narrator import Narrator, Reply

_CUES: dict[events.Outcome, Cue] = {
    "done": "done",
    "partial": "failed",
    "failed": "failed",
    "ignored": "failed",
    "question": "heard",
    "approval": "heard",
}
# A run that is over by then gets one sound, not two.
_HEARD_AFTER_SECONDS = 0.3
# Long enough to say "stop" into.
_BETWEEN_RINGS_SECONDS = 1.5


@dataclass
class _Run:
    language: Language = "en"
    # Speech gets the sound for "heard", but only at the first sign that it was meant for the assistant.
    unacknowledged: bool = False
    silenced: bool = False
    reply: Reply | None = None


class Feedback:
    """Subscribe `on_event` to the events, and keep `run()` going beside them."""

    def __init__(self, settings: Settings, emit: events.Emit) -> None:
        self.in_sight = True
        self._settings = settings
        self._emit = emit
        # Every sound is played through it, so that the microphone does not take one for the user.
        self.own_voice = OwnVoice(time.monotonic)
        self._runs: dict[str, _Run] = {}
        self._sentences: deque[str] = deque()
        self._speech: asyncio.Task[None] | None = None
        self._ringing: asyncio.Task[None] | None = None
        self._tasks = Tasks(self._report)
        self._sounding = asyncio.Lock()
        self._reported: set[str] = set()

    async def run(self) -> None:
        """Gets the voice ready. When it is cancelled, so is everything that is being played."""
        try:
            if self._settings.speak:
                self._tasks.start(self._narrator().warm())
            await asyncio.Future()
        finally:
            await self._tasks.cancel()

    async def idle(self) -> None:
        await self._tasks.idle()

    async def finish_speaking(self) -> None:
        if self._speech:
            await asyncio.wait([self._speech])

    @property
    def is_sounding(self) -> bool:
        return self._ringing is not None or (self._speech is not None and not self._speech.done())

    def silence(self) -> bool:
        """Cuts off ringing, speech and what is still to come of the same replies. True if there was any."""
        if rang := self._stop_ringing():
            self._emit(events.AlertEnded())
        return self.stop_speaking() or rang

    def stop_speaking(self) -> bool:
        """The same for speech alone."""
        for run in self._runs.values():
            run.silenced = run.reply is not None
        self._sentences.clear()
        speech, self._speech = self._speech, None
        return speech is not None and speech.cancel()

    def sound(self, cue: Cue) -> None:
        """Plays it if the screen is out of sight."""
        if not self.in_sight and self._settings.sounds:
            self._tasks.start(self._play(cue))

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.Alert():
                self._notify(event.text)
                if not event.keeps_ringing:
                    self._tasks.start(self._play("alert"))
                elif not self._ringing:
                    self._ringing = self._tasks.start(self._ring())
                self._say(_Run(), event.text)
            case events.AlertEnded():
                self._stop_ringing()
            case events.Error() | events.Dictation(state="paused") if not self.in_sight:
                self._notify(event.text)
            case events.Instruction() if event.source != "api":
                self._runs[event.trace_id] = _Run(language_of(event.text), event.source == "voice")
            case events.Ignored(addressed=False):
                self._runs.pop(event.trace_id, None)
            case events.RunEvent() if event.trace_id in self._runs:
                self._follow(self._runs[event.trace_id], event)

    def _follow(self, run: _Run, event: events.RunEvent) -> None:
        if run.unacknowledged:
            run.unacknowledged = False
            if not self.in_sight and self._settings.sounds:
                self._tasks.start(self._acknowledge(event.trace_id, run))
        match event:
            case events.Delta():
                self._say(run, event.text, complete=False)
            case events.Answer() | events.Question():
                self._tell(run, event.text)
            case events.Approval():
                self._tell(run, _request(event, run.language, self._settings.wake_words))
            case events.Finished():
                del self._runs[event.trace_id]
                if event.outcome == "approval":
                    self._runs[event.trace_id] = _Run(run.language)
                if not run.reply and event.outcome in _CUES:
                    self.sound(_CUES[event.outcome])

    def _tell(self, run: _Run, text: str) -> None:
        self._say(run, text)
        if not self.in_sight:
            self._notify(text)

    async def _acknowledge(self, trace_id: str, run: _Run) -> None:
        await asyncio.sleep(_HEARD_AFTER_SECONDS)
        if self._runs.get(trace_id) is run and not run.reply:
            await self._play("heard")

    async def _ring(self) -> None:
        while True:
            await self._play("alert")
            await asyncio.sleep(_BETWEEN_RINGS_SECONDS)

    def _stop_ringing(self) -> bool:
        """True as well where there is no speaker, since the alert still waited for an answer."""
        ringing, self._ringing = self._ringing, None
        if ringing:
            ringing.cancel()
        return ringing is not None

    async def _play(self, cue: Cue) -> None:
        from assistant.feedback.cues import RATE, pitches_of, sound_of

        async with self._sounding:
            await self.own_voice.play(sound_of(cue), RATE, pitches=pitches_of(cue))

    def _notify(self, text: str) -> None:
        if self._settings.notifications:
            from assistant.desktop.notifications import notify

            self._tasks.start(in_thread(notify, "Assistant", text))

    def _say(self, run: _Run, text: str, complete: bool = True) -> None:
        if not self._settings.speak or run.silenced:
            return
        from assistant.feedback.narrator import Reply

        run.reply = run.reply or Reply()
        self._sentences += run.reply.finish(text) if complete else run.reply.extend(text)
        if self._sentences and (self._speech is None or self._speech.done()):
            self._speech = self._tasks.start(self._speak())

    async def _speak(self) -> None:
        try:
            async with self._sounding:
                await self._narrator().read(self._sentences)
        except AssistantError:
            self._sentences.clear()
            raise

    def _narrator(self) -> Narrator:
        from assistant.feedback.narrator import Narrator

        progress = progress_on_loop(lambda *state: self._emit(events.TaskProgress("voice", *state)))
        return Narrator(self._settings.voice, self.own_voice, progress)

    def _report(self, trouble: str) -> None:
        """A missing speaker or voice is reported once, and holds nothing up."""
        if trouble not in self._reported:
            self._reported.add(trouble)
            self._emit(events.Notice(trouble))


def _request(approval: events.Approval, language: Language, wake_words: Sequence[str]) -> str:
    """Names all that would be approved, since the listener may see no screen."""
    values = [each for value in approval.args.values() for each in (value if isinstance(value, list) else [value])]
    step = f"{approval.tool.replace('_', ' ')}: {', '.join(map(str, values))}".rstrip(": .。")
    if approval.key_only or (approval.needs_wake_word and not wake_words):
        return say(language, "agent.approve_with_key", step=step)
    if approval.needs_wake_word:
        wake_word = max(wake_words, key=lambda word: language_of(word) == language).capitalize()
        return say(language, "agent.approve_with_wake_word", step=step, wake_word=wake_word)
    return say(language, "agent.approve", step=step)
