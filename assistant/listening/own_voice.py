"""When the assistant spoke, and what it said. Kept by audio time, since frames may be judged late."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# Sound still comes back this long after it was played: two device buffers and the room.
_ECHO_SECONDS = 0.3


@dataclass
class _Span:
    text: str
    started_seconds: float
    ended_seconds: float = math.inf


class OwnVoice:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._spans: tuple[_Span, ...] = ()

    @contextmanager
    def speaking(self, text: str) -> Iterator[None]:
        span = _Span(text, self._clock())
        self._spans = (*self._spans[-50:], span)
        try:
            yield
        finally:
            span.ended_seconds = self._clock() + _ECHO_SECONDS

    def said_between(self, start_seconds: float, end_seconds: float) -> list[str]:
        return [
            span.text
            for span in self._spans
            if span.started_seconds <= end_seconds and start_seconds <= span.ended_seconds
        ]
