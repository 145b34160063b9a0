"""Which past runs quote a memory, a note or another run."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from assistant.store.runs import Run, Step
from assistant.text import words

Kind = Literal["memories", "notes"]

# The tools that handle each kind, by the start of their names.
_TOOLS = {"memories": ("remember", "recall", "look_up", "forget"), "notes": ("note_", "recall", "look_up", "forget")}
_UNDO_LABELS = {"memories": "memory.", "notes": "note"}
# Fewer words than this turn up by chance, as "milk" does on a shopping list.
_DISTINCT_WORDS = 4
_DISTINCT_CHARACTERS = 11
# A reply shows at least this much of a long text.
_OPENING_CHARACTERS = 150
_TRACE_ID = re.compile(r"\b[0-9a-f]{10}\b")


class Quotes:
    """Finds texts in runs, whatever their case and punctuation."""

    def __init__(self, kind: Kind, texts: Iterable[str]) -> None:
        self._kind = kind
        self._whole: set[str] = set()
        self._openings: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
        for text in texts:
            # A note grows by lines, and each was once a tool's argument.
            self._whole.update(map(_plain, [text, *filter(str.strip, text.splitlines())]))
            opening = words(text) if len(text) <= _OPENING_CHARACTERS else words(text[:_OPENING_CHARACTERS])[:-1]
            self._openings[tuple(opening[:2])].append(opening)

    def are_in(self, run: Run) -> bool:
        """A tool of this kind handled one of the texts, or the run repeats one that is too long to be chance."""
        handled = [run.memories, *([step.args, step.data] for step in run.steps if self._handles(step))]
        everything = [run.text, run.answer, run.memories, *([step.args, step.result, step.data] for step in run.steps)]
        return any(_plain(text) in self._whole for text in strings_in(handled)) or any(
            map(self.are_repeated_in, strings_in(everything))
        )

    def are_repeated_in(self, text: str) -> bool:
        said = words(text)
        for start in range(len(said) - 1):
            for opening in self._openings.get((said[start], said[start + 1]), ()):
                part = said[start : start + len(opening)]
                # A trace that quotes "the key is sk-..." has only "the key is [redacted]".
                shown = part[: part.index("redacted")] if "redacted" in part[2:] else None
                if (part == opening and _is_distinct(opening)) or (shown and shown == opening[: len(shown)]):
                    return True
        return False

    def _handles(self, step: Step) -> bool:
        if step.tool == "undo" and isinstance(step.data, dict):
            return str(step.data.get("label")).startswith(_UNDO_LABELS[self._kind])
        return step.tool.startswith(_TOOLS[self._kind])


def with_runs_quoting(chosen: Iterable[Run], runs: list[Run]) -> list[Run]:
    """The chosen runs, and those whose steps repeat them, as a search of the history does. Both are newest first."""
    ids = {run.trace_id for run in chosen}
    for run in reversed(runs):
        if ids.intersection(_TRACE_ID.findall(json.dumps([[step.args, step.data] for step in run.steps]))):
            ids.add(run.trace_id)
    return [run for run in runs if run.trace_id in ids]


def strings_in(value: Any) -> Iterator[str]:
    """Every string in a JSON value, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings_in(each)


def _plain(text: str) -> str:
    return " ".join(words(text)) or text


def _is_distinct(said: list[str]) -> bool:
    return len(said) >= _DISTINCT_WORDS and len(" ".join(said)) >= _DISTINCT_CHARACTERS
