"""The fuse decides when an utterance is over and whether it is sent.

It counts audio samples and does nothing else, so the same audio gives the same decisions under any load.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Change(Enum):
    BEGAN = auto()
    PAUSED = auto()  # Time to decode.
    RESUMED = auto()  # Whatever was decoded is stale.


@dataclass(frozen=True)
class Reading:
    """The text of all the speech so far. `rejected` says why it cannot be trusted."""

    text: str
    length: int
    unfinished: bool = False
    rejected: str = ""


@dataclass(frozen=True)
class Decision:
    """The text is sent, unless `held` gives a reason."""

    text: str
    held: str = ""


@dataclass
class Fuse:
    decode_after_samples: int
    pause_samples: int
    unfinished_pause_samples: int

    active: bool = False
    silent_samples: int = 0
    revision: int = 0
    reading: Reading | None = None

    @property
    def paused(self) -> bool:
        return self.active and self.silent_samples >= self.decode_after_samples

    @property
    def wait_samples(self) -> int:
        """The pause that must be exceeded."""
        unfinished = self.reading is not None and self.reading.unfinished
        return max(self.pause_samples, self.unfinished_pause_samples if unfinished else 0)

    @property
    def due(self) -> bool:
        """No more audio may be given until the reading is in and, if this still holds, `fire` was called."""
        return self.active and self.silent_samples > self.wait_samples

    def advance(self, sample_count: int, speech: bool) -> Change | None:
        assert not self.due
        was_active, was_paused = self.active, self.paused
        if not speech:
            self.silent_samples += sample_count
            return Change.PAUSED if self.paused and not was_paused else None
        self.active, self.silent_samples, self.reading = True, 0, None
        self.revision += 1
        if not was_active:
            return Change.BEGAN
        return Change.RESUMED if was_paused else None

    def offer(self, revision: int, reading: Reading) -> bool:
        """Takes the reading unless there was speech after the revision that it covers."""
        fresh = self.active and revision == self.revision
        if fresh:
            self.reading = reading
        return fresh

    def decision(self, min_length: int) -> Decision:
        """What firing would decide."""
        assert self.reading is not None
        if self.reading.rejected:
            return Decision(self.reading.text, held=self.reading.rejected)
        if self.reading.length == 0:
            return Decision(self.reading.text, held="no words")
        if self.reading.length < min_length:
            return Decision(self.reading.text, held="too short")
        return Decision(self.reading.text)

    def fire(self, min_length: int) -> Decision:
        """Ends the utterance: when it is due, or earlier if the speaker says so with a key."""
        decision = self.decision(min_length)
        self.reset()
        return decision

    def reset(self) -> None:
        self.active, self.reading = False, None
