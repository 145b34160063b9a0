"""What listening hands over, and to whom."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Utterance:
    """Times are those of `Listener.seconds`. `pushed` means spoken with push-to-talk."""

    text: str
    started_seconds: float
    ended_seconds: float
    pushed: bool = False


class Audience(Protocol):
    """Called on the event loop."""

    def anticipate(self, utterance: Utterance) -> None:
        """The text is decoded and the pause still runs. `hear` or `retract` follows."""

    def retract(self) -> None:
        """What was anticipated will not be sent as it is."""

    def hear(self, utterance: Utterance) -> None:
        """The fuse fired."""

    def stop(self) -> None:
        """A stop word was decoded. This does not wait for the fuse."""

    def waives_minimum(self) -> bool:
        """Whether a reply is awaited, which may be as short as "no"."""

    async def settled(self) -> None:
        """Returns once what was heard is dealt with. Unpaced audio waits for it, as a speaker would."""
