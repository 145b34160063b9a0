"""From the slots that a phrase filled to a tool's arguments."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from assistant import wording
from assistant.commands.custom import argument_names
from assistant.commands.sentence import Sentence
from assistant.commands.slots import Typed, Verbatim
from assistant.commands.times import When, day_of, moment_of, names_day, recurrence_of
from assistant.locales import Language
from assistant.tools.definition import Tool

Slots = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """`args` holds JSON values, and leaves out what was not said."""

    tool: str
    args: dict[str, Any] = field(default_factory=dict)
    # What was said but is no argument yet, such as a day without a time. The reply to a question completes it.
    slots: Slots = field(default_factory=dict, compare=False, repr=False)
    # It varies a call of the last turn, or acts on what that made, and means nothing without it: "make it ten".
    follows_up: bool = field(default=False, compare=False, repr=False)

    @property
    def is_verbatim(self) -> bool:
        return any(isinstance(value, Verbatim) for value in self.args.values())

    @property
    def has_typed_text(self) -> bool:
        return any(isinstance(value, Typed) for value in self.args.values())


def make_call(tool: Tool, slots: Slots, sentence: Sentence) -> Call | None:
    """None if the slots name a date that does not exist."""
    timing = _TIMINGS[tool.name](slots, sentence.now) if slots.get("when") and tool.name in _TIMINGS else {}
    if timing is None:
        return None
    if tool.name == "reminder_move":
        timing |= _new_time(slots, sentence.now)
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
    if not (at := _as_said(slots["when"], now, slots.get("purpose", ""))):
        return {"all": None}  # "All my morning alarms" must not become all alarms.
    is_one_day = names_day(slots["when"]) and "freq" not in slots["when"]
    return {"at": at, "once": is_one_day or slots.get("once")}


def _new_time(slots: Slots, now: datetime) -> Slots:
    if "delay" in slots:
        return {"to": f"{round(-slots['delay'] if slots.get('earlier') else slots['delay']):+}"}
    when = slots.get("new", {})
    is_vague = "period" in when and "hour" not in when
    return {"to": "" if is_vague else _as_said(when, now, slots.get("purpose", ""))}


def _as_said(when: When, now: datetime, purpose: str) -> str:
    """A day, a time of day ("07:00 or 19:00") or both. The tool knows the rest from the reminders that are set."""
    moment = moment_of(when, now, purpose)
    if moment and "hour" in when and not names_day(when):
        is_open = 0 < when["hour"] <= 12 and not when.keys() & {"period", "padded"}
        halves = [moment, moment + timedelta(hours=12)] if is_open else [moment]
        return " or ".join(sorted(f"{each:%H:%M}" for each in halves))
    # Today's turn of "my weekday alarm" may be over.
    named = moment or day_of(when, now.date() + timedelta(days="freq" in when))
    return named.isoformat() if named else ""


def _day(slots: Slots, now: datetime) -> Slots:
    day = day_of(slots["when"], now.date())
    return {"day": day and day.isoformat()}


def _calendar_day(slots: Slots, now: datetime) -> Slots | None:
    when = slots["when"]
    if when.keys() & {"hour", "after"}:
        # "Is it five yet?" asks for the time now.
        moment = moment_of(when, now) if slots.get("telling") or "after" in when else None
        return {"show": "time", "at": moment and moment.isoformat()}
    day = day_of(when, now.date())
    if day is None:
        return None if names_day(when) else {}
    if "last" in slots:
        # The second date is the first such one after the other, unless it counts from today.
        last = day_of(slots["last"], now.date() if slots["last"].keys() & {"days", "weeks", "months", "years"} else day)
        return {"on": day.isoformat(), "until": last.isoformat()} if last else None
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
    "reminder_move": _time_or_day,
    "reminder_list": _day,
    "clock": _calendar_day,
    "weather": _forecast_days,
}
