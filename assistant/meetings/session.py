"""One meeting: hears the microphone and the system's sound, and has both written down."""

import asyncio
import functools
from collections import deque
from collections.abc import Iterable

import numpy as np

from assistant import events
from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.errors import AssistantError
from assistant.listening.blocks import AudioBlock, AudioGap
from assistant.listening.listener import Listener
from assistant.listening.utterances import Utterance
from assistant.listening.wake import near_wake_words
from assistant.locales import Message
from assistant.meetings.echo import EARLIEST_ECHO_SECONDS, LATEST_ECHO_SECONDS, CallEcho, may_be_from
from assistant.meetings.far_side import FarSide, words_of
from assistant.meetings.reading import Reading, StretchReader
from assistant.meetings.scribe import HeardStretch, Scribe
from assistant.meetings.stretches import Stretches
from assistant.meetings.system_sound import follow_system_sound
from assistant.meetings.transcripts import Place
from assistant.meetings.writer import TranscriptWriter
from assistant.models.cache import is_cached
from assistant.models.heap import release_freed_memory
from assistant.speech.choices import PARAKEET
from assistant.speech.recogniser import Heard, text_of
from assistant.speech.speakers.pieces import PieceFinder
from assistant.speech.windows import SpeechWindow
from assistant.threads import Tasks, in_thread, no_progress

LONGEST_HOURS = 8
MOST_MINUTES_BEHIND = 15
_FAILURES_TOLD_OF = 2
# A command is found when its stretch ends, which leaves the rest of the fuse's pause to read it.
_PAUSE_SECONDS = 0.45
# The fuse tells a new voice in running talk by this much of the talk.
_TALK_BEFORE_SECONDS = 4.0
# A command is compared with this much more of the system's sound than an echo could explain.
_SPARE_SECONDS = 2.0
# No stretch of the system's sound lasts this long, so the sound has stopped coming.
_LONGEST_WAIT_SECONDS = 30
# Getting the memory back from the system takes a tenth as long as a reading.
_RELEASE_EVERY_SECONDS = 60


class MeetingSession:
    """It stands between the microphone and the listener, which so hears no echo, and only speech with a wake word."""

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
        self._far = FarSide(listener)
        self._echo = CallEcho(self._far.timeline)
        self._near, self._reader = Stretches(_PAUSE_SECONDS), StretchReader(listener)
        # The microphone's stretches wait here for the system's words of the same time.
        self._uncompared: deque[tuple[Reading, str]] = deque()
        self._unwritten: asyncio.Queue[asyncio.Task[HeardStretch] | None] = asyncio.Queue()
        self._unwritten_seconds = 0.0
        self._caught_up = asyncio.Event()
        self._caught_up.set()
        self._has_ended = False
        self._failures = 0
        self._problem: Message | None = None

    @property
    def seconds(self) -> float:
        return self._listener.seconds - self._origin_seconds

    async def run(self) -> None:
        """Returns after `end`, once all that was heard is written."""
        beside = Tasks(lambda text: self._emit(events.Error(text)))
        if self._hears_system:
            beside.start(follow_system_sound(self._hear_system, self._miss_system))
        try:
            await self._listener.recogniser()
            scribe = Scribe(await self._load_finder(), self._writer, self._place)
            released_seconds = 0.0
            while unread := await self._unwritten.get():
                for sentence in await in_thread(scribe.take, stretch := await unread):
                    self._emit(events.MeetingLine(**vars(sentence.line)))
                if self.seconds > released_seconds + _RELEASE_EVERY_SECONDS:
                    released_seconds = self.seconds
                    await in_thread(release_freed_memory)
                self._unwritten_seconds -= stretch.window.seconds
                if self._unwritten.empty():
                    self._caught_up.set()
        finally:
            self._caught_up.set()
            self._has_ended = True
            self._reader.cancel()
            self._far.reader.cancel()
            await beside.cancel()
        if self._problem:
            raise AssistantError(self._problem)

    def end(self) -> None:
        if self._has_ended:
            return
        # Speech that goes on is then known to have begun in the meeting.
        if self._near.silent_seconds < self._listener.settings.pause_seconds:
            self._wake_listener(self.seconds, self.seconds)
        self._take_far(self._far.break_off())
        self._finish_near()
        self._has_ended = True
        self._unwritten.put_nowait(None)

    async def hear(self, audio: AudioBlock | AudioGap) -> AudioBlock | AudioGap:
        """Takes the microphone's audio, and returns what the listener is to hear of it."""
        if self._has_ended:
            return audio
        if audio is AudioGap.END:
            # Silence follows a recording for as long as it is wanted, and the last stretch may hold a command.
            await self._reader.idle()
            return AudioBlock(np.zeros(0, np.float32), self._listener.seconds) if self._near.unfinished else audio
        # A key of hold to talk opens a muted microphone for the assistant, not for the transcript.
        if isinstance(audio, AudioGap) or not self._listener.is_open:
            self._finish_near()
            return audio
        near = self._echo.clean(audio.samples, audio.ended_seconds - self._origin_seconds)
        if len(near.samples):
            self._take_near(self._near.add(*near))
        self._keep_limits()
        if self._listener.fast:
            await self._reader.idle()
            await self._caught_up.wait()
        return AudioBlock(near.samples, self._origin_seconds + (near.position + len(near.samples)) / SAMPLE_RATE)

    async def is_from_user(self, utterance: Utterance) -> bool:
        """False if any of it may have come from the loudspeakers, or if that cannot be checked.

        It trusts neither the canceller nor the two sources' keeping step. A source that has lost sound is behind the
        clock, so the time that is compared grows by as much, and the answer waits until all of it has arrived.
        """
        if not self._hears_system:
            return True
        start, end = (each - self._origin_seconds for each in (utterance.started_seconds, utterance.ended_seconds))
        start -= LATEST_ECHO_SECONDS + self._far.timeline.behind_seconds
        end += EARLIEST_ECHO_SECONDS + self._echo.microphone.behind_seconds
        played = await self._far.words_between(start - _SPARE_SECONDS, end, heard_from=start)
        wake_words = self._listener.settings.wake_words
        return played is not None and not may_be_from(text_of(played), utterance.text, wake_words)

    def _hear_system(self, samples: Samples) -> None:
        if not self._has_ended:
            self._take_far(self._far.add(samples, self.seconds))
            self._keep_limits()

    def _miss_system(self) -> None:
        self._failures = self._failures + 1 if self._far.is_deaf else 0
        if self._failures == _FAILURES_TOLD_OF:
            self._emit(events.Error(Message("meetings.system_lost")))
        self._take_far(self._far.break_off())
        self._echo.forget_room()

    def _take_far(self, readings: Iterable[Reading]) -> None:
        for reading in readings:
            self._unwritten_seconds += reading.window.seconds
            self._queue(reading, self._own_words(reading.window), {})

    def _finish_near(self) -> None:
        self._take_near(self._near.add(*self._echo.break_off()))
        self._take_near(self._near.finish())

    def _take_near(self, windows: Iterable[SpeechWindow]) -> None:
        for window in windows:
            is_over_talk = self._far.has_spoken_within(self.seconds - window.start_seconds + LATEST_ECHO_SECONDS)
            reading = self._reader.read(window, may_be_echo=is_over_talk and self._echo.is_heard)
            reading.heard.add_done_callback(functools.partial(self._look_for_wake_word, window))
            self._uncompared.append((reading, self._own_words(window)))
            self._unwritten_seconds += window.seconds
        while self._uncompared:
            window, offsets = self._uncompared[0][0].window, self._echo.offsets_seconds
            start, end = window.start_seconds - LATEST_ECHO_SECONDS, window.end_seconds
            if not self._far.is_cut_to(end - min(offsets)) and self.seconds < end + _LONGEST_WAIT_SECONDS:
                break
            played = {late: self._far.readings_between(start - late, end - late) for late in offsets}
            self._queue(*self._uncompared.popleft(), played)

    def _queue(self, reading: Reading, own_words: str, played: dict[float, list[Reading]]) -> None:
        """For a stretch of the microphone's, `played` has the system's stretches at each offset of their echo."""

        async def read() -> HeardStretch:
            echoes = [[word.later_by(late) for word in await words_of(each)] for late, each in played.items()]
            return HeardStretch(reading.window, await reading.heard, own_words, not played, [*filter(None, echoes)])

        self._unwritten.put_nowait(asyncio.create_task(read()))
        self._caught_up.clear()

    def _own_words(self, window: SpeechWindow) -> str:
        origin = self._origin_seconds
        return self._listener.own_voice.said_between(origin + window.start_seconds, origin + window.end_seconds)

    def _look_for_wake_word(self, window: SpeechWindow, reading: asyncio.Task[Heard]) -> None:
        if reading.cancelled() or reading.exception() or self._has_ended:
            return
        words = reading.result().words
        if found := near_wake_words([word.text for word in words], self._listener.settings.wake_words):
            self._wake_listener(words[found[0]].end, window.end_seconds)

    def _wake_listener(self, start: float, end: float) -> None:
        """It hears from the pause before `start`, since "my assistant" calls nobody."""
        start = max(self._near.pause_before(start), start - _TALK_BEFORE_SECONDS)
        self._listener.wanted_spans.append((self._origin_seconds + start, self._origin_seconds + end))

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
