"""Erasing memories, notes and conversations for good. Each approval lists all that goes."""

from datetime import datetime
from typing import Any, Literal

from assistant.memory.erasing import Eraser, Erasure
from assistant.retrieval.terms import holds_all
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

Scope = Literal["conversation", "last", "all"]

# Erasing rewrites the whole database.
_TIMEOUT_SECONDS = 600


def _list_forgotten(
    context: Context,
    query: str,
    memories: list[str] | None = None,
    notes: list[str] | None = None,
    turns: list[str] | None = None,
) -> dict[str, Any]:
    return _listed(query, _eraser(context).meant_by(query), context.reply("memory.nothing_to_forget"))


@tool(approval=True, prepare=_list_forgotten, timeout_seconds=_TIMEOUT_SECONDS)
def forget(
    context: Context,
    query: str,
    memories: list[str] | None = None,
    notes: list[str] | None = None,
    turns: list[str] | None = None,
) -> Result:
    """Erases for good the memories that the query names. Give only `query`: the rest is filled in for the approval."""
    if notes:
        return _erase_notes(context, notes)
    undone = [fact for fact in context.memory.undone() if fact.text in (memories or [])]
    return _erase(context, _eraser(context).memories(context.memory.with_texts(memories or []) + undone))


def _list_notes(
    context: Context, query: str = "", notes: list[str] | None = None, turns: list[str] | None = None
) -> dict[str, Any]:
    return _listed(query, _eraser(context).notes_meant_by(query), context.reply("memory.no_note"))


@tool(approval=True, prepare=_list_notes, timeout_seconds=_TIMEOUT_SECONDS)
def note_erase(
    context: Context, query: str = "", notes: list[str] | None = None, turns: list[str] | None = None
) -> Result:
    """Erases for good the notes with these words, even deleted ones. Give only `query`."""
    return _erase_notes(context, notes or [])


def _list_turns(
    context: Context, scope: Scope = "conversation", query: str = "", turns: list[str] | None = None
) -> dict[str, Any]:
    eraser = _eraser(context)
    runs = eraser.history()
    if query.strip():
        erasure = eraser.runs(run for run in runs if holds_all(f"{run.text} {run.answer}", query))
    elif scope == "all" and runs:
        since = f"{datetime.fromtimestamp(runs[-1].started_at):%Y-%m-%d}"
        return {"scope": scope, "turns": [context.reply("memory.all_turns", count=len(runs), since=since)]}
    else:
        erasure = eraser.conversation(runs[0]) if scope == "conversation" and runs else eraser.runs(runs[:1])
    if not erasure.runs:
        raise NothingFound(context.reply("memory.no_history"))
    return ({"query": query} if query.strip() else {"scope": scope}) | {"turns": erasure.turns}


@tool(approval=True, prepare=_list_turns, timeout_seconds=_TIMEOUT_SECONDS)
def history_erase(
    context: Context, scope: Scope = "conversation", query: str = "", turns: list[str] | None = None
) -> Result:
    """Erases for good this conversation, the last request, all history, or what has the query's words. No `turns`."""
    eraser, listed = _eraser(context), {turn.partition(" ")[0] for turn in turns or []}
    erasure = eraser.runs(run for run in eraser.history() if scope == "all" or run.trace_id in listed)
    eraser.erase(erasure)
    return Result(context.reply("memory.erased_turns", count=len(erasure.runs)))


def _eraser(context: Context) -> Eraser:
    return Eraser(context.database, context.memory, context.trace_id)


def _listed(query: str, erasure: Erasure, if_nothing: str) -> dict[str, Any]:
    if not erasure.rows:
        raise NothingFound(if_nothing)
    return {"query": query, str(erasure.kind): erasure.texts} | ({"turns": erasure.turns} if erasure.runs else {})


def _erase_notes(context: Context, texts: list[str]) -> Result:
    eraser = _eraser(context)
    return _erase(context, eraser.notes(note for note in eraser.every_note() if note.text in texts))


def _erase(context: Context, erasure: Erasure) -> Result:
    if not erasure.rows:
        raise NothingFound(context.reply("memory.gone_already"))
    _eraser(context).erase(erasure)
    return Result(context.reply(f"memory.erased_{erasure.kind}", count=len(erasure.rows)))
