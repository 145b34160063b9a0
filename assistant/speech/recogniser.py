"""What every speech engine offers."""

import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from assistant.audio.files import Samples
from assistant.locales import say
from assistant.text import HAN

# Why a recogniser gives no text: the sound was not speech, it was speech that cannot be read, or nobody wants it now.
NO_SPEECH, NOT_UNDERSTOOD, CANCELED = "no speech", "not understood", "canceled"

_SPACE_IN_CHINESE = re.compile(f"(?<=[{HAN}，。？！]) (?=[{HAN}])")


@dataclass(frozen=True)
class TimedWord:
    """A word, or a Chinese character, with its punctuation. The text starts with a space if it follows one.

    Times are in seconds. `confidence` runs from 0 to 1.
    """

    start: float
    end: float
    text: str
    confidence: float = 1.0

    def later_by(self, seconds: float) -> "TimedWord":
        return replace(self, start=self.start + seconds, end=self.end + seconds)


@dataclass(frozen=True)
class Heard:
    """What a recogniser made of some audio. `rejected` says why the text is not to be trusted, and is empty if it is.

    The times of `words` count from the start of that audio. Parakeet measures them, and Whisper's are estimates.
    """

    text: str
    language: str
    rejected: str = ""
    words: tuple[TimedWord, ...] = ()
    # Of a preview: it doubts nothing and its times are measured, so its words can stand as final.
    is_sure: bool = False

    @classmethod
    def of(cls, words: Sequence[TimedWord], language: str) -> "Heard":
        return cls(text_of(words), language, "" if words else NO_SPEECH, tuple(words))

    def later_by(self, seconds: float) -> "Heard":
        return replace(self, words=tuple(word.later_by(seconds) for word in self.words))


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
    @property
    def name(self) -> str: ...

    def decode(
        self, samples: Samples, *, preview: bool = False, is_talk: bool = False, canceled: threading.Event | None = None
    ) -> Heard:
        """Up to 28 s of speech. Nothing carries over from one call to the next, and calls may overlap.

        Speech that `is_talk` is for a transcript, and is spared the care that a short command gets. A preview of it
        that is rejected keeps its doubted words, since one may be the wake word.
        """

    def stream(self) -> RecogniserStream | None:
        """Called as an utterance begins. None if the engine has no live text, and previews come from `decode`."""


def text_of(words: Iterable[TimedWord]) -> str:
    return "".join(word.text for word in words).strip()


def gap_mark(language: str) -> str:
    """Stands in the text for speech that could not be read."""
    return say(language, "speech.gap")


def joined(pieces: Sequence[Heard]) -> Heard:
    """Pieces of one utterance, in order. One that was speech and was not understood leaves a mark."""
    trusted = [piece for piece in pieces if not piece.rejected]
    if not trusted:
        return next((piece for piece in pieces if piece.rejected == NOT_UNDERSTOOD), pieces[-1])
    language = max(trusted, key=lambda piece: len(piece.text.encode())).language
    texts: list[str] = []
    words: list[TimedWord] = []
    for piece in pieces:
        if piece.rejected == NOT_UNDERSTOOD:
            seconds = words[-1].end if words else 0
            piece = Heard.of([TimedWord(seconds, seconds, f" {gap_mark(language)}", 0)], language)
        if not piece.rejected and not (piece.text == gap_mark(language) and texts[-1:] == [piece.text]):
            texts.append(piece.text)
            words += piece.words
    return Heard(_SPACE_IN_CHINESE.sub("", " ".join(texts)).strip(), language, words=tuple(words))
