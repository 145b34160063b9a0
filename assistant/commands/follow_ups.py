"""Fragments that lean on an earlier call: "make it ten", "and Shanghai?", "eggs too"."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from assistant.commands.calls import Call, Slots, make_call
from assistant.commands.sentence import Sentence
from assistant.commands.times import When, names_day
from assistant.tools.registry import Registry


def follow_up(sentence: Sentence, previous: Sequence[Call], registry: Registry) -> list[Call]:
    """A follow-up starts from the earlier call's arguments; its phrase changes some, and may name another `tool`."""
    for earlier in reversed(previous):
        for template in sentence.book.rules(earlier.tool, "follow_ups"):
            slots = sentence.whole(template, given=tuple(earlier.args.items()))
            if slots is not None and (tool := registry.get(slots.get("tool", earlier.tool))):
                call = make_call(tool, _completed(slots, earlier), sentence)
                if call and slots.get("instead"):
                    return _replacing(earlier, call, registry)
                return [call] if call else []
    return []


def _completed(slots: Slots, earlier: Call) -> Slots:
    if earlier.tool == "timer_start" and slots.get("tool") != "timer_start":
        slots = {"name": "last"} | slots
    if "count" in slots:
        return slots | {"seconds": round(slots["count"] * _unit_seconds(earlier, slots["count"]))}
    if "when" in slots and earlier.tool == "reminder_add" and "at" in earlier.args:
        return slots | {"when": _moved(datetime.fromisoformat(earlier.args["at"]), slots["when"])}
    return slots


def _unit_seconds(earlier: Call, count: float) -> int:
    """The unit that a bare number shares with the earlier duration. After "an hour", "thirty" means minutes."""
    seconds = abs(earlier.args.get("seconds", 60))
    if seconds % 3600 == 0 and count < 10:
        return 3600
    return 1 if seconds < 120 and seconds % 60 else 60


def _moved(earlier: datetime, when: When) -> When:
    """What is not said again stays: the day, the time, or the half of the day."""
    if "after" in when:
        return when
    if not names_day(when) and "freq" not in when:
        when = {"year": earlier.year, "month": earlier.month, "day": earlier.day} | when
    if "hour" not in when:
        hour = earlier.hour % 12 or 12 if "period" in when else earlier.hour
        return when | {"hour": hour, "minute": earlier.minute, "padded": True}
    if "period" in when or "padded" in when or when["hour"] > 12:
        return when
    morning = earlier.replace(hour=when["hour"] % 12)
    return when | {"period": "am" if abs(morning - earlier) <= abs(morning + timedelta(hours=12) - earlier) else "pm"}


def _replacing(earlier: Call, call: Call, registry: Registry) -> list[Call]:
    """Takes back an added reminder or item, then adds the new one."""
    tool = {"reminder_add": "reminder_cancel", "list_add": "list_remove"}[earlier.tool]
    named = {key: value for key, value in earlier.args.items() if key != "repeat"}
    if registry[earlier.tool].missing(named):
        return [call]
    return [Call(tool, named), call] if registry.get(tool) else []
