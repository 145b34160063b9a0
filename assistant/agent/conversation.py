"""Which earlier runs a new one follows on from. They are read anew each time, so what was forgotten is gone."""

import time
from collections.abc import Sequence

from assistant.store.runs import Run, Runs, Standing

# After this much quiet a new conversation starts.
GAP_SECONDS = 10 * 60
MAX_TURNS = 60


class Conversation:
    def __init__(self, runs: Runs) -> None:
        self._runs = runs
        self._chosen = ""
        self._chosen_at = 0.0

    def choose(self, trace_id: str) -> None:
        """The next instruction continues that run's conversation, however old. Blocks."""
        self._chosen, self._chosen_at = self._runs.get(trace_id).conversation, time.time()

    def join(self, run: Run) -> list[Run]:
        """Puts the run in a conversation, and returns the turns before it, oldest first. Blocks."""
        if not run.conversation:
            newest = next(iter(self._runs.recent(1)), None)
            if newest and newest.started_at > self._chosen_at:
                self._chosen = ""
            going_on = newest and run.started_at - newest.started_at - newest.seconds < GAP_SECONDS
            run.conversation = self._chosen or (newest.conversation if newest and going_on else run.trace_id)
        turns = self._runs.recent(MAX_TURNS, conversation=run.conversation)
        return [each for each in reversed(turns) if each.started_at < run.started_at]


def shareable(turns: Sequence[Run]) -> list[Run]:
    """Of a conversation's turns, those that may go to a chat model: addressed ones, and one reply to each.

    A turn that searched the history without a model is left out, since its answer may quote any other. So is one
    that used the clipboard, which often holds a password with no words to tell it by.
    """
    before = [Standing.UNKNOWN, *(run.standing for run in turns)]
    return [
        run
        for run, earlier in zip(turns, before, strict=False)
        if Standing.ADDRESSED in (run.standing, earlier if run.standing is Standing.REPLY else None)
        and (run.decider == "chat" or all(step.tool not in ("history_search", "clipboard") for step in run.steps))
    ]
