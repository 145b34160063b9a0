"""What was last put into a window. It is only ever in memory."""

from dataclasses import dataclass

from assistant.desktop.window_managers.base import Window


@dataclass(frozen=True)
class Rewrite:
    window: Window | None
    before: str
    after: str
    # The run that had last changed what is stored. An undo is for the rewrite while no other has since.
    follows_run: str
    monotonic_seconds: float


@dataclass
class RecentText:
    dictated: str = ""
    rewrite: Rewrite | None = None
