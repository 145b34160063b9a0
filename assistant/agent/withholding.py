"""Which turns and tool results hold a credential or quote a meeting, and so stay away from chat models and bundles."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from assistant.agent.credentials import WITHHELD, Origin, holds_credential
from assistant.agent.redaction import Redactor
from assistant.meetings.privacy import is_repetition, quoted_transcripts
from assistant.memory.quotes import strings_in
from assistant.store.runs import Run, Step

# How the names of the tools start that quote what the user stored.
_STORED = ("recall", "remember", "forget", "look_up", "undo", "note_", "list_", "reminder_", "history_", "clipboard")
_SAID = ("agenda", "event_", "timer_", "type_text", "chat_model")


class Withholding:
    """A key of a known format is only redacted, unless it is part of something that the user stored.

    Judging a megabyte takes seconds, so of outside text only the start is read, up to `reach_characters`.
    """

    def __init__(self, redactor: Redactor, home: Path, reach_characters: int | None = None) -> None:
        self._redactor = redactor
        self._home = home
        self._reach_characters = reach_characters
        # A conversation's turns are judged again for each instruction that follows them.
        self._verdicts: dict[int, bool] = {}

    def holds(self, text: str, origin: Origin = Origin.SAID, *, after: str = "") -> bool:
        if origin == Origin.OUTSIDE:
            text = text[: self._reach_characters]
        key = hash((text, origin, after))
        if key not in self._verdicts:
            if len(self._verdicts) > 10_000:
                self._verdicts.clear()
            judged = text if origin == Origin.STORED else self._redactor.text(text)
            self._verdicts[key] = holds_credential(judged, origin, after=after)
        return self._verdicts[key]

    def instruction(self, text: str, history: Sequence[Run]) -> bool:
        """`history` is the conversation before it, oldest first."""
        return self.holds(text, after=f"{history[-1].text}\n{history[-1].answer}" if history else "")

    def turns(self, history: Sequence[Run]) -> set[str]:
        """The ids of the turns to withhold, of a conversation given oldest first."""
        return {
            run.trace_id
            for position, run in enumerate(history)
            if self.instruction(run.text, history[:position][-1:])
            or is_repetition(run)
            or quoted_transcripts(run, self._home)
            or self.holds(run.answer, Origin.OUTSIDE)
            or any(self.result(step) for step in run.steps if _may_quote(run, step))
        }

    def result(self, step: Step) -> bool:
        origin = _origin(step)
        data = "" if step.data is None else json.dumps(step.data, ensure_ascii=False, default=str)
        if self.holds(step.result, origin) or self.holds(data, min(origin, Origin.SAID)):
            return True
        return origin == Origin.STORED and bool(self._cleared(step.data, origin) != step.data)

    def other_entries(self, step: Step) -> Any:
        """A withheld result's data, less the entries that hold a credential. None if that would not make it safe."""
        origin = _origin(step)
        # Another tool's list may be the lines of one text.
        if origin == Origin.OUTSIDE or (rest := self._cleared(step.data, origin)) == step.data:
            return None
        return None if self.holds(json.dumps(rest, ensure_ascii=False, default=str)) else rest

    def arguments(self, step: Step) -> dict[str, Any]:
        """A tool may have filled one in itself, as `forget` does with the memories that it would erase."""
        args: dict[str, Any] = self._redactor.value(step.args)
        return {
            name: WITHHELD if self.holds("\n".join(strings_in(value)), _origin(step)) else value
            for name, value in args.items()
        }

    def _cleared(self, value: Any, origin: Origin) -> Any:
        if isinstance(value, list):
            return [WITHHELD if self.holds(_text_of(each), origin) else each for each in value]
        return {name: self._cleared(each, origin) for name, each in value.items()} if isinstance(value, dict) else value


def _text_of(entry: Any) -> str:
    """Without its ids, which look like codes."""
    if isinstance(entry, dict):
        entry = [each for name, each in entry.items() if not str(name).endswith("id")]
    return "\n".join(strings_in(entry))


def _may_quote(run: Run, step: Step) -> bool:
    return _origin(step) != Origin.OUTSIDE or step.result[:100] in run.answer


def _origin(step: Step) -> Origin:
    if step.tool.startswith(_STORED):
        return Origin.STORED
    return Origin.SAID if step.tool.startswith(_SAID) else Origin.OUTSIDE
