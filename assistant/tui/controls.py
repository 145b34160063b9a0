"""What can be done to a card. Every key is one that terminals, tmux and screen pass on, and none is a bare letter."""

from dataclasses import dataclass
from enum import Enum

from textual.message import Message

from assistant.tui.cards import Card, StepView


class Control(Enum):
    APPROVE = "ctrl+y", "Approve"
    DENY = "ctrl+n", "Deny"
    WAIT = "ctrl+l", "Wait longer"
    CANCEL = "ctrl+x", "Cancel"
    RETRY = "ctrl+r", "Retry"
    EDIT = "ctrl+o", "Edit arguments"
    CORRECT = "ctrl+f", "Fix and resend"
    COPY = "ctrl+k", "Copy"
    PASSAGES = "f12", "Passages"
    TRACE = "f4", "Trace"

    def __init__(self, key: str, label: str) -> None:
        self.key = key
        self.label = label

    def label_on(self, *, is_step: bool) -> str:
        """A step is approved or aborted. On the card itself, the same keys answer a guess or cancel the run."""
        other = {Control.CANCEL: "Abort"} if is_step else {Control.APPROVE: "Yes", Control.DENY: "No"}
        return other.get(self, self.label)

    @property
    def shown_key(self) -> str:
        return self.key.replace("ctrl+", "^").upper()


@dataclass
class Used(Message):
    """A control was used on a card, or on one of its steps."""

    what: Control
    card: Card
    step: StepView | None
