"""Past conversations: finding runs by their words, and what they still quote of deleted notes."""

import json
from collections import Counter

from assistant.memory.quotes import Quotes
from assistant.retrieval.terms import query_terms
from assistant.store.database import Database
from assistant.store.notes import Note, Notes
from assistant.store.runs import Run, Runs, Standing

# "That" and "and at home?" reach back this far.
RECENT_SECONDS = 10 * 60

_RECENT_RUNS = 20
_RUNS_PER_TERM = 200
_MAX_TERMS = 8
# Runs are matched by substring, so this many letters stand in for a stem.
_STEM_LETTERS = 6


def search_history(database: Database, query: str, limit: int, asking_trace_id: str, for_model: bool) -> list[Run]:
    """The runs with most of the query's words, and at least half; newest first among equals."""
    stems = [term[:_STEM_LETTERS].removesuffix("s") or term for term in query_terms(query)[:_MAX_TERMS]]
    runs: dict[str, Run] = {}
    matches: Counter[str] = Counter()
    for stem in stems:
        for run in Runs(database).recent(_RUNS_PER_TERM, search=stem):
            if for_model and run.standing is not Standing.ADDRESSED:
                continue
            # A search repeats the words of what it looked for, and would crowd that out.
            if run.trace_id != asking_trace_id and all(step.tool != "history_search" for step in run.steps):
                runs[run.trace_id] = run
                matches[run.trace_id] += 1
    deleted = Quotes("notes", (note.text for note in deleted_notes(database)))
    found = [run for trace_id, run in runs.items() if matches[trace_id] * 2 >= len(stems) and not deleted.are_in(run)]
    return sorted(found, key=lambda run: (matches[run.trace_id], run.started_at), reverse=True)[:limit]


def recent_runs(database: Database, now: float) -> list[Run]:
    """The last runs of the conversation that is going on, newest first."""
    runs = Runs(database).recent(_RECENT_RUNS)
    return [run for run in runs if run.conversation == runs[0].conversation and now - run.started_at < RECENT_SECONDS]


def stored_by(database: Database, *tools: str) -> dict[str, float]:
    """The texts that past runs stored with these tools, and when."""
    query = """SELECT coalesce(json_extract(data, '$.text'), json_extract(args, '$.text')), updated_at FROM steps
               WHERE tool IN (SELECT value FROM json_each(?)) AND state IN ('success', 'changed')
               ORDER BY updated_at DESC"""
    with database.read() as connection:
        rows = connection.execute(query, [json.dumps(tools)]).fetchall()
    return {text.strip(): when for text, when in rows if isinstance(text, str)}


def deleted_notes(database: Database) -> list[Note]:
    """Notes that are gone but that "undo" can bring back, or that past runs quote. The latter have the id 0."""
    query = """SELECT row_id, json_extract(before, '$.text'), json_extract(before, '$.created_at'), max(id) FROM journal
               WHERE table_name = 'notes' AND before IS NOT NULL AND row_id NOT IN (SELECT id FROM notes)
               GROUP BY row_id ORDER BY max(id) DESC"""
    with database.read() as connection:
        undoable = [Note(*row[:3]) for row in connection.execute(query)]
    known = {line.strip() for note in [*Notes(database).recent(-1), *undoable] for line in note.text.splitlines()}
    written = stored_by(database, "note_add", "note_append")
    return undoable + [
        Note(0, text, when)
        for text, when in written.items()
        if "[redacted]" not in text and not known.issuperset(map(str.strip, text.splitlines()))
    ]
