"""The events that listening yields about speech. Those for the user, such as `Partial`, are in `assistant.events`."""

from dataclasses import dataclass

from assistant.events import Event, KeyPurpose


@dataclass(frozen=True)
class Utterance:
    """Speech between two pauses. Times are those of `Listener.seconds`; `pushed` means spoken with push-to-talk.

    Speech `over_own_voice` was heard while the assistant spoke, so it might be a misheard echo.
    """

    text: str
    started_seconds: float
    ended_seconds: float
    pushed: bool = False
    over_own_voice: bool = False
    # The key of hold to talk that it was spoken with, if any.
    key: KeyPurpose | None = None
    # As the recogniser heard it; empty if it does not tell.
    language: str = ""


@dataclass(frozen=True)
class SpeechPaused(Event):
    """The text is decoded and the pause still runs. `FuseFired` or `SpeechRetracted` follows."""

    type = "speech_paused"
    utterance: Utterance


@dataclass(frozen=True)
class SpeechRetracted(Event):
    """The speaker went on, or the speech was held: work that was started in the pause is dropped."""

    type = "speech_retracted"


@dataclass(frozen=True)
class FuseFired(Event):
    type = "fuse_fired"
    utterance: Utterance


@dataclass(frozen=True)
class TalkOvertaken(Event):
    """A nearer voice spoke over this talk. Its text is only what had been decoded by then, if any."""

    type = "talk_overtaken"
    utterance: Utterance


@dataclass(frozen=True)
class StopWord(Event):
    """A stop word was decoded. Heard `over_own_voice`, it is no utterance, so no fuse will fire for it."""

    type = "stop_word"
    over_own_voice: bool = False
