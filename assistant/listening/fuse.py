"""The fuse decides when an utterance is over and whether it is sent.

It counts audio samples and does nothing else, so the same audio gives the same decisions under any load.
"""

from dataclasses import dataclass
from enum import Enum, auto


class FuseTransition(Enum):
    """What one more frame did to the utterance."""

    BEGAN = auto()
    PAUSED = auto()  # Time to decode.
    RESUMED = auto()  # Whatever was decoded is stale.


@dataclass(frozen=True)
class DecodedSpeech:
    """The text of all the speech so far. `rejected` says why it cannot be trusted."""

    text: str
    length: int
    unfinished: bool = False
    rejected: str = ""


@dataclass(frozen=True)
class FuseDecision:
    """What becomes of an utterance: its text is sent, unless `held` gives a reason not to."""

    text: str
    held: str = ""


@dataclass
class Fuse:
    """The state of one utterance: how long it has been silent, and its text once that is decoded."""

    decode_after_samples: int
    pause_samples: int
    unfinished_pause_samples: int

    active: bool = False
    silent_samples: int = 0
    revision: int = 0
    reading: DecodedSpeech | None = None

    @property
    def paused(self) -> bool:
        return self.active and self.silent_samples >= self.decode_after_samples

    @property
    def wait_samples(self) -> int:
        """The length of the pause that must be exceeded."""
        unfinished = self.reading is not None and self.reading.unfinished
        return max(self.pause_samples, self.unfinished_pause_samples if unfinished else 0)

    @property
    def due(self) -> bool:
        """Whether the pause is over. No audio may follow until the text is in and, if still due, `fire` was called."""
        return self.active and self.silent_samples > self.wait_samples

    def advance(self, sample_count: int, speech: bool) -> FuseTransition | None:
        assert not self.due
        was_active, was_paused = self.active, self.paused
        if not speech:
            self.silent_samples += sample_count
            return FuseTransition.PAUSED if self.paused and not was_paused else None
        self.active, self.silent_samples, self.reading = True, 0, None
        self.revision += 1
        if not was_active:
            return FuseTransition.BEGAN
        return FuseTransition.RESUMED if was_paused else None

    def offer(self, revision: int, reading: DecodedSpeech) -> bool:
        """Accepts decoded text, unless there was more speech after the revision that it covers."""
        fresh = self.active and revision == self.revision
        if fresh:
            self.reading = reading
        return fresh

    def decision(self, min_length: int) -> FuseDecision:
        """What firing would decide."""
        assert self.reading is not None
        if self.reading.rejected:
            return FuseDecision(self.reading.text, held=self.reading.rejected)
        if self.reading.length == 0:
            return FuseDecision(self.reading.text, held="no words")
        if self.reading.length < min_length:
            return FuseDecision(self.reading.text, held="too short")
        return FuseDecision(self.reading.text)

    def fire(self, min_length: int) -> FuseDecision:
        """Ends the utterance: when it is due, or earlier if the speaker says so with a key."""
        decision = self.decision(min_length)
        self.reset()
        return decision

    def reset(self) -> None:
        self.active, self.reading = False, None
