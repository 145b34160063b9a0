"""When a repeating reminder is next due. Rules follow the wall clock, so 07:00 stays 07:00 all year."""

import re
from datetime import datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from assistant.errors import AssistantError
from assistant.locales import Message

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_EVEN_PERIODS = {"MINUTELY": timedelta(minutes=1), "HOURLY": timedelta(hours=1), "DAILY": timedelta(days=1)}
_LIST = "(?:{0})(?:,(?:{0}))*"
_VALUES = {
    "FREQ": "MINUTELY|HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY",
    "INTERVAL": r"[1-9]\d{0,3}",
    "COUNT": r"[1-9]\d{0,3}",
    "UNTIL": r"\d{8}(?:T\d{6}Z?)?",
    "BYDAY": _LIST.format(rf"(?:-1|\+?[1-4])?(?:{'|'.join(WEEKDAYS)})"),
    "BYMONTH": _LIST.format("[1-9]|1[0-2]"),
    "BYMONTHDAY": _LIST.format(r"-1|[1-9]|[12]\d|3[01]"),
    "BYHOUR": _LIST.format(r"[01]?\d|2[0-3]"),
    "BYMINUTE": _LIST.format(r"[0-5]?\d"),
}


def instant(wall: datetime, now: datetime) -> float:
    """The Unix time of a local time. Of an hour that happens twice, the first that is still to come."""
    first = wall.replace(tzinfo=now.tzinfo, fold=0).timestamp()
    return first if first > now.timestamp() else max(first, wall.replace(tzinfo=now.tzinfo, fold=1).timestamp())


def next_occurrence(rule: str, anchor: datetime, now: datetime) -> datetime | None:
    """The first local time after now, or None once the rule has run out."""
    from dateutil.rrule import rrulestr

    parts = rule_parts(rule)
    if len(parts.get("UNTIL", "")) == len("YYYYMMDD"):
        parts["UNTIL"] += "T235959"
    day = parts.get("BYMONTHDAY", "" if "BYDAY" in parts else str(anchor.day))
    if parts["FREQ"] == "MONTHLY" and day in ("29", "30", "31") and not parts.keys() & {"BYHOUR", "BYMINUTE"}:
        # The standard skips a month that lacks the day; rent due on the 30th is due in February too.
        parts |= {"BYMONTHDAY": f"{day},-1", "BYSETPOS": "1"}
    if "COUNT" not in parts and (period := _EVEN_PERIODS.get(parts["FREQ"])):
        # Occurrences are counted one by one, so whole periods that have passed are skipped.
        period *= int(parts.get("INTERVAL", 1))
        anchor += period * max(0, (now.replace(tzinfo=None) - anchor) // period)
    try:
        # The standard allows a rule only one way to end. One that has both ends with whichever comes first.
        ends = [f";{key}={parts.pop(key)}" for key in ("COUNT", "UNTIL") if key in parts] or [""]
        body = ";".join(map("=".join, parts.items()))
        turns = [rrulestr(body + end, dtstart=anchor, ignoretz=True).after(now.replace(tzinfo=None)) for end in ends]
        return turns[0] if all(turns) else None
    except (ValueError, OverflowError):
        raise _unusable(rule) from None


def is_interval(rule: str) -> bool:
    """Whether it only counts minutes or hours, and names no time on the clock."""
    parts = rule_parts(rule)
    return parts["FREQ"] in ("MINUTELY", "HOURLY") and not any(key.startswith("BY") for key in parts)


def zone_name(moment: datetime) -> str:
    """A name for its zone that `zone_named` reads: the zone's own if it has one, else its offset."""
    try:
        return ZoneInfo(str(moment.tzinfo)).key
    except (KeyError, ValueError, OSError):
        return f"{moment:%z}"


def zone_named(name: str) -> tzinfo | None:
    return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)


def rule_parts(rule: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in "".join(rule.upper().split()).removeprefix("RRULE:").split(";") if part)
    parts = {key: value for key, _, value in pairs}
    if "FREQ" not in parts or not all(
        key in _VALUES and re.fullmatch(_VALUES[key], value, re.ASCII) for key, value in parts.items()
    ):
        raise _unusable(rule)
    # A short period that waits for a date such as 30 February would be searched for minutes.
    if parts.keys() & {"BYMONTH", "BYMONTHDAY"} and parts["FREQ"] not in ("MONTHLY", "YEARLY"):
        raise _unusable(rule)
    # So would steps that never land on the weekday.
    step = _EVEN_PERIODS.get(parts["FREQ"], timedelta()) * int(parts.get("INTERVAL", 1))
    meets_every_weekday = step <= timedelta(days=1) or (parts["FREQ"] == "DAILY" and step.days % 7)
    if "BYDAY" in parts and not meets_every_weekday:
        raise _unusable(rule)
    return parts


def _unusable(rule: str) -> AssistantError:
    return AssistantError(Message("reminders.bad_rule", rule=rule))
