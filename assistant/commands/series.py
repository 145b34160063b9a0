"""One request for several things, each with a time of its own: "remind me at 2 to ring Jo, at 3 to leave"."""

from dataclasses import replace
from itertools import pairwise

from assistant.commands.arguments import make_call
from assistant.commands.calls import Call, Circumstances
from assistant.commands.clauses import ClauseReader
from assistant.commands.follow_ups import at_another_time
from assistant.commands.moments import When
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Reference
from assistant.tools.registry import Registry

_MAX_MEMBERS = 9

# For each tool, the argument that tells its members apart, and the kind that reads one which repeats no verb.
_MEMBERS = {"reminder_add": ("text", "reminder_in_series"), "timer_start": ("name", "timer_in_series")}


def read_series(sentence: Sentence, circumstances: Circumstances, read: ClauseReader, registry: Registry) -> list[Call]:
    """Empty unless every member is whole and has a name of its own."""
    members = _members(sentence)
    if not members or not (calls := _first(members[0], circumstances, read, registry)):
        return []
    for member in members[1:]:
        if not (call := _next(member, calls[-1], circumstances, read, registry)):
            return []
        calls.append(call)
    names = [call.args.get(_MEMBERS[call.tool][0]) for call in calls]
    is_whole = all(names) and not any(registry[call.tool].missing(call.args) for call in calls)
    return calls if is_whole and len(set(names)) == len(names) else []


def _members(sentence: Sentence) -> list[Sentence]:
    """The sentence, cut once between each two times: before the next time, or else after the last."""
    if not any(sentence.match("second_clause", at) for at in range(1, len(sentence))):
        return []
    times = list(sentence.spans("time_in_series"))
    cuts = []
    for (_, end), (start, _) in pairwise(times) if len(times) <= _MAX_MEMBERS else ():
        between = [at for at in range(end, start + 1) if sentence.match("second_clause", at)]
        before_next = [at for at in between if at == start or start in sentence.match("conjunction", at)]
        if not (before_next or end in between):
            return []
        cuts.append(before_next[0] if before_next else end)
    return [sentence.part(start, end) for start, end in pairwise([0, *cuts, len(sentence)])] if cuts else []


def _first(member: Sentence, circumstances: Circumstances, read: ClauseReader, registry: Registry) -> list[Call]:
    if (slots := member.whole(Reference("first_of_timers"))) and registry.built_in("timer_start"):
        calls = list(filter(None, [make_call(registry["timer_start"], slots, member, registry)]))
    else:
        calls = read(member, circumstances).calls
    return list(calls) if len(calls) == 1 and calls[0].tool in _MEMBERS and registry.built_in(calls[0].tool) else []


def _next(
    member: Sentence, last: Call, circumstances: Circumstances, read: ClauseReader, registry: Registry
) -> Call | None:
    if member.has("our_subject"):  # It asks in full.
        calls = read(member, replace(circumstances, previous=())).calls
        slots = calls[0].slots if [call.tool for call in calls] == [last.tool] else None
    else:
        is_alarm = last.slots.get("purpose")  # What follows an alarm's time is more likely a remark.
        slots = None if is_alarm else member.whole(Reference(_MEMBERS[last.tool][1]))
    if slots and "when" in slots and last.tool == "reminder_add":
        slots = slots | {"when": _after(last, slots["when"])}
    return make_call(registry[last.tool], slots, member, registry) if slots else None


def _after(last: Call, said: When) -> When:
    """Members share their day, and come in the order of their times."""
    when = at_another_time(last, said)
    is_open = "period" not in said and when.get("period") == "am"
    is_earlier = is_open and f"{when['hour'] % 12:02}" < last.args["at"].partition("T")[2][:2]
    return when | {"period": "pm"} if is_earlier else when
