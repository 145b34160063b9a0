"""Finds past runs by their words."""

from collections import Counter

from assistant.retrieval.terms import query_terms
from assistant.store.database import Database
from assistant.store.runs import Run, Runs

_RUNS_PER_TERM = 200
_MAX_TERMS = 8
# Runs are matched by substring, so this many letters stand in for a stem.
_STEM_LETTERS = 6


def search_history(database: Database, query: str, limit: int, asking_trace_id: str) -> list[Run]:
    """The runs with most of the query's words, and at least half; newest first among equals."""
    stems = [term[:_STEM_LETTERS].removesuffix("s") or term for term in query_terms(query)[:_MAX_TERMS]]
    runs: dict[str, Run] = {}
    matches: Counter[str] = Counter()
    for stem in stems:
        for run in Runs(database).recent(_RUNS_PER_TERM, search=stem):
            # A search repeats the words of what it looked for, and would crowd that out.
            if run.trace_id != asking_trace_id and all(step.tool != "history_search" for step in run.steps):
                runs[run.trace_id] = run
                matches[run.trace_id] += 1
    found = [run for trace_id, run in runs.items() if matches[trace_id] * 2 >= len(stems)]
    return sorted(found, key=lambda run: (matches[run.trace_id], run.started_at), reverse=True)[:limit]
