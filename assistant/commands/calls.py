"""From the slots that a phrase filled to a tool's arguments."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from assistant import wording
from assistant.commands.custom import argument_names
from assistant.commands.sentence import Sentence
from assistant.commands.slots import Verbatim
from assistant.commands.times import When, day_of, moment_of, names_day, recurrence_of
from assistant.text import Language
from assistant.tools.definition import Tool

Slots = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """`args` holds JSON values, and leaves out what was not said."""

    tool: str
    args: dict[str, Any] = field(default_factory=dict)
    # What was said but is no argument yet, such as a day without a time. The reply to a question completes it.
    slots: Slots = field(default_factory=dict, compare=False, repr=False)

    @property
    def is_verbatim(self) -> bool:
        return any(isinstance(value, Verbatim) for value in self.args.values())


def make_call(tool: Tool, slots: Slots, sentence: Sentence) -> Call | None:
    """None if the slots name a date that does not exist."""
    timing = _TIMINGS[tool.name](slots, sentence.now) if slots.get("when") and tool.name in _TIMINGS else {}
    if timing is None:
        return None
    values = slots | timing | (_amounts(slots, sentence.book.language) if tool.name in sentence.book.tools else {})
    return Call(tool.name, {key: values[key] for key in argument_names(tool) if _is_said(values.get(key))}, slots)


def _is_said(value: Any) -> bool:
    return value not in (None, "", [])


def _amounts(slots: Slots, language: Language) -> Slots:
    """Arguments that the bundled phrases give in two pieces, or in other terms."""
    amounts: Slots = {}
    if "length" in slots and not slots.get("name"):
        amounts["name"] = wording.duration(slots["length"], language)
    if seconds := slots.get("seconds") or round(slots.get("minutes", 0) * 60):
        amounts["seconds"] = -abs(seconds) if slots.get("negative") and slots.get("how") != "set" else seconds
    if slots.get("label"):
        amounts["text"] = f"{slots['text']}{'：' if language == 'zh' else ': '}{slots['label']}"
    if "step" in slots and slots.get("change"):
        amounts["change"] = slots["step"] if slots["change"] > 0 else -slots["step"]
    return amounts


def _reminder_time(slots: Slots, now: datetime) -> Slots:
    moment = moment_of(slots["when"], now, slots.get("purpose", ""))
    return {"at": moment and moment.isoformat(), "repeat": recurrence_of(slots["when"]) or slots.get("repeat")}


def _time_or_day(slots: Slots, now: datetime) -> Slots:
    named = moment_of(slots["when"], now, slots.get("purpose", "")) or day_of(slots["when"], now.date())
    # "All my morning alarms" must not become all alarms.
    return {"at": named.isoformat()} if named else {"all": None}


def _day(slots: Slots, now: datetime) -> Slots:
    day = day_of(slots["when"], now.date())
    return {"day": day and day.isoformat()}


def _calendar_day(slots: Slots, now: datetime) -> Slots | None:
    day = day_of(slots["when"], now.date())
    if day is None:
        return None if names_day(slots["when"]) else {}
    if slots.get("counting") or "until" in slots:
        return {"until": day.isoformat()}
    return {"on": day.isoformat() if day != now.date() else None}


def _forecast_days(slots: Slots, now: datetime) -> Slots:
    when: When = slots["when"]
    today = now.date()
    if "weeks" in when and "weekday" not in when:
        monday = today + timedelta(days=7 * when["weeks"] - today.weekday())
        return {"day": monday.isoformat() if when["weeks"] > 0 else None, "days": 7}
    day = day_of(when, today) or (today if when.keys() & {"period", "hour"} else None)
    is_weekend = when.get("weekday") == "5 6" and day and day.weekday() == 5
    return {"day": day and day.isoformat(), "days": 2 if is_weekend else slots.get("days")}


_TIMINGS: dict[str, Callable[[Slots, datetime], Slots | None]] = {
    "reminder_add": _reminder_time,
    "reminder_cancel": _time_or_day,
    "reminder_list": _day,
    "clock": _calendar_day,
    "weather": _forecast_days,
}
