"""Remarks beside a request: "they close at six, make it five", "take the bread off, there's a loaf in the freezer"."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from assistant.commands.calls import Call
from assistant.commands.moments import DAY_ASPECTS, When, aspects, days_spanned
from assistant.commands.references import places_named
from assistant.commands.sentence import Sentence

_MAX_CUTS = 3
# The tools that can be told a day, and those that can be told a place.
_DATED_TOOLS = ("reminder_", "event_", "agenda", "weather", "clock")
_PLACED_TOOLS = ("weather", "clock")


def without_remarks(sentence: Sentence) -> Iterator[tuple[Sentence, list[Sentence]]]:
    """Each way to take the sentence as a request with a remark before it, after it or both. The longest comes first."""
    inner = range(sentence.starts[0] + 1, sentence.ends[0])
    starts = [at for at in inner if sentence.match("after_remark", at) and is_remark(sentence.part(0, at))]
    starts = [at for at in starts if not sentence.breaks_off(at) or sentence.tokens[at].after_pause]
    ends = [at for at in inner if sentence.match("before_remark", at) and is_remark(sentence.part(at, len(sentence)))]
    spans = [(start, end) for start in [0, *starts[:_MAX_CUTS]] for end in [*ends[:_MAX_CUTS], len(sentence)]]
    for start, end in sorted(spans, key=lambda span: span[0] - span[1])[1:]:
        opens = not start or sentence.match("after_aside", start)
        is_set_off = opens and (end == len(sentence) or sentence.match("before_aside", end))
        # Where nothing sets the remark off, only an order is plainly no part of it.
        if start < end and (is_set_off or sentence.part(start, end).has("opens_order")):
            remarks = [sentence.part(*span) for span in ((0, start), (end, len(sentence))) if span[0] < span[1]]
            yield sentence.part(start, end), remarks


def telling_clause(sentence: Sentence) -> range:
    """Where a remark stands before a plain request, as in "I ordered the balloons last night, tick them off"."""
    for cut in range(sentence.starts[0] + 2, sentence.ends[0]):
        if sentence.match("after_aside", cut) and sentence.part(cut, len(sentence)).has("opens_request"):
            remark = sentence.part(0, cut)
            is_refusal = remark.has("about_request") and remark.has("reversing")
            return range(cut if is_remark(remark) and not is_refusal else 0)
    return range(0)


def opening_remark(sentence: Sentence) -> Sentence | None:
    """The words before the first pause, unless they ask for something."""
    cut = next((at for at in range(sentence.starts[0] + 2, len(sentence)) if sentence.match("after_aside", at)), 0)
    return sentence.part(0, cut) if cut and not sentence.has("opens_request") else None


def ends_in_remark(sentence: Sentence) -> bool:
    pauses = (at for at in range(1, len(sentence)) if sentence.tokens[at].after_pause)
    return any(is_remark(sentence.part(at, len(sentence))) for at in pauses)


def is_statement(remark: Sentence) -> bool:
    """Whether it has a subject and a verb of its own, so that its words are about that and not about the request."""
    return any(remark.match("statement_start", start) for start in remark.starts)


def limits_request(remark: Sentence) -> bool:
    is_condition = remark.match("condition", 0) and not remark.match("meanwhile", 0)
    # In "I've only just started", the "only" is the statement's own, but not in "I only want one".
    is_about_other_things = is_statement(remark) and not remark.has("about_request")
    has_limit = remark.has("restriction" if is_about_other_things else "limiting")
    return bool(has_limit or is_condition or remark.match("another_request", 0))


def may_complete(remark: Sentence, calls: Sequence[Call], *, points: bool) -> bool:
    """Whether a statement may have a day, a time, a place or an amount that a call goes without.

    If the request `points` with "it", the statement may also say what that is: "the TV is too loud, mute it".
    """
    # A window that is not named is the one in front, whichever the remark speaks of.
    is_unnamed = any(call.tool == "window" and "name" not in call.args for call in calls)
    if points and (is_unnamed or remark.has("our_thing")):
        return True
    times = remark.values("when")
    for call in calls:
        # "The wash has 40 minutes to go, remind me then" does not mean the time of the last turn.
        if call.slots.get("has_earlier_day") and (times or remark.has("duration")):
            return True
        if any(_lacks(call, when, remark.now.date()) for when in times):
            return True
        if call.tool.startswith(_DATED_TOOLS) and remark.match("meanwhile", 0):
            return True
        places = str([call.args.get(name) for name in ("city", "cities", "from_city")])
        if call.tool in _PLACED_TOOLS and any(place not in places for place in places_named(remark).values()):
            return True
        if call.tool == "calculate" and _has_other_number(remark, call):
            return True
    return False


def is_remark(part: Sentence) -> bool:
    """Whether it only tells something."""
    return is_statement(part) and not (limits_request(part) or part.has("request_verb") or part.has("reporting"))


def _has_other_number(remark: Sentence, call: Call) -> bool:
    """ "There are three of them, so times three" only says its number twice."""
    used = {float(each) for each in re.findall(r"\d+(?:\.\d+)?", call.args.get("expression", ""))}
    return any(
        remark.read("number", start)[end] not in used
        for start, end in remark.spans("number")
        if remark.match("amount_word", start)
    )


def _lacks(call: Call, when: When, today: date) -> bool:
    said = aspects(when)
    own = set().union(*(aspects(call.slots.get(slot) or {}) for slot in ("when", "new")))
    if call.follows_up and call.tool in _PLACED_TOOLS and not own and said & {"day", "freq"}:
        return True
    has_time = own & {"hour", "after"} or call.slots.keys() & {"seconds", "delay", "early"}
    # "The call is at three, mute my mic" may mean then.
    if said & {"hour", "after"} and not has_time and not call.tool.startswith(("list_", "note_", "undo")):
        return True
    if not call.tool.startswith(_DATED_TOOLS) or own & DAY_ASPECTS or not said & {"day", "freq"}:
        return False
    if "freq" in said or not (days := days_spanned(when, today)):
        return True
    falls_on = str(call.args.get("at", ""))[:10]
    is_only_day = days[0] == days[1] and falls_on == days[0].isoformat()
    # A day that has passed says nothing of the request, and today is what a call without a day means.
    return not (is_only_day or days[1] < today or (days[0] <= today and "-" not in falls_on))
