"""Erasing memories, notes and conversations for good: first what would go, so that it can be shown, then the act."""

import json
import re
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from assistant.locales import pattern
from assistant.memory.facts import Fact, Memory
from assistant.memory.history import RECENT_SECONDS, deleted_notes, recent_runs
from assistant.memory.quotes import Kind, Quotes, strings_in, with_runs_quoting
from assistant.retrieval.terms import holds_all, is_phrase
from assistant.store.database import Database
from assistant.store.erasing import erasing
from assistant.store.journal import erase_history
from assistant.store.notes import Note, Notes
from assistant.store.runs import Run, Runs

_WORD_INDEXES = {"memories": "memories_words", "notes": "notes_fts"}
_SHOWN_CHARACTERS = 80


@dataclass(frozen=True)
class Erasure:
    """All that one request erases. A row with the id 0 is gone already, and is left only in runs."""

    runs: Sequence[Run]
    rows: Sequence[Fact | Note] = ()
    kind: Kind | None = None

    @property
    def texts(self) -> list[str]:
        return [row.text for row in self.rows]

    @property
    def turns(self) -> list[str]:
        """A line for each run, with its id, its time and what the user said."""
        return [
            f"{run.trace_id} {datetime.fromtimestamp(run.started_at):%Y-%m-%d %H:%M} "
            # A step is not run with the mark of a secret among its arguments.
            + " ".join(run.text.replace("[redacted]", "…").split())[:_SHOWN_CHARACTERS]
            for run in self.runs
        ]


class Eraser:
    """`trace_id` is the run that asks. It names what it erases, so it goes too, and is not listed."""

    def __init__(self, database: Database, memory: Memory, trace_id: str = "") -> None:
        self._database = database
        self._memory = memory
        self._trace_id = trace_id

    def memories(self, facts: Iterable[Fact]) -> Erasure:
        """These, the versions that they superseded, and the runs that quote any of them."""
        facts = list(facts)
        undone = [fact for fact in facts if not fact.id]
        return self._with_runs("memories", [*self._memory.with_versions(fact.id for fact in facts), *undone])

    def notes(self, notes: Iterable[Note]) -> Erasure:
        return self._with_runs("notes", list(notes))

    def runs(self, chosen: Iterable[Run]) -> Erasure:
        return Erasure(with_runs_quoting(chosen, self.history()))

    def conversation(self, run: Run) -> Erasure:
        return self.runs(each for each in self.history() if each.conversation == run.conversation)

    def erase(self, erasure: Erasure) -> None:
        with erasing(self._database, _WORD_INDEXES.get(erasure.kind or "", "")) as connection:
            if erasure.kind:
                ids = [row.id for row in erasure.rows]
                connection.execute(
                    f"DELETE FROM {erasure.kind} WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(ids)]
                )
                erase_history(connection, erasure.kind, ids)
            runs = json.dumps([self._trace_id, *(run.trace_id for run in erasure.runs)])
            connection.execute("DELETE FROM runs WHERE trace_id IN (SELECT value FROM json_each(?))", [runs])

    def history(self) -> list[Run]:
        """Newest first."""
        return [run for run in Runs(self._database).recent(-1) if run.trace_id != self._trace_id]

    def every_note(self) -> list[Note]:
        return Notes(self._database).recent(-1) + deleted_notes(self._database)

    def meant_by(self, query: str) -> Erasure:
        """What a request to forget names: the memories with its every word, else such notes, else the best answer."""
        if is_phrase(query, "everything"):
            return self.memories(self._memory.everything())
        if is_phrase(query, "that"):
            facts, notes = self._just_mentioned()
        else:
            facts = self._memory.holding_all(query) or self._outdated(query)
            notes = [] if facts else self._notes_holding_all(query)
            facts = facts if facts or notes else self._memory.relevant(query, 1)
        return self.memories(facts) if facts else self.notes(notes)

    def notes_meant_by(self, query: str) -> Erasure:
        if is_phrase(query, "everything"):
            return self.notes(self.every_note())
        if query.strip() and not is_phrase(query, "that"):
            return self.notes(self._notes_holding_all(query))
        return self.notes(self._just_mentioned(memories=False)[1] or Notes(self._database).recent(1))

    def _outdated(self, query: str) -> list[Fact]:
        """ "The old locker code" is each memory of the locker code but the newest."""
        subject = re.sub(pattern("retrieval", "outdated"), " ", query, flags=re.IGNORECASE)
        facts = self._memory.holding_all(subject) if subject != query else []
        return sorted(facts, key=lambda fact: (fact.created_at, fact.id))[:-1]

    def _notes_holding_all(self, query: str) -> list[Note]:
        notes = self.every_note()
        return [note for note in notes if note.text == query] or [note for note in notes if holds_all(note.text, query)]

    def _just_mentioned(self, *, memories: bool = True) -> tuple[list[Fact], list[Note]]:
        """What the conversation last recalled or stored, unless a memory has been stored in another way since."""
        now, notes = time.time(), self.every_note()
        undone = self._memory.undone()
        newest = [fact for fact in self._memory.recent(1) if memories and 0 <= now - fact.created_at < RECENT_SECONDS]
        for run in recent_runs(self._database, now):
            if run.trace_id == self._trace_id:
                continue
            if newest and newest[0].created_at > run.started_at + run.seconds + 1:
                break
            steps = [step for step in run.steps if step.status == "success"]
            told = [step.data or step.args for step in steps if step.tool in ("remember", "recall", "look_up")]
            texts = list(strings_in(told or run.memories))
            facts = self._memory.with_texts(texts) + [fact for fact in undone if fact.text in texts]
            if memories and facts:
                return facts, []
            if told or any(step.tool.startswith("note_") for step in steps):
                mentioned = [note for note in notes if Quotes("notes", [note.text]).are_in(run)]
                # After an answer from elsewhere, "that" is no memory from before it.
                if mentioned or memories:
                    return [], mentioned
        return newest, []

    def _with_runs(self, kind: Kind, rows: Sequence[Fact | Note]) -> Erasure:
        runs = self.history() if rows else []
        # A chat model is given a memory with its dates worked out.
        dated = [row.dated for row in rows if runs and isinstance(row, Fact) and not row.speaker]
        quotes = Quotes(kind, {*(row.text for row in rows), *dated})
        return Erasure(with_runs_quoting(filter(quotes.are_in, runs), runs), rows, kind)
