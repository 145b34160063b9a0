"""Which process works on a run. An id alone does not tell, because the system reuses it."""

import functools
import os

from assistant.store.runs import Run

# Start times are worked out from the time of boot, which the system rounds.
_SAME_START_SECONDS = 1.5


@functools.cache
def this_process() -> tuple[int, float]:
    """Its id, and when it started."""
    return os.getpid(), _started_at(os.getpid())


def was_interrupted(run: Run) -> bool:
    """Whether the run is unfinished and the process that worked on it is gone."""
    return run.outcome == "running" and abs(_started_at(run.process_id) - run.process_started_at) > _SAME_START_SECONDS


def _started_at(process_id: int) -> float:
    import psutil

    try:
        return psutil.Process(process_id).create_time()
    except psutil.Error:
        return float("inf")
