"""Remembering, recalling and forgetting, and the search of past conversations."""

from datetime import datetime
from typing import Any

from assistant.memory.facts import Fact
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
    kept = added.fact.text
    if added.known:
        return Result(context.say(f'I already know: "{kept}"', f"我已经记过了：“{kept}”"))
    answer = context.say(f'Remembered: "{kept}"', f"记住了：“{kept}”")
    if added.replaced:
        old = added.replaced.text
        answer += context.say(
            f'. That replaces "{old}"; say "undo" to restore it.', f"。它取代了“{old}”；说“撤销”可以恢复。"
        )
    return Result(answer)


@tool(effect="read", early=True, timeout_seconds=SLOW_SECONDS)
def recall(context: Context, query: str = "") -> Result:
    """Looks up what the user asked to have remembered. Without a query, the newest memories."""
    facts = context.memory.relevant(query, _RECALLED) if query.strip() else context.memory.recent(_LISTED)
    if not facts:
        raise NothingFound(context.say("I don't know. I have no memory of that.", "我不知道，没有相关的记忆。"))
    data = [{"text": fact.text, "saved": datetime.fromtimestamp(fact.created_at).date().isoformat()} for fact in facts]
    return Result(context.say("You told me:", "你告诉过我：") + _listed(facts, context), data)


def _pin_forgotten(context: Context, query: str, memories: list[str] | None = None) -> dict[str, Any]:
    facts = context.memory.meant_by(query)
    if not facts:
        raise NothingFound(context.say("I have no memory of that to forget.", "没有相关的记忆可以忘记。"))
    return {"query": query, "memories": [fact.text for fact in facts]}


@tool(approval=True, prepare=_pin_forgotten, timeout_seconds=SLOW_SECONDS)
def forget(context: Context, query: str, memories: list[str] | None = None) -> Result:
    """Erases for good the memories that the query names. Leave out `memories`: it is filled in for the approval."""
    ids = [fact.id for fact in context.memory.with_texts(memories or [])]
    undone = [fact for fact in context.memory.undone() if fact.text in (memories or [])]
    if not ids and not undone:
        raise NothingFound(context.say("That was forgotten already.", "这条记忆已经不在了。"))
    count = len(context.memory.forget(ids, undone=undone, trace_id=context.trace_id))
    erased = "1 memory and the conversations that quoted it" if count == 1 else f"{count} memories and their traces"
    return Result(context.say(f"Forgotten. I erased {erased}.", f"已忘记：删除了 {count} 条记忆及引用它的对话。"))


@tool(effect="read")
def history_search(context: Context, query: str) -> Result:
    """Searches earlier conversations with the assistant for words that were said in them."""
    from assistant.memory.history import search_history

    runs = search_history(context.database, query, _RECALLED, context.trace_id)
    if not runs:
        raise NothingFound(context.say("I found no earlier conversation about that.", "没有找到相关的历史对话。"))
    data = [
        {
            "time": f"{datetime.fromtimestamp(run.started_at):%Y-%m-%d %H:%M}",
            "user": run.text[:_QUOTED_CHARACTERS],
            "assistant": run.answer[:_QUOTED_CHARACTERS],
            "trace_id": run.trace_id,
        }
        for run in runs
    ]
    line = context.say(
        '{time}: you said "{user}". I answered: {assistant}', "{time}：你说“{user}”。我回答：{assistant}"
    )
    return Result("\n".join(line.format_map(each) for each in data), data)


def _listed(facts: list[Fact], context: Context) -> str:
    if len(facts) == 1:
        return context.say(" ", "") + facts[0].text
    return "".join(f"\n- {fact.text}" for fact in facts)
