"""What a sentence is understood as."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from assistant.commands.sentence import StoredNames
from assistant.commands.slots import Typed, Verbatim

Slots = dict[str, Any]

# The tools that act on one of several stored things.
STORING_TOOLS = ("timer_", "reminder_", "event_", "list_", "note_")


@dataclass(frozen=True)
class Call:
    """`args` holds JSON values, and leaves out what was not said."""

    tool: str
    args: dict[str, Any] = field(default_factory=dict)
    # What was said but is no argument yet, such as a day without a time. The reply to a question completes it.
    slots: Slots = field(default_factory=dict, compare=False, repr=False)
    # It varies a call of the last turn, or acts on what that made or read, and means nothing without it.
    follows_up: bool = field(default=False, compare=False, repr=False)
    # The `data` of its result, once it has run.
    data: Any = field(default=None, compare=False, repr=False)

    @property
    def creates(self) -> bool:
        """Whether it makes a new thing, and so touches none that is stored."""
        return self.tool.endswith(("_add", "_start"))

    @property
    def is_verbatim(self) -> bool:
        return any(isinstance(value, Verbatim) for value in self.args.values())

    @property
    def has_typed_text(self) -> bool:
        return any(isinstance(value, Typed) for value in self.args.values())


@dataclass(frozen=True)
class Circumstances:
    """All that bears on a sentence besides its words."""

    # The calls of the last turn, and those of the turns before it that "it" may still mean, the latest last.
    previous: Sequence[Call] = ()
    earlier: Sequence[Call] = ()
    stored: StoredNames = field(default_factory=dict)
    # Overheard speech is judged strictly, and never guessed at.
    overheard: bool = False
    # What is typed into a memory, a note or an item is kept letter for letter.
    typed: bool = False
    # A turn was not understood or failed, and nothing has changed since. "It" may mean what that turn was about.
    after_miss: bool = False
    # Without the wake word, a follow-up may be any talk that happens to come next.
    addressed: bool = True
    # The calls of the last few turns, the latest last. A day or a place stays in mind longer than "it" does.
    recent: Sequence[Call] = ()
    # One of those turns was missed, so the user may speak of something that was never stored.
    has_gap: bool = False
    # The calls of the last turn before that miss. A question about them, or one more timer, can do no harm.
    before_gap: Sequence[Call] = ()


@dataclass(frozen=True)
class Understanding:
    """Calls to make; or else a guess to offer; or else the tools that came nearest."""

    calls: list[Call] = field(default_factory=list)
    guess: list[Call] = field(default_factory=list)
    nearest: list[str] = field(default_factory=list)
    # It asks for the last answer once more.
    asks_to_repeat: bool = False
    # The positions of the words that were taken on trust, such as free text. Another command may hide among them.
    loose: set[int] = field(default_factory=set, repr=False)
    # The calls are close enough to an example not to be worth trying clause by clause.
    is_firm: bool = field(default=True, repr=False)
