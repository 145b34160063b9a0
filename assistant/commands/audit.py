"""Compares a reading with its sentence, whichever reader made it. One that overlooks a telling word is no reading."""

import re
from collections.abc import Sequence
from itertools import pairwise

from assistant.commands.calls import Call
from assistant.commands.remarks import is_statement
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Reference

# The tools, by the start of their names, that a request about each subject may call.
_TOOLS_FOR = {
    "music": ("media", "volume", "open", "window", "web_search", "file_find"),
    "list": ("list_", "meeting_actions", "clipboard", "undo"),
    "timer": ("timer_", "reminder_", "stopwatch", "alert_", "undo"),
}
# A sum with one of these patterns needs the kind of word that asks for it.
_SUM_NEEDS = {r"/ 100\b|^tip\(": "percent_word", r"^share\(": "share_word"}


def overlooks(calls: Sequence[Call], sentence: Sentence) -> bool:
    """Whether the calls, which are all of one tool, leave out something that was asked for."""
    check = _CHECKS.get(calls[-1].tool)
    return _names_other_subject(calls, sentence) or bool(check and check(calls[-1], sentence))


def _names_other_subject(calls: Sequence[Call], sentence: Sentence) -> bool:
    """ "Pause the music" pauses no timer. A remark and a stored text may speak of anything."""
    cuts = [0, *(at for at in range(1, len(sentence)) if sentence.tokens[at].after_pause), len(sentence)]
    for start, end in sentence.spans("named_subject"):
        tools = _TOOLS_FOR[sentence.read("named_subject", start)[end]]
        clause = next(sentence.part(low, high) for low, high in pairwise(cuts) if low <= start < high)
        is_told = len(clause) < len(sentence) and (is_statement(clause) or clause.has("own_subject"))
        if not (calls[-1].tool.startswith(tools) or is_told or _keeps(calls, sentence.said(end - 1, end))):
            return True
    return False


def _keeps(calls: Sequence[Call], words: str) -> bool:
    return words.casefold() in str([list(call.args.values()) for call in calls]).casefold()


def _clock(call: Call, sentence: Sentence) -> bool:
    args = call.args
    if sentence.has("order_to_change") or _lacks_place(call, sentence):
        return True
    if args.keys().isdisjoint(("until", "since", "plus", "on", "at")) and args.get("show") != "difference":
        # It would tell the time or the date now, where another one was pointed at.
        if sentence.has("unsettled_moment"):
            return True
    counts = not args.keys().isdisjoint(("until", "since", "plus"))
    if sentence.has("asks_how_many_days") and not (counts or args.get("show") == "difference"):
        return True
    if counts and sentence.has("without_weekends") and args.get("unit") != "working days":
        return True
    return "city" in args and args["city"] == args.get("from_city")


def _weather(call: Call, sentence: Sentence) -> bool:
    return sentence.has("order_to_change") or _lacks_place(call, sentence)


def _lacks_place(call: Call, sentence: Sentence) -> bool:
    """ "There" and "for Kenji" are not here, though no turn may have said where they are."""
    is_here = call.args.keys().isdisjoint(("city", "from_city", "cities"))
    return is_here and (sentence.has("elsewhere") or (call.tool == "clock" and sentence.has("somebodys_clock")))


def _sum(call: Call, sentence: Sentence) -> bool:
    expression = call.args.get("expression", "")
    own = str(call.slots.get("expression") or "")
    if own and any(re.search(pattern, own) and not sentence.has(kind) for pattern, kind in _SUM_NEEDS.items()):
        return True
    signs = (sentence.read("plain_operator", start)[end] for start, end in sentence.spans("plain_operator"))
    return bool(expression) and any(sign not in expression.replace("split(", "/") for sign in signs)


def _reminder(call: Call, sentence: Sentence) -> bool:
    """In "remind me an hour before to pack", the event's title is no text."""
    tasks = (sentence.said(end - 1, end) for _, end in sentence.spans("stated_task"))
    return ("early" in call.slots and not all(_keeps([call], task) for task in tasks)) or _lacks_zone(call, sentence)


def _lacks_zone(call: Call, sentence: Sentence) -> bool:
    """ "At nine there" is not at nine here."""
    when = call.slots.get("when") or {}
    is_kept = (_keeps([call], sentence.said(end - 1, end)) for _, end in sentence.spans("elsewhere"))
    return "hour" in when and "zone" not in when and not all(is_kept)


def _renaming(call: Call, sentence: Sentence) -> bool:
    """In "not the bottle, it is the rope", the new words are not both of them."""
    new = sentence.reworded(str(call.args.get("to", "")))
    return "old" not in call.args and new.has("set_right")


def _list_item(call: Call, sentence: Sentence) -> bool:
    """After an item was added, any talk may seem to be one more. Without an item, it must at least ask."""
    return call.follows_up and "items" not in call.args and not sentence.has("request")


def _memory(call: Call, sentence: Sentence) -> bool:
    """ "It is 4 now" says nothing without the turn before it."""
    return sentence.reworded(str(call.args.get("text", ""))).whole(Reference("bare_value")) is not None


def _forgetting(call: Call, sentence: Sentence) -> bool:
    return call.args.get("query") == "that" and sentence.has("named_fact")


_CHECKS = {
    "clock": _clock,
    "weather": _weather,
    "calculate": _sum,
    "reminder_add": _reminder,
    "event_add": _lacks_zone,
    "reminder_rename": _renaming,
    "list_add": _list_item,
    "remember": _memory,
    "forget": _forgetting,
}
