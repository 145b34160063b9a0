"""Spares the fuse the talk of a meeting, which is recognised elsewhere."""

from collections import deque
from collections.abc import Callable, Iterator

from assistant.audio.files import SAMPLE_RATE
from assistant.listening.blocks import AudioBlock, AudioGap
from assistant.listening.held_speech import PRE_ROLL_SECONDS
from assistant.listening.listener import Listener

# A wake word that is found later than this is stale.
_KEPT_SECONDS = 60


class Standby:
    """While the listener is on standby, holds audio back until it is asked for. No block is passed on twice.

    Once the fuse has begun an utterance, which `is_busy` tells, it hears it to the end.
    """

    def __init__(self, listener: Listener, is_busy: Callable[[], bool]) -> None:
        self._listener = listener
        self._is_busy = is_busy
        self._unheard: deque[AudioBlock] = deque()
        self._is_resting = False

    def passes(self, audio: AudioBlock | AudioGap) -> Iterator[AudioBlock | AudioGap]:
        """What is to be heard now. Each item must be dealt with before the next is taken."""
        unheard = self._unheard
        if isinstance(audio, AudioBlock):
            unheard.append(audio)
        while unheard:
            if not self._is_busy():
                wanted_from = self._wanted_from()
                stale_before = unheard[-1].ended_seconds - _KEPT_SECONDS if wanted_from is None else wanted_from
                if not self._is_resting and (wanted_from is None or unheard[0].ended_seconds < wanted_from):
                    self._is_resting = True
                    yield AudioGap.LOST
                while unheard and unheard[0].ended_seconds < stale_before:
                    unheard.popleft()
                if wanted_from is None or not unheard:
                    break
            self._is_resting = False
            yield unheard.popleft()
        if isinstance(audio, AudioGap):
            unheard.clear()
            yield audio

    def _wanted_from(self) -> float | None:
        """The second from which the audio is to be heard, if any of it is."""
        listener, spans = self._listener, self._listener.wanted_spans
        first, now = self._unheard[0], self._unheard[-1].ended_seconds
        while spans and spans[0][1] < first.ended_seconds - len(first.samples) / SAMPLE_RATE:
            spans.popleft()
        starts = [spans[0][0]] if spans else []
        if listener.holds:
            starts.append(min(listener.holds[0].pressed_seconds - PRE_ROLL_SECONDS, now))
        # A reply is lowered as soon as the user speaks.
        if not listener.is_on_standby or listener.dictating or listener.own_voice.said_between(now, now):
            starts.append(now)
        return min(starts, default=None)
