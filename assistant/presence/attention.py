"""The seconds after a question or an answer in which speech counts as addressed."""

import math

ATTENTION_SECONDS = 8.0


class Attention:
    """Times are audio time, so that load and pacing change nothing."""

    def __init__(self) -> None:
        self._since = -math.inf
        self._until = -math.inf

    def open(self, seconds: float) -> None:
        if seconds > self._until:
            self._since = seconds
        self._until = seconds + ATTENTION_SECONDS

    def close(self) -> None:
        self._until = -math.inf

    def covers(self, started_seconds: float, ended_seconds: float) -> bool:
        return started_seconds <= self._until and ended_seconds >= self._since
