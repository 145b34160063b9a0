"""Turns a call into the one that is meant, given what is stored: "cancel the timer" may be said of a reminder."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from assistant.commands.calls import Call
from assistant.commands.moments import ISO_DAY
from assistant.commands.sentence import Sentence
from assistant.commands.templates import resolve

_SETTING_TOOLS = ("reminder_add", "reminder_move")


def redirected(call: Call, sentence: Sentence, previous: Sequence[Call]) -> Call:
    last = previous[-1] if previous else None
    # Without the names of what is stored, nothing is known to be absent.
    if "timer" in sentence.stored and not sentence.stored["timer"] and last and call.tool.startswith("timer_"):
        call = call if call.tool == "timer_cancel" and sentence.has("timer") else _without_timers(call, last)
    if call.tool == "reminder_snooze" and "silence" in sentence.stored and sentence.has("waking_call"):
        at = sentence.now.replace(tzinfo=None, microsecond=0) + timedelta(seconds=call.args.get("seconds", 0))
        text = sentence.read("waking_call", next(sentence.spans("waking_call"))[0]).popitem()[1]
        return Call("reminder_add", {"text": text, "at": at.isoformat()}) if "seconds" in call.args else call
    if call.tool == "reminder_add" and "ringing" in sentence.stored and last and call.follows_up:
        return _snooze(call, last) or call
    if last and call.tool == last.tool == "event_add" and call.follows_up and "seconds" in call.slots:
        is_same = all(call.args.get(name) == last.args.get(name) for name in ("title", "at"))
        lengthened = {"text": "last", "to": "+0", "length_seconds": call.slots["seconds"]}  # "That takes three hours".
        return Call("reminder_move", lengthened, follows_up=True) if is_same else call
    if call.args == {"topic": "uptime"} and "stopwatch" in sentence.stored and not sentence.has("this_computer"):
        return Call("stopwatch", {"action": "status"}, follows_up=True)
    if call.tool == "reminder_cancel" and not call.args.get("once") and "ringing" in sentence.stored:
        return replace(call, args=call.args | {"series": "delete"}) if sentence.has("for_good") else call
    return _clock_question(call, last, sentence) if call.tool == "clock" else _countdown(call, sentence) or call


def _clock_question(call: Call, last: Call | None, sentence: Sentence) -> Call:
    args = call.args
    if "at" in args and "city" in args and "from_city" not in args and sentence.has("my_clock"):
        return replace(call, args={"from_city" if name == "city" else name: value for name, value in args.items()})
    if args.get("show") == "difference" and last and sentence.has("about_us"):  # "How far ahead of Lima are we?"
        said = sentence.text.casefold()
        unsaid = [name for name in ("city", "from_city") if name in args and args[name].casefold() not in said]
        if len(unsaid) != 1:
            return call
        return replace(call, args={name: value for name, value in args.items() if name not in unsaid})
    # After a week of leave was booked, "how many working days is that?" asks for its length.
    is_stretch = last and last.tool == "event_add" and ISO_DAY.fullmatch(last.args.get("until", ""))
    if last and is_stretch and args.get("until") == last.args["at"] and not sentence.has("how_long_until"):
        end = date.fromisoformat(last.args["until"]) + timedelta(days=1)
        return replace(call, args=args | {"on": last.args["at"], "until": end.isoformat()})
    return call


def _snooze(call: Call, last: Call) -> Call | None:
    """ "Remind me again in ten minutes" is about what has just rung, and not about what was set last."""
    seconds = (call.slots.get("when") or {}).get("after") or call.slots.get("delay")
    is_unnamed = call.args.get("text") == last.args.get("text")
    return Call("reminder_snooze", {"seconds": seconds}, follows_up=True) if seconds and is_unnamed else None


def _without_timers(call: Call, last: Call) -> Call:
    """ "Same again" after a timer has run out, and "give it ten more" after "call me in half an hour"."""
    how = call.args.get("how", "add")
    if call.tool == "timer_change" and how == "restart" and last.tool == "timer_start":
        return replace(last, data=None, follows_up=True)
    if last.tool not in _SETTING_TOOLS or call.args.get("name", "last") != "last":
        return call
    if call.tool == "timer_change" and how == "add" and "seconds" in call.args:
        return Call("reminder_move", {"text": "last", "to": f"{round(call.args['seconds']):+}"}, follows_up=True)
    if call.tool == "timer_cancel" and not call.args.get("all"):
        return Call("reminder_cancel", {"text": "last"}, follows_up=True)
    if call.tool == "timer_status":
        return Call("reminder_list", {"text": "last", "countdown": True}, follows_up=True)
    return call


def _countdown(call: Call, sentence: Sentence) -> Call | None:
    """ "How many days until the exam?" asks for more than when it is."""
    if call.tool not in ("agenda", "reminder_list") or call.args.keys() - {"query", "text", "show"}:
        return None
    name = call.args.get("query") or call.args.get("text")
    for start, end in sentence.spans("how_long_until") if name else ():
        unit = resolve(sentence.match("how_long_until", start)[end]).get("unit")
        if call.tool == "reminder_list" and not unit:
            return replace(call, args=call.args | {"countdown": True})
        args = {"until": f"event:{name}"} | ({"unit": unit} if unit else {})
        return Call("clock", args, follows_up=call.follows_up)
    return None
