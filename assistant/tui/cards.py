"""What the feed knows about one instruction, gathered from its events."""

import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from assistant import events
from assistant.locales import Language, language_of

if TYPE_CHECKING:
    from assistant.store.runs import Run

_LOOK_UPS = ("look_up", "recall", "docs_search")


@dataclass
class StepView:
    """One step of a card."""

    id: str
    tool: str
    args: dict[str, Any]
    parent: str = ""
    status: str = "running"
    result: str = ""
    started_at: float = field(default_factory=time.time)
    seconds: float = 0.0
    times_out_at: float | None = None
    # While it waits: a spoken "yes" counts only after the wake word.
    needs_wake_word: bool = False


@dataclass(eq=False)
class Card:
    """One instruction with its steps and its answer."""

    trace_id: str
    text: str = ""
    source: str = ""
    started_at: float = field(default_factory=time.time)
    outcome: str = "running"
    memories: list[str] = field(default_factory=list)
    steps: dict[str, StepView] = field(default_factory=dict)
    answer: str = ""
    # Only a chat model writes Markdown. What a tool says is shown letter for letter.
    markdown: bool = False
    sources: list[str] = field(default_factory=list)
    # Under a chat model's answer: the tools that changed something, as code lists them. Otherwise None.
    changed_by: list[str] | None = None
    # Its question offers a guess, which a key may accept.
    is_guess: bool = False

    @classmethod
    def from_run(cls, run: "Run") -> "Card":
        from assistant.store.runs import OUTCOME_UNKNOWN, State

        card = cls(run.trace_id, run.text, run.source, run.started_at, run.outcome, run.memories)
        card.answer, card.markdown = run.answer, run.decider == "chat"
        for step in run.steps:
            card.steps[step.id] = StepView(
                step.id, step.tool, step.args, step.parent, step.status, step.result, step.updated_at, step.seconds
            )
            card.sources += [source for source in step.sources if source not in card.sources]
        if card.markdown:
            card.changed_by = [step.tool for step in run.steps if step.state in (State.CHANGED, *OUTCOME_UNKNOWN)]
        if card.busy:
            # No events come from a run that crashed or that another process has.
            card.apply(events.Finished("partial", trace_id=run.trace_id))
        return card

    @property
    def busy(self) -> bool:
        return self.outcome == "running"

    @property
    def language(self) -> Language:
        return language_of(self.text[:200])

    @property
    def question(self) -> str:
        """What was looked up, or would have been answered if anything stored had fitted. Empty for other cards."""
        asked = [step.args.get("query", "") for step in self.steps.values() if step.tool in _LOOK_UPS]
        return str(asked[0]) if asked else self.text if self.outcome == "ignored" else ""

    @property
    def waiting(self) -> bool:
        return any(step.status == "waiting" for step in self.steps.values())

    @property
    def is_reply(self) -> bool:
        """Such as "yes" or "stop", which act on another card."""
        return self.outcome == "done" and not (self.steps or self.answer)

    def apply(self, event: events.RunEvent) -> None:
        match event:
            case events.Instruction():
                self.text, self.source = event.text, event.source
                self._resume()
            case events.Recalled():
                self.memories = event.memories
            case events.ToolCall():
                self.steps[event.id] = StepView(event.id, event.tool, event.args, event.parent, started_at=event.time)
                self._resume()
            case events.Resumed():
                step = self._step(event.id, event.tool)
                step.status, step.started_at, step.times_out_at = "running", event.time, None
                self._resume()
            case events.Approval():
                step = self._step(event.id, event.tool)
                step.args, step.status, step.result = event.args, "waiting", event.reason
                step.needs_wake_word = self.source == "voice" and event.needs_wake_word and not event.key_only
            case events.Slow():
                self._step(event.id, event.tool).times_out_at = event.time + event.remaining_seconds
            case events.ToolResult():
                step = self._step(event.id, event.tool)
                step.status, step.result, step.seconds = event.status, event.result, event.seconds
            case events.Delta():
                self._resume()
                self.answer, self.markdown = self.answer + event.text, True
            case events.Question():
                self.answer, self.is_guess = event.text, event.guess
            case events.Answer():
                self.answer, self.sources = event.text, event.sources
                self.changed_by = [call.partition("(")[0] for call in event.actions] if event.by_model else None
            case events.Finished():
                self.outcome = event.outcome
                # A skill rests while one of its steps waits for approval.
                for step in self.steps.values():
                    step.status = "planned" if step.status == "running" else step.status

    def _resume(self) -> None:
        if self.outcome != "running":
            self.outcome, self.answer, self.markdown, self.sources = "running", "", False, []
            self.changed_by, self.is_guess = None, False

    def _step(self, step_id: str, tool: str) -> StepView:
        return self.steps.setdefault(step_id, StepView(step_id, tool, {}))


@dataclass(eq=False)
class FeedNote:
    """An alert, an error or a notice between the cards."""

    event: events.Alert | events.Error | events.Notice
    times: int = 1
