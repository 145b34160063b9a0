"""One meeting: hears the microphone and the system's sound, and has both written down."""

import asyncio
import math
from collections.abc import Iterable

from assistant import events
from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.errors import AssistantError
from assistant.listening.blocks import AudioBlock, AudioGap
from assistant.listening.listener import Listener
from assistant.listening.utterances import Utterance
from assistant.locales import Message
from assistant.meetings.echo import EARLIEST_ECHO_SAMPLES, LATEST_ECHO_SAMPLES, CallEcho, may_be_from
from assistant.meetings.scribe import HeardStretch, Scribe, holds_speech, read_played
from assistant.meetings.stretches import Stretches
from assistant.meetings.system_sound import WATCH_SECONDS, follow_system_sound
from assistant.meetings.timeline import Timeline
from assistant.meetings.transcripts import Place
from assistant.meetings.writer import TranscriptWriter
from assistant.models.cache import is_cached
from assistant.models.heap import release_freed_memory
from assistant.speech.choices import PARAKEET
from assistant.speech.recogniser import NOT_UNDERSTOOD
from assistant.speech.speakers.pieces import PieceFinder
from assistant.speech.windows import SpeechWindow
from assistant.threads import Tasks, in_thread, no_progress

LONGEST_HOURS = 8
MOST_MINUTES_BEHIND = 15
_FAILURES_TOLD_OF = 2
# After talk, a command can start once the microphone has been quiet for this long.
_QUIET_SECONDS = 0.4
# A word that is cut out of its sentence is often misread.
_CONTEXT_SECONDS = 2.0


class MeetingSession:
    """It stands between the microphone and the listener, which so hears no echo of the call."""

    def __init__(
        self, listener: Listener, emit: events.Emit, writer: TranscriptWriter, place: Place, hears_system: bool
    ) -> None:
        self._listener = listener
        self._emit = emit
        self._writer = writer
        self._place = place
        self._hears_system = hears_system
        # A recording's clock starts with its first block.
        self._origin_seconds = 0.0 if listener.audio and not listener.recogniser_name else listener.seconds
        self._system = Timeline()
        self._echo = CallEcho(self._system)
        self._near, self._far = Stretches(), Stretches()
        self._unwritten: asyncio.Queue[HeardStretch | None] = asyncio.Queue()
        self._unwritten_seconds = 0.0
        self._caught_up = asyncio.Event()
        self._caught_up.set()
        self._has_ended = False
        # On the listener's clock: when the microphone was last quiet, and when it last heard mere talk.
        self._quiet_seconds = self._talk_seconds = -math.inf
        self._failures = 0
        self._problem: Message | None = None
        # When the system's sound was last missed. The end is infinite while it still is.
        self._deaf_seconds = -math.inf, -math.inf

    @property
    def seconds(self) -> float:
        return self._listener.seconds - self._origin_seconds

    async def run(self) -> None:
        """Returns after `end`, once all that was heard is written."""
        beside = Tasks(lambda text: self._emit(events.Error(text)))
        if self._hears_system:
            self._deaf_seconds = -math.inf, math.inf
            beside.start(follow_system_sound(self._hear_system, self._miss_system))
        try:
            recogniser = await self._listener.recogniser()
            scribe = Scribe(recogniser, await self._load_finder(), self._writer, self._place)
            while stretch := await self._unwritten.get():
                for sentence in await in_thread(scribe.take, stretch):
                    self._emit(events.MeetingLine(**vars(sentence.line)))
                await in_thread(release_freed_memory)
                self._unwritten_seconds -= stretch.window.seconds
                if self._unwritten.empty():
                    self._caught_up.set()
        finally:
            self._caught_up.set()
            self._has_ended = True
            await beside.cancel()
        if self._problem:
            raise AssistantError(self._problem)

    def end(self) -> None:
        self._queue(self._near.finish(), is_from_system=False)
        self._queue(self._far.finish(), is_from_system=True)
        self._has_ended = True
        self._unwritten.put_nowait(None)

    async def hear(self, audio: AudioBlock | AudioGap) -> AudioBlock | AudioGap:
        """Takes the microphone's audio, and returns what the listener is to hear of it."""
        if self._has_ended:
            return audio
        # A key of hold to talk opens a muted microphone for the assistant, not for the transcript.
        if isinstance(audio, AudioGap) or not self._listener.is_open:
            self._queue(self._near.finish(), is_from_system=False)
            self._echo.break_off()
            return audio
        near = self._echo.clean(audio.samples, audio.ended_seconds - self._origin_seconds)
        self._queue(self._near.add(*near), is_from_system=False)
        self._keep_limits()
        if self._listener.fast:
            await self._caught_up.wait()
        # An utterance's times then say exactly which of the system's sound it is to be compared with.
        ended_seconds = self._origin_seconds + (near.position + len(near.samples)) / SAMPLE_RATE
        if self._near.silent_seconds >= _QUIET_SECONDS or self._listener.holds or self._listener.dictating:
            self._quiet_seconds = ended_seconds
        return AudioBlock(near.samples * (self._talk_seconds <= self._quiet_seconds), ended_seconds)

    def pass_over_talk(self, utterance: Utterance) -> None:
        """The utterance is not for the assistant, so the listener is spared reading the rest a second time."""
        self._talk_seconds = utterance.ended_seconds

    async def is_from_user(self, utterance: Utterance) -> bool:
        """False if any of it may have come from the loudspeakers, or if that cannot be checked."""
        start, end = (each - self._origin_seconds for each in (utterance.started_seconds, utterance.ended_seconds))
        if start <= self._deaf_seconds[1] and end >= self._deaf_seconds[0]:
            return False
        if not self._system.reaches_back_to(round((start - _CONTEXT_SECONDS) * SAMPLE_RATE) - LATEST_ECHO_SAMPLES):
            return False
        if not await in_thread(holds_speech, self._played_around(start, end)[0]):
            return True
        samples, _ = self._played_around(start - _CONTEXT_SECONDS, end)
        played = await in_thread(read_played, await self._listener.recogniser(), samples)
        if any(each.rejected == NOT_UNDERSTOOD for each in played):
            return False
        text = " ".join(each.text for each in played if not each.rejected)
        return not may_be_from(text, utterance.text, self._listener.settings.wake_words)

    def _hear_system(self, samples: Samples) -> None:
        position = self._system.add(samples, self.seconds)
        if self._deaf_seconds[1] == math.inf:
            self._deaf_seconds = self._deaf_seconds[0], self.seconds
        self._queue(self._far.add(position, samples, samples), is_from_system=True)
        self._keep_limits()

    def _miss_system(self) -> None:
        self._failures = self._failures + 1 if self._deaf_seconds[1] == math.inf else 0
        if self._failures == _FAILURES_TOLD_OF:
            self._emit(events.Error(Message("meetings.system_lost")))
        self._deaf_seconds = min(self.seconds, self._system.end / SAMPLE_RATE) - WATCH_SECONDS, math.inf
        self._system.break_off()
        self._echo.forget_room()

    def _played_around(self, start: float, end: float) -> tuple[Samples, float]:
        """The system's sound whose echo may lie in that time, and the second at which it starts."""
        first = max(round(start * SAMPLE_RATE) - LATEST_ECHO_SAMPLES, 0)
        return self._system.between(first, round(end * SAMPLE_RATE) + EARLIEST_ECHO_SAMPLES), first / SAMPLE_RATE

    def _queue(self, windows: Iterable[SpeechWindow], is_from_system: bool) -> None:
        for window in () if self._has_ended else windows:
            start, end = window.start_seconds, window.end_seconds
            own_words = self._listener.own_voice.said_between(start + self._origin_seconds, end + self._origin_seconds)
            played, played_from = (None, 0.0) if is_from_system else self._played_around(start, end)
            self._unwritten.put_nowait(HeardStretch(window, own_words, played, played_from))
            self._unwritten_seconds += window.seconds
            self._caught_up.clear()

    def _keep_limits(self) -> None:
        if self.seconds > LONGEST_HOURS * 3600:
            self._problem = Message("meetings.too_long", hours=LONGEST_HOURS)
        elif self._unwritten_seconds > MOST_MINUTES_BEHIND * 60:
            self._problem = Message("meetings.too_slow", minutes=MOST_MINUTES_BEHIND)
        if self._problem:
            self.end()

    async def _load_finder(self) -> PieceFinder | None:
        """A meeting is no time for a large download, and is better taken down without labels than not at all."""
        try:
            if not is_cached(PARAKEET):
                raise AssistantError(f"Run 'assistant models pull {PARAKEET}' for the next meeting.")
            return await in_thread(PieceFinder, no_progress)
        except AssistantError as error:
            self._emit(events.Notice(f"Voices are not told apart. {error}"))
            return None
