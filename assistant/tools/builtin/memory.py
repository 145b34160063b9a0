"""Remembering, recalling and forgetting, and the search of past conversations."""

from datetime import datetime

from assistant.search.memory import Fact
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

# The first search by meaning downloads its models, and forgetting rewrites the whole database.
SLOW_SECONDS = 600
_RECALLED = 3
_LISTED = 10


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


def _listed(facts: list[Fact], context: Context) -> str:
    if len(facts) == 1:
        return context.say(" ", "") + facts[0].text
    return "".join(f"\n- {fact.text}" for fact in facts)
