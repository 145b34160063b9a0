"""Drives the fuse: frames go in, and whole utterances come out as events.

Decoding runs beside the audio. When the fuse is due before the text is back, the audio waits, so load delays a
decision and never changes it.
"""

import asyncio
from collections import deque
from dataclasses import replace

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.events import BACKGROUND_TALK, Countdown, Held, Partial
from assistant.listening.barge_in import OVERLAPPED, has_other_stop_word, interruption, is_echo
from assistant.listening.controls import MicrophoneControls
from assistant.listening.cutting import addressed_turn, nearer_words
from assistant.listening.drafts import Draft, new_draft
from assistant.listening.frames import FRAME_SECONDS, NEARER_PRE_ROLL_FRAMES, RECENT_FRAMES, Frame, frames_in
from assistant.listening.fuse import DecodedSpeech, Fuse, FuseTransition
from assistant.listening.own_voice import OwnVoice
from assistant.listening.sentences import is_stop, is_unfinished, spoken_length
from assistant.listening.utterances import FuseFired, SpeechPaused, SpeechRetracted, StopWord, TalkOvertaken, Utterance
from assistant.speech.recogniser import Heard, Recogniser

# Silero already outlasts the last syllable. Any sooner, and gaps between words start decodes that hold up the real one.
_DECODE_AFTER_SECONDS = 0.09
# Over other talk, soft last words do not stand out. The recogniser tells them from the talker's, if it hears them.
_DECODE_AFTER_AMONG_OTHERS_SECONDS = 0.35
# The assistant speaking up sooner than this after a word may have cut the speaker short.
_CLEAR_PAUSE_SECONDS = 0.3
# The sentences of a reply follow one another sooner than this.
_BETWEEN_SENTENCES_SECONDS = 0.5
# In noise, Silero can miss a whole first word.
_PRE_ROLL_SECONDS = 0.55
# A wake word further back in running talk is stale.
_LONGEST_TURN_FRAMES = frames_in(15)
# Of a longer pause inside an utterance, only this much is decoded.
_KEPT_PAUSE_FRAMES = frames_in(0.8)


class Pipeline:
    """Collects the frames of an utterance, has them decoded in each pause, and emits what the fuse decides."""

    def __init__(self, controls: MicrophoneControls, recogniser: Recogniser, voice: OwnVoice, fast: bool) -> None:
        self.previewer: Recogniser | None = None
        self._controls = controls
        self._recogniser = recogniser
        self._emit = controls.emit
        self._fast = fast
        self._voice = voice
        self._fuse = Fuse(
            decode_after_samples=round(_DECODE_AFTER_SECONDS * SAMPLE_RATE),
            pause_samples=round(controls.settings.pause_seconds * SAMPLE_RATE),
            unfinished_pause_samples=round(controls.settings.unfinished_pause_seconds * SAMPLE_RATE),
        )
        self._recent: deque[Samples] = deque(maxlen=RECENT_FRAMES)
        self._unkept_frames = 0
        self._draft: Draft | None = None
        self._reading: asyncio.Task[None] | None = None
        self._announced_pause = self._pushed = self._among_others = self._over_own_voice = self._ends_early = False
        self._follows_own_voice = False
        # The end of the utterance's audio, how many frames it has in all, and where a nearer voice last stood out.
        self._kept: deque[Samples] = deque(maxlen=_LONGEST_TURN_FRAMES)
        self._kept_frames = self._near_frames = 0
        self._shown = self._language = ""
        self._started_seconds = self._ended_seconds = 0.0

    @property
    def busy(self) -> bool:
        return self._fuse.active

    async def take(self, frame: Frame) -> None:
        self._voice.give_way(frame.ended_seconds, frame.speech, new_voice=bool(frame.nearer_frames))
        if frame.nearer_frames and self._fuse.active:
            if not self._own_words():
                self._emit(TalkOvertaken(self._utterance(self._shown)))
            self._drop(OVERLAPPED if self._own_words() else BACKGROUND_TALK)
        change = self._fuse.advance(len(frame.samples), frame.speech)
        await self._collect(frame, change)
        if change is FuseTransition.PAUSED and not self._fast:
            self._start_reading()
        # What is left of an echo must not swallow the reply that follows it.
        may_end_early = self._fuse.paused and self._is_clear_pause() and bool(self._own_words())
        if self._fuse.due or may_end_early:
            await self._start_reading()
        if self._fuse.due or (may_end_early and self._ends_early):  # The text may have lengthened the wait.
            await self._fire()
        elif self._fuse.paused:
            wait = self._fuse.wait_samples
            self._emit(Countdown((wait - self._fuse.silent_samples) / SAMPLE_RATE, wait / SAMPLE_RATE))

    async def finish(self) -> None:
        """The user closed the microphone: that ends push-to-talk or dictation, and is otherwise a mute."""
        if self._fuse.active and (self._pushed or self._controls.dictating):
            await self._start_reading()
            await self._fire()
        self.break_off("muted")

    def break_off(self, reason: str) -> None:
        """The audio has a gap here, so nothing before it belongs to what follows."""
        self._drop(reason)
        self._recent.clear()
        self._voice.set_gain(1.0)

    def close(self) -> None:
        self._voice.set_gain(1.0)
        self._clear()

    async def _collect(self, frame: Frame, change: FuseTransition | None) -> None:
        """Speech goes to the draft with the silence around it. During a pause the draft stays as it was read."""
        self._recent.append(frame.samples)
        self._unkept_frames += 1
        if change is FuseTransition.BEGAN:
            self._draft = new_draft(self._recogniser, self.previewer, self._preview)
            self._started_seconds = frame.ended_seconds - FRAME_SECONDS * max(frame.nearer_frames, 1)
            self._unkept_frames = frame.nearer_frames + (
                NEARER_PRE_ROLL_FRAMES if frame.nearer_frames else self._pre_roll_frames()
            )
            self._among_others, self._kept_frames = bool(frame.nearer_frames), 0
            self._kept.clear()
            wait_seconds = _DECODE_AFTER_AMONG_OTHERS_SECONDS if self._among_others else _DECODE_AFTER_SECONDS
            self._fuse.decode_after_samples = min(round(wait_seconds * SAMPLE_RATE), self._fuse.pause_samples)
            self._pushed = self._controls.settings.mode == "push"
        if self._draft is None or (self._fuse.paused and change is None):
            return
        if change is FuseTransition.RESUMED:
            self._retract()
            await self._draft.resume()
            self._unkept_frames = min(self._unkept_frames, _KEPT_PAUSE_FRAMES)
        if frame.speech:
            self._ended_seconds = frame.ended_seconds
        frames, self._unkept_frames = list(self._recent)[-self._unkept_frames :], 0
        self._kept += frames
        self._kept_frames += len(frames)
        if frame.speech:
            self._near_frames = self._kept_frames - frame.trailing_frames
        await self._draft.add(frames, frame.speech)

    def _start_reading(self) -> asyncio.Task[None]:
        assert self._draft
        self._reading = self._reading or asyncio.create_task(self._read(self._draft, self._fuse.revision))
        return self._reading

    async def _read(self, draft: Draft, revision: int) -> None:
        heard = await draft.read()
        self._language = heard.language
        if not self._controls.dictating:
            heard = self._without_other_talkers(heard)
        self._follows_own_voice = self._is_quick_answer(heard.text)
        self._over_own_voice = bool(said := self._own_words())
        if said:
            heard = self._through_own_voice(heard, said)
        unfinished = not self._controls.dictating and is_unfinished(heard.text, self._controls.settings.wake_words)
        reading = DecodedSpeech(
            heard.text, spoken_length(heard.text), unfinished and not heard.rejected, heard.rejected
        )
        if not self._fuse.offer(revision, reading) or heard.rejected:
            return
        self._show(heard.text)
        if self._is_stop():
            self._emit(StopWord())
        if not self._fuse.decision(self._min_length()).held:
            self._announced_pause = True
            self._emit(SpeechPaused(self._utterance(heard.text)))

    def _without_other_talkers(self, heard: Heard) -> Heard:
        wake_words = self._controls.settings.wake_words
        if self._among_others:
            span_seconds = NEARER_PRE_ROLL_FRAMES * FRAME_SECONDS, self._near_frames * FRAME_SECONDS
            heard = nearer_words(heard, *span_seconds, wake_words)
        return addressed_turn(heard, list(self._kept), self._kept_frames - len(self._kept), wake_words)

    def _through_own_voice(self, heard: Heard, said: str) -> Heard:
        """Lets an interruption pass, acts on a stop word, and rejects all else."""
        self._ends_early = bool(heard.rejected) or is_echo(heard.text, said)
        if heard.rejected:
            return replace(heard, rejected=OVERLAPPED)
        # A sentence that the assistant broke into may have lost its end.
        interrupts = self._voice.said_between(self._started_seconds - _BETWEEN_SENTENCES_SECONDS, self._started_seconds)
        if interrupts and not self._controls.dictating:
            is_pushed = self._pushed and not self._ends_early
            if text := heard.text if is_pushed else interruption(heard.text, said, self._controls.settings.wake_words):
                self._ends_early = False
                return replace(heard, text=text)
        if has_other_stop_word(heard.text, said):
            self._ends_early = True
            self._emit(StopWord(over_own_voice=True))
        return replace(heard, rejected=OVERLAPPED)

    def _own_words(self) -> str:
        """What the assistant said during the utterance, or so soon after it that the speaker may have given way."""
        from_seconds = self._ended_seconds if self._follows_own_voice else self._started_seconds
        return self._voice.said_between(from_seconds, self._ended_seconds + _CLEAR_PAUSE_SECONDS)

    def _is_quick_answer(self, text: str) -> bool:
        """People answer while an echo is still possible. Such speech starts after the last word, and outlasts it."""
        voice, started, ended = self._voice, self._started_seconds, self._ended_seconds
        if voice.said_until(started, ended) > started or voice.said_between(ended, ended):
            return False
        return bool(said := voice.said_between(started, ended)) and not is_echo(text, said)

    def _pre_roll_frames(self) -> int:
        """It does not reach back into a reply that has just ended, whose last word would become the user's first."""
        started = self._started_seconds
        quiet_seconds = started - self._voice.said_until(started - _PRE_ROLL_SECONDS, started)
        return max(1, frames_in(_PRE_ROLL_SECONDS if quiet_seconds < 0 else quiet_seconds))

    def _is_clear_pause(self) -> bool:
        return self._fuse.silent_samples >= _CLEAR_PAUSE_SECONDS * SAMPLE_RATE

    async def _fire(self) -> None:
        decision = self._fuse.fire(self._min_length())
        if self._own_words() and not self._over_own_voice:  # It spoke up after the text was decoded.
            decision = replace(decision, held=OVERLAPPED)
        if decision.held:
            self._hold(decision.text, decision.held)
            return
        self._announced_pause = False
        self._clear()
        self._emit(FuseFired(self._utterance(decision.text)))

    def _min_length(self) -> int:
        may_be_reply = self._started_seconds <= self._controls.reply_deadline_seconds
        waived = self._controls.dictating or self._is_stop() or may_be_reply
        return 0 if waived else self._controls.settings.min_length

    def _is_stop(self) -> bool:
        assert self._fuse.reading
        return not self._controls.dictating and is_stop(self._fuse.reading.text, self._controls.settings.wake_words)

    def _utterance(self, text: str) -> Utterance:
        times = self._started_seconds, self._ended_seconds
        return Utterance(text, *times, self._pushed, self._over_own_voice, language=self._language)

    def _preview(self, text: str) -> None:
        if not self._own_words():
            self._show(text)

    def _show(self, text: str) -> None:
        if text != self._shown:
            self._shown = text
            self._emit(Partial(text))

    def _drop(self, reason: str) -> None:
        """The rest cannot be heard, so what there is may be half a sentence."""
        if self._fuse.active:
            self._fuse.reset()
            self._hold(self._shown, reason)

    def _hold(self, text: str, reason: str) -> None:
        self._clear()
        self._emit(Held(text, reason))

    def _retract(self) -> None:
        self._ends_early = self._follows_own_voice = False
        if self._reading:
            self._reading.cancel()
            self._reading = None
        if self._announced_pause:
            self._announced_pause = False
            self._emit(SpeechRetracted())
        self._emit(Countdown(0, 0))

    def _clear(self) -> None:
        if self._draft:
            self._retract()
            self._draft.discard()
        self._draft, self._shown = None, ""
