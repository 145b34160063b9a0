"""What every speech engine offers."""

import threading
from dataclasses import dataclass
from typing import Protocol

from assistant.audio.files import Samples


@dataclass(frozen=True)
class Heard:
    """`rejected` says why the text is not to be trusted, and is empty if it is."""

    text: str
    language: str
    rejected: str = ""


@dataclass(frozen=True)
class TimedPhrase:
    """Times count from the start of the samples. The text starts with a space if it follows one."""

    start_seconds: float
    end_seconds: float
    text: str


class RecogniserStream(Protocol):
    """One utterance, decoded as it is spoken."""

    def feed(self, samples: Samples) -> str:
        """Takes the next samples and returns the whole text so far."""

    def finish(self) -> Heard:
        """The whole text so far, its last word settled. More samples may follow."""


class Recogniser(Protocol):
    name: str

    def decode(self, samples: Samples, *, preview: bool = False, canceled: threading.Event | None = None) -> Heard:
        """Up to 28 s of speech. Nothing carries over from one call to the next, and calls may overlap."""

    def stream(self) -> RecogniserStream | None:
        """None if the engine has no live text, and previews come from `decode`."""
