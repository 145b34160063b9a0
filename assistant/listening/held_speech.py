"""Hold to talk: all that is said while a key is held is one utterance, whatever its pauses."""

from collections import deque

from assistant.audio.files import Samples
from assistant.events import Held, Partial, TalkKey
from assistant.listening.controls import IN_FLIGHT_SECONDS, Hold, MicrophoneControls
from assistant.listening.frames import Frame, frames_in
from assistant.listening.pipeline import Pipeline
from assistant.listening.rolling import RollingDraft
from assistant.listening.utterances import FuseFired, Utterance
from assistant.speech.recogniser import Recogniser

# People start to speak as they press, and a key that the compositor binds arrives later still.
PRE_ROLL_SECONDS = 0.5
_PAUSE_FRAMES = frames_in(0.09)
# A key whose release was lost must not listen for good.
_LONGEST_HOLD_SECONDS = 600


class HeldSpeech:
    """Stands before the pipeline, and keeps the frames of a hold from it."""

    def __init__(self, controls: MicrophoneControls, recogniser: Recogniser, pipeline: Pipeline) -> None:
        self._controls = controls
        self._recogniser = recogniser
        self._pipeline = pipeline
        self._hold: Hold | None = None
        self._draft: RollingDraft | None = None
        # Of a pause only this much is decoded, so that the recogniser does not take it for the end of a sentence.
        self._unkept: deque[Samples] = deque(maxlen=frames_in(PRE_ROLL_SECONDS))
        self._silent_frames = 0
        # The microphone was opened for a hold alone, and is about to close.
        self._is_closing = False

    async def takes(self, frame: Frame) -> bool:
        holds = self._controls.holds
        if not self._hold and holds and frame.ended_seconds >= holds[0].pressed_seconds:
            await self._begin(holds[0])
        if not (hold := self._hold):
            self._unkept.append(frame.samples)
            return self._is_closing and not self._controls.is_open
        await self._collect(frame)
        if frame.ended_seconds > hold.pressed_seconds + _LONGEST_HOLD_SECONDS:
            self._controls.release(hold.purpose)
        is_speaking = self._draft and self._silent_frames < _PAUSE_FRAMES
        if frame.ended_seconds >= hold.released_seconds + (IN_FLIGHT_SECONDS if is_speaking else 0):
            await self._end()
        return True

    async def closed(self) -> None:
        holds = self._controls.holds
        # A key may have been pressed again while the device was closing.
        while holds and not holds[0].is_down:
            self._hold = holds[0]
            await self._end()
        self._is_closing = False
        self._unkept.clear()

    def break_off(self, reason: str) -> None:
        """Half a command must not run. Dictation goes on, and lacks only what the microphone lost."""
        if self._hold and self._hold.purpose == "command":
            self._controls.emit(Held("", reason))
            self._controls.release("command")
            self.close()

    def close(self) -> None:
        if self._draft:
            self._draft.discard()
        self._draft = None

    async def _begin(self, hold: Hold) -> None:
        if self._pipeline.busy and self._controls.dictating:
            self._unkept.clear()
            await self._pipeline.finish()
        self._pipeline.break_off("a key was pressed")
        self._hold, self._silent_frames = hold, 0
        self._controls.emit(TalkKey(hold.purpose, True))

    async def _collect(self, frame: Frame) -> None:
        self._unkept.append(frame.samples)
        self._silent_frames = 0 if frame.speech else self._silent_frames + 1
        if frame.speech and not self._draft:
            self._draft = RollingDraft(self._recogniser, lambda text: self._controls.emit(Partial(text)))
        if self._draft and self._silent_frames <= _PAUSE_FRAMES:
            await self._draft.add(list(self._unkept))
            self._unkept.clear()
            if self._silent_frames == _PAUSE_FRAMES:
                self._draft.pause()

    async def _end(self) -> None:
        hold, emit = self._controls.holds.popleft(), self._controls.emit
        self._hold, self._is_closing = None, not self._controls.is_open
        emit(TalkKey(hold.purpose, False))
        if self._draft:
            heard = await self._draft.read()
            if heard.rejected:
                emit(Held(heard.text, heard.rejected))
            else:
                times = hold.pressed_seconds, hold.released_seconds
                emit(FuseFired(Utterance(heard.text, *times, pushed=True, key=hold.purpose, language=heard.language)))
        self.close()
        self._unkept.clear()
