"""Remembering, questions to what is stored, and the search of past conversations."""

import time
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any

from assistant import wording
from assistant.meetings.privacy import is_repetition, quoted_transcripts
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

if TYPE_CHECKING:
    from assistant.memory.look_up import Finding, Store

# The first search by meaning downloads its models.
SLOW_SECONDS = 600
_RECALLED = 3
_LISTED = 10
_QUOTED_CHARACTERS = 400
# A store is not searched while the tool that reads it is switched off.
_READERS: "dict[Store, str]" = {
    "memory": "recall", "note": "note_search", "list": "list_show", "agenda": "agenda", "document": "docs_search",
}  # fmt: skip


@tool(effect="undoable")
def remember(context: Context, text: str, replaces: str = "") -> Result:
    """Saves a lasting fact or preference, as one sentence in the user's own words, such as "I live in Leeds".

    `replaces` is the exact text of a memory that it corrects.
    """
    added = context.memory.add(text, context.now().timestamp(), replaces)
    data = {"text": added.fact.text}
    if added.known:
        return Result(context.reply("memory.known", **data), data, unchanged=True)
    if added.replaced:
        return Result(context.reply("memory.replaced", old=added.replaced.text, **data), data)
    return Result(context.reply("memory.remembered", **data), data)


@tool(effect="read", early=True, timeout_seconds=SLOW_SECONDS)
def recall(context: Context, query: str = "") -> Result:
    """Looks up what the user asked to have remembered, or noted. Without a query, the newest memories."""
    from assistant.memory.look_up import Finding

    if query.strip():
        return _answer(context, query, ("memory", "note", "list"))
    facts, now = context.memory.recent(_LISTED), context.now()
    return _told(context, [Finding("memory", each.text, each.as_of(now), saved_at=each.created_at) for each in facts])


@tool(effect="read", early=True, outside_text=True, internal=True, timeout_seconds=SLOW_SECONDS)
def look_up(context: Context, query: str) -> Result:
    """Answers a question from memories, notes, lists, the agenda and documents."""
    return _answer(context, query, _READERS)


@tool(effect="read")
def history_search(context: Context, query: str) -> Result:
    """Searches earlier conversations with the assistant for words that were said in them."""
    from assistant.memory.history import search_history

    runs = search_history(context.database, query, _RECALLED, context.trace_id, context.for_model)
    runs = [run for run in runs if not is_repetition(run)]
    transcripts = {run.trace_id: quoted_transcripts(run, context.settings.home) for run in runs}
    if not (runs := [run for run in runs if context.may_use_meetings or not transcripts[run.trace_id]]):
        raise NothingFound(context.reply("memory.no_conversation"))
    data = [
        {
            "time": f"{datetime.fromtimestamp(run.started_at):%Y-%m-%d %H:%M}",
            "user": run.text[:_QUOTED_CHARACTERS],
            "assistant": run.answer[:_QUOTED_CHARACTERS],
            "trace_id": run.trace_id,
        }
        for run in runs
    ]
    sources = list(dict.fromkeys(source for run in runs for source in transcripts[run.trace_id]))
    return Result("\n".join(context.reply("memory.turn", **each) for each in data), data, sources)


def _answer(context: Context, query: str, stores: "Iterable[Store]") -> Result:
    from assistant.memory.look_up import LookUp
    from assistant.memory.questions import whole_question

    question = whole_question(query, _questions_before(context), context.memory.models)
    search = LookUp(context.database, context.memory, context.documents, context.now(), context.language)
    return _told(context, search.answers(question, [each for each in stores if context.registry.get(_READERS[each])]))


def _questions_before(context: Context) -> Iterable[str]:
    """The look-ups that the conversation ends in, newest first."""
    from assistant.memory.history import recent_runs

    for run in recent_runs(context.database, time.time()):
        if run.outcome != "running":
            asked = [step.args.get("query") for step in run.steps if step.tool in ("recall", "look_up", "docs_search")]
            if not asked or not asked[0]:
                return
            yield asked[0]


def _told(context: Context, findings: "list[Finding]") -> Result:
    """Several things are told with their dates, since the newer may overrule the older."""
    if not findings:
        raise NothingFound(context.reply("memory.unknown"))
    best, zone = findings[0], context.now().tzinfo
    data: list[dict[str, Any]] = []
    lines = []
    for each in findings:
        day = datetime.fromtimestamp(each.saved_at, zone).date()
        entry = {"text": each.text, "answer": each.answer, "store": each.store, "source": each.source}
        data.append({name: value for name, value in entry.items() if value})
        data[-1] |= {"saved": day.isoformat()} if each.saved_at else {}
        date = wording.full_date(day, context.language)
        lines.append(context.reply("memory.dated", text=each.answer, date=date) if each.saved_at else each.answer)
    if best.source:
        return quoted(context, [(each.answer, each.source) for each in findings], data)
    if len(findings) > 1:
        return Result(context.reply("memory.several", text="\n- ".join(lines)), data)
    return Result(context.reply(f"memory.from_{best.store}", text=best.answer, date=date), data)


def quoted(context: Context, excerpts: Iterable[tuple[str, str]], data: Any) -> Result:
    """Each excerpt with its source. Those of one source stand together."""
    by_source: dict[str, list[str]] = {}
    for text, source in excerpts:
        by_source.setdefault(source, []).append(text)
    parts = (
        context.reply("memory.from_document", text="\n".join(texts), source=source)
        for source, texts in by_source.items()
    )
    return Result("\n".join(parts), data, list(by_source))
