"""What a fragment takes from an earlier call: "make it ten", "and Shanghai?", "move it to Friday"."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from fnmatch import fnmatchcase

from assistant.commands.calls import Call, Slots
from assistant.commands.examples import Intent
from assistant.commands.moments import When, names_day
from assistant.commands.templates import Bindings
from assistant.tools.registry import Registry

_ISO_DAY = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)")


def antecedent(intent: Intent, calls: Sequence[Call]) -> Call | None:
    """The latest of the calls that the intent can follow."""
    patterns = (intent.tool,) if intent.varies and not intent.after else intent.after
    return next((call for call in reversed(calls) if any(fnmatchcase(call.tool, each) for each in patterns)), None)


def inherited(intent: Intent, earlier: Call) -> Bindings:
    """The slots that a follow-up starts with. A heading may take any other argument by its name: `$last_items`."""
    own = earlier.args if intent.varies else _subject(earlier)
    return (*((f"last_{name}", value) for name, value in earlier.args.items()), ("last_call", earlier), *own.items())


def completed(slots: Slots, intent: Intent, earlier: Call, said: set[str]) -> Slots:
    """With what was `said` in short made whole from the earlier call."""
    if "count" in slots:
        slots["seconds"] = round(slots["count"] * _unit_seconds(earlier, slots["count"]))
    if intent.varies and "when" in said and intent.tool in ("reminder_add", "event_add"):
        slots["when"] = at_another_time(earlier, slots["when"])
    if (
        intent.varies and "delay" in said and _ISO_DAY.match(at := earlier.args.get("at", ""))
    ):  # "And one 10 minutes later".
        later = datetime.fromisoformat(at) + timedelta(seconds=slots["delay"])
        slots["at"] = later.isoformat()
    if intent.after and "text" in said and "text" in _subject(earlier):  # It names another one than the last.
        slots.pop("at", None)
    return slots


def with_that_day(slots: Slots, calls: Sequence[Call]) -> Slots:
    """ "That day" is the latest one that the calls named."""
    said = (str(call.args.get(name, "")) for call in reversed(calls) for name in ("to", "until", "on", "at", "day"))
    found = next(filter(None, map(_ISO_DAY.match, said)), None)
    if not (found and "that_day" in (when := slots.get("when") or {})):
        return slots
    day = {part: int(number) for part, number in found.groupdict().items()}
    return slots | {"when": {part: when[part] for part in when if part != "that_day"} | day}


def with_retraction(call: Call, earlier: Call, registry: Registry) -> list[Call]:
    """ "No, honey" takes the last item back before it adds the new one."""
    if not (call.slots.get("instead") and earlier.tool == "list_add" and earlier.args.get("items")):
        return [call]
    taken_back = earlier.args | {"items": earlier.args["items"][-1:]}
    return [Call("list_remove", taken_back), call] if registry.get("list_remove") else []


def _subject(call: Call) -> Slots:
    """The slots that name what the call made or read."""
    family, _, action = call.tool.partition("_")
    args = call.args
    if family == "timer":
        name = args.get("to" if action == "rename" else "name")
        return {"name": name or (None if action == "status" else "last")}
    if call.tool == "reminder_add" and "zone" not in args and args.get("at", "")[:1].isdigit():
        return {"text": args.get("text"), "at": None if "early_seconds" in args else args["at"]}
    if call.tool in ("reminder_add", "reminder_move", "reminder_rename", "event_add"):
        return {"text": "last"}
    if call.tool in ("reminder_list", "agenda"):
        text = args.get("text") or args.get("query")
        is_next = args.get("show") == "next" and not text
        return {"text": "next" if is_next else text, "at": None if "until" in args else args.get("day")}
    if family == "list":
        return {"list": args.get("to" if action == "rename" else "list")}
    if family in ("window", "open"):
        return {"name": args.get("name") or args.get("target")}
    return {"query": args.get("query")} if family == "note" else {}


def _unit_seconds(earlier: Call, count: float) -> int:
    """The unit that a bare number shares with the earlier duration. After "an hour", "thirty" means minutes."""
    seconds = abs(earlier.args.get("seconds") or 60)
    if seconds % 3600 == 0 and count < 5:
        return 3600
    return 1 if seconds < 120 and seconds % 60 and count >= 10 else 60


def at_another_time(call: Call, when: When) -> When:
    """What is not said again stays: the day, the time, or the half of the day."""
    at = call.args.get("at", "")
    if "after" in when or "T" not in at or not at[0].isdigit():
        return when
    earlier = datetime.fromisoformat(at)
    if (repeat := call.slots.get("when", {})).get("freq") and not names_day(when) and "freq" not in when:
        when = {
            part: repeat[part] for part in repeat.keys() & {"freq", "interval", "weekday", "but", "day", "nth"}
        } | when
    has_own_day = names_day(when)
    if not has_own_day and "freq" not in when:
        when = {"year": earlier.year, "month": earlier.month, "day": earlier.day} | when
    if "hour" not in when:
        hour = earlier.hour % 12 or 12 if "period" in when else earlier.hour
        return when | {"hour": hour, "minute": earlier.minute, "padded": True}
    if has_own_day or "period" in when or "padded" in when or when["hour"] > 12:
        return when
    morning = earlier.replace(hour=when["hour"] % 12)
    is_morning = abs(morning - earlier) <= abs(morning + timedelta(hours=12) - earlier)
    return when | {"period": "am" if is_morning and (morning.hour >= 5 or earlier.hour < 6) else "pm"}
