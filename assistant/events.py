"""Everything that stages tell each other and the user. Front ends see nothing else."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

Source = Literal["keyboard", "voice", "api"]
StepStatus = Literal["success", "error", "skipped", "denied", "canceled"]
Outcome = Literal["done", "partial", "failed", "canceled", "ignored", "question", "approval"]
KeyPurpose = Literal["dictation", "command"]
MicrophoneState = Literal["off", "loading", "listening", "muted", "unavailable"]

# The reasons for holding and for ignoring mere talk.
BACKGROUND_TALK = "talk in the background"
NOT_A_COMMAND = "not a command, and not addressed"


@dataclass(frozen=True)
class Event:
    type: ClassVar[str]
    # Many a second, for a screen only: left out of JSON output.
    transient: ClassVar[bool] = False
    time: float = field(default_factory=time.time, kw_only=True, compare=False)

    def to_json(self) -> str:
        # ASCII escapes keep control characters and lone surrogates harmless on any stream.
        return json.dumps({"type": self.type, **vars(self)}, default=str)


@dataclass(frozen=True)
class RunEvent(Event):
    """An event that belongs to one instruction."""

    trace_id: str = field(kw_only=True)


@dataclass(frozen=True)
class Ready(Event):
    type = "ready"


@dataclass(frozen=True)
class Microphone(Event):
    """The state of listening changed. `text` says why it is unavailable, or what is loading."""

    type = "microphone"
    state: MicrophoneState
    text: str = ""
    device: str = ""
    recogniser: str = ""


@dataclass(frozen=True)
class Level(Event):
    """Input loudness from 0 to 1."""

    type = "level"
    transient = True
    level: float


@dataclass(frozen=True)
class Countdown(Event):
    """The fuse is burning. A total of zero means that it went out or fired."""

    type = "countdown"
    transient = True
    remaining_seconds: float
    total_seconds: float


@dataclass(frozen=True)
class Partial(Event):
    type = "partial"
    text: str


@dataclass(frozen=True)
class Held(Event):
    type = "held"
    text: str
    reason: str


@dataclass(frozen=True)
class WakeWord(Event):
    """Whether even everyday commands need the wake word just now, and why."""

    type = "wake_word"
    needed: bool
    reason: str = ""


@dataclass(frozen=True)
class TalkKey(Event):
    """A key of hold to talk is down and audio is arriving, or it is up again."""

    type = "talk_key"
    purpose: KeyPurpose
    held: bool


@dataclass(frozen=True)
class Dictation(Event):
    type = "dictation"
    state: Literal["on", "paused", "off"]
    text: str = ""


@dataclass(frozen=True)
class Meeting(Event):
    """Taking down a meeting began or ended. `path` is its transcript, and is empty if nothing was said."""

    type = "meeting"
    state: Literal["on", "off"]
    path: str
    text: str
    # It ended by itself, after an `Error`.
    failed: bool = False


@dataclass(frozen=True)
class MeetingLine(Event):
    """A sentence was written. `seconds` count from the start of the meeting. The file may later correct `speaker`."""

    type = "meeting_line"
    seconds: int
    speaker: str
    text: str


@dataclass(frozen=True)
class ChatModel(Event):
    """The chat model in use; an empty name means none."""

    type = "chat_model"
    name: str
    remote: bool


@dataclass(frozen=True)
class Instruction(RunEvent):
    type = "instruction"
    text: str
    source: Source


@dataclass(frozen=True)
class Ignored(RunEvent):
    """Nothing took the instruction. If it was `addressed`, an answer follows and sending it again is no use.

    If it was `understood`, it is a command that needed the wake word: a key or "Assistant, do it" runs it.
    """

    type = "ignored"
    text: str
    reason: str
    addressed: bool = False
    understood: bool = False


@dataclass(frozen=True)
class Recalled(RunEvent):
    """The memories that go to the chat model."""

    type = "recalled"
    memories: list[str]


@dataclass(frozen=True)
class Plan(RunEvent):
    type = "plan"
    steps: list[str]


@dataclass(frozen=True)
class ToolCall(RunEvent):
    """`parent` is the id of the skill's step that made this call, if any."""

    type = "tool_call"
    id: str
    tool: str
    args: dict[str, Any]
    parent: str = ""


@dataclass(frozen=True)
class Approval(RunEvent):
    type = "approval"
    id: str
    tool: str
    args: dict[str, Any]
    reason: str = ""
    key_only: bool = False
    # The step cannot be undone, so a spoken "yes" needs the wake word.
    needs_wake_word: bool = False


@dataclass(frozen=True)
class Resumed(RunEvent):
    """A step that was announced earlier goes on, after an approval or a crash."""

    type = "resumed"
    id: str
    tool: str


@dataclass(frozen=True)
class Slow(RunEvent):
    """A step nears its timeout: the user may keep waiting or abort it."""

    type = "slow"
    id: str
    tool: str
    remaining_seconds: float


@dataclass(frozen=True)
class TaskProgress(Event):
    """Work that goes on beside the conversation: a background step (`id` is the step's) or a download.

    A step's ends with its `tool_result`; a download's ends when `done` reaches a non-zero `total`.
    """

    type = "progress"
    id: str
    text: str
    done: float
    total: float


@dataclass(frozen=True)
class ToolResult(RunEvent):
    """`result` is what the tool says, as text; `data` is the same for programs."""

    type = "tool_result"
    id: str
    tool: str
    status: StepStatus
    result: str
    data: Any = None
    seconds: float = 0.0


@dataclass(frozen=True)
class Question(RunEvent):
    type = "question"
    text: str
    # It offers a guess at what was meant, which "yes" runs and "no" drops.
    guess: bool = False


@dataclass(frozen=True)
class Delta(RunEvent):
    """A checked piece of the answer. The `answer` that follows replaces all pieces."""

    type = "delta"
    text: str


@dataclass(frozen=True)
class Answer(RunEvent):
    """Each source is a path or URL, then optionally " # " and a heading or page.

    `actions` are the calls that changed something, listed by code, whatever a chat model says in `text`.
    """

    type = "answer"
    text: str
    sources: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    by_model: bool = False


@dataclass(frozen=True)
class Finished(RunEvent):
    """The run rests. An approval, a retry or a resume continues it under the same `trace_id`."""

    type = "finished"
    outcome: Outcome
    seconds: float = 0.0


@dataclass(frozen=True)
class Alert(Event):
    type = "alert"
    text: str
    # An alarm or a timer, which rings until `AlertEnded`.
    keeps_ringing: bool = False


@dataclass(frozen=True)
class AlertEnded(Event):
    """What rang was dismissed or snoozed, or its minute is over."""

    type = "alert_ended"


@dataclass(frozen=True)
class Notice(Event):
    """Worth telling, but neither an answer nor an error."""

    type = "notice"
    text: str


@dataclass(frozen=True)
class Error(Event):
    type = "error"
    text: str


Emit = Callable[[Event], None]


class EventBus:
    """Hands each event to every subscriber, in order, on the event loop's thread."""

    def __init__(self) -> None:
        self._subscribers: list[Emit] = []
        self._failed: list[Emit] = []

    def subscribe(self, subscriber: Emit) -> Callable[[], None]:
        """Returns the function that unsubscribes."""
        self._subscribers.append(subscriber)
        return lambda: self._subscribers.remove(subscriber)

    def emit(self, event: Event) -> None:
        """A subscriber that fails is reported once, and disturbs neither the sender nor the others."""
        failures = []
        for subscriber in tuple(self._subscribers):
            try:
                subscriber(event)
            except Exception as error:
                if subscriber not in self._failed:
                    self._failed.append(subscriber)
                    failures.append(f"Showing the event '{event.type}' failed: {type(error).__name__}: {error}")
        for failure in failures:
            self.emit(Error(failure))
