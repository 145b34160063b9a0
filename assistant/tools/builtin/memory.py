"""Remembering and recalling, and the search of past conversations."""

from datetime import datetime

from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

# The first search by meaning downloads its models, and forgetting rewrites the whole database.
SLOW_SECONDS = 600
_RECALLED = 3
_LISTED = 10
_QUOTED_CHARACTERS = 400


@tool(effect="undoable")
def remember(context: Context, text: str) -> Result:
    """Saves a lasting fact or preference, as one sentence in the user's own words, such as "I live in Leeds"."""
    added = context.memory.add(text)
    data = {"text": added.fact.text}
    if added.known:
        return Result(context.reply("memory.known", **data), data)
    if added.replaced:
        return Result(context.reply("memory.replaced", old=added.replaced.text, **data), data)
    return Result(context.reply("memory.remembered", **data), data)


@tool(effect="read", early=True, timeout_seconds=SLOW_SECONDS)
def recall(context: Context, query: str = "") -> Result:
    """Looks up what the user asked to have remembered. Without a query, the newest memories."""
    facts = context.memory.relevant(query, _RECALLED) if query.strip() else context.memory.recent(_LISTED)
    if not facts:
        raise NothingFound(context.reply("memory.unknown"))
    data = [{"text": fact.text, "saved": datetime.fromtimestamp(fact.created_at).date().isoformat()} for fact in facts]
    return Result(context.reply("memory.told", count=len(facts), text="\n- ".join(fact.text for fact in facts)), data)


@tool(effect="read")
def history_search(context: Context, query: str) -> Result:
    """Searches earlier conversations with the assistant for words that were said in them."""
    from assistant.memory.history import search_history

    runs = search_history(context.database, query, _RECALLED, context.trace_id, context.for_model)
    if not runs:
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
    return Result("\n".join(context.reply("memory.turn", **each) for each in data), data)
