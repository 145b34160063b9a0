"""Chooses the largest Whisper whose decode fits inside the pause on this machine."""

import platform
import time
from contextlib import suppress

import numpy as np

from assistant.audio.files import SAMPLE_RATE
from assistant.config import Settings
from assistant.models.cache import ensure, is_cached
from assistant.models.remembered import remember, remembered_path
from assistant.speech.engines.whisper import Whisper, core_count
from assistant.threads import Progress

# The work of decoding a typical command, in encodings of the shortest window by tiny; and of one such encoding.
SIZES = {"tiny": 2.3, "base": 5.0, "small": 17.0}
_ENCODING_WORK = {"tiny": 1.0, "base": 2.4, "small": 9.0}
_MOST_USEFUL_THREADS = 4
_SLOW_RESULT_LIFE_SECONDS = 24 * 3600


def live_threads(settings: Settings) -> int:
    return settings.threads or min(core_count(0), _MOST_USEFUL_THREADS)


def automatic_size(settings: Settings, progress: Progress) -> str:
    if settings.device == "cuda":
        return "small"
    # Any size on disk will do, so that no download is needed only to measure.
    probe = next(filter(is_cached, SIZES), "tiny")
    record = remembered_path("speed", ensure(probe, progress) / "model.bin", platform.node())
    with suppress(OSError, ValueError):
        size = size_that_fits(float(record.read_text()), settings)
        # A machine can be hot or saving power for a while, so bad news expires.
        if size == "small" or time.time() - record.stat().st_mtime < _SLOW_RESULT_LIFE_SECONDS:
            return size
    unit_seconds = _encoding_seconds(Whisper(ensure(probe), "cpu", threads=1)) / _ENCODING_WORK[probe]
    remember(record, str(unit_seconds).encode())
    return size_that_fits(unit_seconds, settings)


def size_that_fits(unit_seconds: float, settings: Settings) -> str:
    speedup = live_threads(settings) ** 0.85
    fitting = [size for size, work in SIZES.items() if work * unit_seconds / speedup <= settings.pause_seconds]
    return fitting[-1] if fitting else "tiny"


def _encoding_seconds(whisper: Whisper) -> float:
    """Other programs inflate the clock, and our other threads the processor time, so the least of all counts."""
    times = []
    for _ in range(3):
        clock, processor = time.perf_counter(), time.process_time()
        whisper.encode(np.zeros(SAMPLE_RATE, np.float32))
        times += [time.perf_counter() - clock, time.process_time() - processor]
    return min(times)
