"""Compares a reading with its sentence, whichever reader made it. One that overlooks a telling word is no reading."""

import re
from collections.abc import Sequence
from itertools import pairwise

from assistant.commands.calls import Call
from assistant.commands.moments import names_day
from assistant.commands.remarks import is_statement
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Reference
from assistant.commands.times import is_taken

# The tools, by the start of their names, that a request about each subject may call.
_TOOLS_FOR = {
    "music": ("media", "volume", "open", "window", "web_search", "file_find"),
    "list": ("list_", "reminder_list", "meeting_actions", "clipboard", "undo"),
    "timer": ("timer_", "reminder_", "stopwatch", "alert_", "undo"),
}
# A sum with one of these patterns needs the kind of word that asks for it.
_SUM_NEEDS = {r"/ 100\b|^tip\(": "percent_word", r"^share\(": "share_word"}
# Words of each of these kinds need a sum with that pattern.
_WORDS_NEED = {
    "decimal_places": r"round\(",
    "percentage": r"100|[a-z]\(|%",
    "asks_percent": r"100|(share|change)\(",
    "asks_quotient": r"/|[a-z]\(| to ",
}


def overlooks(calls: Sequence[Call], sentence: Sentence) -> bool:
    """Whether the calls, which are all of one tool, leave out something that was asked for."""
    check = _CHECKS.get(calls[-1].tool)
    if calls[-1].creates and sentence.has("mere_question"):
        return True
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
    args, show = call.args, call.args.get("show")
    counts = not args.keys().isdisjoint(("until", "since", "plus"))
    # Each kind of words, and whether the call has something for them.
    answers = {
        "order_to_change": False,
        "unsettled_moment": counts or "on" in args or "at" in args or show == "difference",
        "asks_how_many_days": counts or show == "difference",
        "working_day": args.get("unit") == "working days",
        "without_weekends": args.get("unit") == "working days" or not counts,
        "asks_weekday": (call.slots.get("when") or {}).get("whole") != "week",
        "asks_holiday": show == "holiday",
        "asks_clock_change": show == "clock_change",
        "numbered_week": "week" in args,
    }
    is_one_place = "city" in args and args["city"] == args.get("from_city")
    return _lacks(answers, sentence) or _lacks_place(call, sentence) or is_one_place or _lacks_start(call, sentence)


def _lacks_start(call: Call, sentence: Sentence) -> bool:
    """After "it came on 8 March", fifteen days on are not counted from today."""
    is_from_today = (call.slots.get("when") or {}).keys() == {"days"} and call.args.keys() == {"show", "on"}
    return is_from_today and any("day" in when for when in sentence.values("when"))


def _lacks(answers: dict[str, bool], sentence: Sentence) -> bool:
    return any(sentence.has(kind) for kind, is_answered in answers.items() if not is_answered)


def _weather(call: Call, sentence: Sentence) -> bool:
    return sentence.has("order_to_change") or _lacks_place(call, sentence)


def _lacks_place(call: Call, sentence: Sentence) -> bool:
    """ "There" and "for Kenji" are not here, though no turn may have said where they are."""
    is_here = call.args.keys().isdisjoint(("city", "from_city", "cities"))
    return is_here and (sentence.has("elsewhere") or (call.tool == "clock" and sentence.has("somebodys_clock")))


def _sum(call: Call, sentence: Sentence) -> bool:
    if not (expression := call.args.get("expression", "")):
        return False
    own = str(call.slots.get("expression") or "")
    if any(re.search(pattern, own) and not sentence.has(kind) for pattern, kind in _SUM_NEEDS.items()):
        return True
    if _lacks({kind: bool(re.search(pattern, expression)) for kind, pattern in _WORDS_NEED.items()}, sentence):
        return True
    if sentence.has("asks_margin") and sentence.has("cost_price") and " - " not in expression.partition(",")[0]:
        return True
    asked, (_, converts, target) = sentence.values("asked_unit"), expression.rpartition(" to ")
    if asked and converts and not any(unit in target for unit in asked):
        return True
    return any(sign not in expression.replace("split(", "/") for sign in sentence.values("plain_operator"))


def _reminder(call: Call, sentence: Sentence) -> bool:
    """ "An hour before the game to pack" is not for the event of the last turn, and does not say "game" alone."""
    if "early" not in call.slots:
        return _lacks_zone(call, sentence)
    if not sentence.has("ahead_word"):  # A length alone, such as a nap's, is no time before anything.
        return True
    events = _kept("stored_reminder", call, sentence) if str(call.args.get("at")).startswith("event:") else []
    return not all(_kept("stated_task", call, sentence)) or (bool(events) and not any(events))


def _kept(kind: str, call: Call, sentence: Sentence) -> list[bool]:
    """For each occurrence of the kind, whether the call has its last word."""
    return [_keeps([call], sentence.said(end - 1, end)) for _, end in sentence.spans(kind)]


def _lacks_zone(call: Call, sentence: Sentence) -> bool:
    """ "At nine there" is not at nine here."""
    when = call.slots.get("when") or {}
    return "hour" in when and "zone" not in when and not all(_kept("elsewhere", call, sentence))


def _event(call: Call, sentence: Sentence) -> bool:
    """The verb that opens the request is no part of the title, and nor is the only day that was said."""
    title = sentence.reworded(str(call.args.get("title", "")))
    has_verb = title.match("adding", 0) and title.word(0) == sentence.word(sentence.starts[0])
    days = [end for start, end in title.spans("day") if not is_taken(title, start)]
    has_own_day = names_day(call.slots.get("when") or {}) and not call.slots.get("has_earlier_day")
    hides_day = len(title) in days and "at" in call.args and not has_own_day
    return bool(has_verb or hides_day) or _lacks_zone(call, sentence)


def _cancelling(call: Call, sentence: Sentence) -> bool:
    """Not to set an alarm is not to cancel one."""
    return sentence.has("not_to_set")


def _screen(call: Call, sentence: Sentence) -> bool:
    """ "Too bright" may be said of the room, unless the last turn was about the screen."""
    return not call.follows_up and sentence.whole(Reference("about_light")) is not None


def _stopwatch(call: Call, sentence: Sentence) -> bool:
    """ "I will mark essays for 45 minutes, time me" asks for a timer."""
    return call.args.get("action") == "start" and sentence.has("for_duration")


def _renaming(call: Call, sentence: Sentence) -> bool:
    """In "not the bottle, it is the rope", the new words are not both of them."""
    new = sentence.reworded(str(call.args.get("to", "")))
    names_verb = sentence.has("call_it") and call.args.get("text") == sentence.word(sentence.starts[0])
    return names_verb or ("old" not in call.args and new.has("set_right"))


def _list_item(call: Call, sentence: Sentence) -> bool:
    """After an item was added, any talk may seem to be one more. Without an item, it must at least ask."""
    if any(sentence.reworded(item).whole(Reference("changing")) is not None for item in call.args.get("items", ())):
        return True  # The verb of the request is none of its items.
    if sentence.match("order_for_us", 0) and not (sentence.has("adding") or sentence.has("a_list")):
        return True  # "Please sort out the garage" is an order, and no task of the user's.
    if sentence.has("new_list") and "list" not in call.args:
        return True
    return call.follows_up and "items" not in call.args and not sentence.has("request")


def _snoozing(call: Call, sentence: Sentence) -> bool:
    """ "Until eight" is not the usual ten minutes."""
    return "seconds" not in call.args and sentence.has("until_when")


def _replacing(call: Call, sentence: Sentence) -> bool:
    """In "wait, not the oat milk", the first word is no item."""
    new = sentence.reworded(str(call.args.get("to", "")))
    return len(new) in new.match("opening", 0) and new.word(0) == sentence.word(0)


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
    "event_add": _event,
    "reminder_snooze": _snoozing,
    "reminder_cancel": _cancelling,
    "timer_cancel": _cancelling,
    "screen": _screen,
    "reminder_rename": _renaming,
    "stopwatch": _stopwatch,
    "list_add": _list_item,
    "list_edit": _replacing,
    "remember": _memory,
    "forget": _forgetting,
}
