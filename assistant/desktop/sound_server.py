"""A connection to PulseAudio, or to PipeWire through its PulseAudio socket."""

import contextlib
import functools
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from assistant.errors import AssistantError
from assistant.locales import Message

Answer = TypeVar("Answer")

_CONNECT_SECONDS = 1
# The connection serves one thread at a time.
_asking = threading.Lock()


def ask(question: Callable[[Any], Answer]) -> Answer:
    """Calls `question` with a connected `pulsectl.Pulse`, a second time if the first fails."""
    with _asking:
        # The first try fails if the server has restarted, or if a program left while it was being asked about.
        for _ in range(2 if (pulsectl := _library()) else 0):
            server = _connection()
            with contextlib.suppress(pulsectl.PulseError, pulsectl.PulseDisconnected):
                if not server.connected:
                    server.connect(timeout=_CONNECT_SECONDS)
                return question(server)
            server.close()
            _connection.cache_clear()
    raise AssistantError(Message("desktop.no_sound_server"))


@functools.cache
def _library() -> Any:
    """None without libpulse. Cached, because each search for it starts several programs."""
    try:
        import pulsectl
    except (ImportError, OSError):
        return None
    return pulsectl


@functools.cache
def _connection() -> Any:
    """Kept open: a new one costs both sides more than the question does."""
    return _library().Pulse("Assistant", connect=False)
