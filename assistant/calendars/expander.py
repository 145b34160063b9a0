"""Turns iCalendar text into single events. It runs as a process of its own: see `reading.py`.

Standard input is a JSON object of `texts` by name, and the limits. Standard output is a JSON object as well.
"""

import faulthandler
import hashlib
import json
import math
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from typing import Any

import icalendar
import recurring_ical_events

_TEXT_CHARACTERS = 200
_MAX_DENSE_TURNS = 10_000
_LINK = r"https://[^\s<>\"'\\]+"
_CALL_LINK = (
    r"https://(?:[\w-]+\.)*(?:zoom\.us|zoomgov\.com|meet\.google\.com|teams\.microsoft\.com|teams\.live\.com|webex\.com"
    r"|meet\.jit\.si|whereby\.com|gotomeeting\.com|chime\.aws|meeting\.tencent\.com|voovmeeting\.com|vc\.feishu\.cn"
    r"|meeting\.dingtalk\.com)/[^\s<>\"'\\]+"
)
_CALL_PROPERTIES = ("CONFERENCE", "X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL")


def expand(texts: dict[str, str], first_year: int, last_year: int, max_events: int) -> dict[str, Any]:
    """The calendar's `name`, its `events`, the titles of those `skipped`, and the names of `unreadable` texts."""
    found: dict[str, Any] = {"name": "", "events": [], "skipped": [], "unreadable": []}
    for name, text in texts.items():
        try:
            # Outlook gives different zones one name, so what an earlier file defined is forgotten.
            icalendar.use_zoneinfo()  # type: ignore[no-untyped-call]
            # As text, one line would be taken for the name of a file.
            parts = icalendar.Calendar.from_ical(text.encode(errors="replace"), multiple=True)
        except Exception:  # The parser has many ways to refuse.
            parts = []
        calendars = [each for each in parts if each.name == "VCALENDAR"]
        if not calendars or not text.rstrip().upper().endswith("END:VCALENDAR"):
            found["unreadable"].append(name)
            continue
        for calendar in calendars:
            found["name"] = found["name"] or _text(calendar, "X-WR-CALNAME")
            for series in _series(calendar):
                try:
                    found["events"] += list(_turns(calendar, series, first_year, last_year))
                except Exception:
                    found["skipped"].append(_text(series[0], "SUMMARY"))
                if len(found["events"]) > max_events:
                    return found | {"events": None}
    return found


def _series(calendar: Any) -> list[list[Any]]:
    """The events, each with the changes to its single turns."""
    grouped = defaultdict(list)
    for number, event in enumerate(calendar.walk("VEVENT")):
        grouped[str(event.get("UID") or number)].append(event)
    return list(grouped.values())


def _turns(calendar: Any, series: list[Any], first_year: int, last_year: int) -> Iterator[list[Any]]:
    for event in series:
        _require_sound(event)
    alone = icalendar.Calendar({key: calendar[key] for key in ("X-WR-TIMEZONE",) if key in calendar})
    alone.subcomponents = series
    owner = _text(calendar, "X-WR-CALNAME")
    # Most series have no changed turn, and so one title for all.
    shared = _details(series[0], owner) if len(series) == 1 else None
    first = next((each for each in series if "RECURRENCE-ID" not in each), series[0])
    name = hashlib.sha256(str(first.get("UID") or _text(first, "SUMMARY")).encode()).hexdigest()[:12]
    digest = _text(first, "X-DIGEST")
    repeats = any(key in first for key in ("RRULE", "RDATE", "RECURRENCE-ID"))
    zone = getattr(first["DTSTART"].dt, "tzinfo", None)
    for turn in recurring_ical_events.of(alone).occurrences_between(date(first_year, 1, 1), date(last_year + 1, 1, 1)):
        read: Any = turn.as_component(False) if len(series) > 1 else first
        if details := shared if len(series) == 1 else _details(read, owner):
            # A turn is known by the day that it was first planned for, which outlasts a new time for the whole series.
            planned = read["RECURRENCE-ID"].dt if "RECURRENCE-ID" in read else turn.start
            is_floating = getattr(turn.start, "tzinfo", None) is None
            yield [
                _seconds(turn.start),
                _seconds(turn.end),
                is_floating,
                not isinstance(turn.start, datetime),
                *details,
                name + (_day(planned, zone) if repeats else ""),
                digest,
            ]


def _require_sound(event: Any) -> None:
    """Refuses what would be read at the wrong hour, or never finish."""
    for key in ("DTSTART", "DTEND"):
        value = event.get(key)
        if value and "TZID" in value.params and isinstance(value.dt, datetime) and value.dt.tzinfo is None:
            raise ValueError("unknown time zone")
    for rule in _all(event, "RRULE"):
        times_a_day = math.prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
        if rule.get("INTERVAL", [1])[0] < 1 or times_a_day > 48 or _is_dense(rule, event["DTSTART"].dt):
            raise ValueError("too many turns")


def _is_dense(rule: Any, start: Any) -> bool:
    """Whether it repeats by the minute or the second, and does not end soon."""
    if not (step_seconds := {"SECONDLY": 1, "MINUTELY": 60}.get(rule["FREQ"][0], 0) * rule.get("INTERVAL", [1])[0]):
        return False
    by_date = [(_seconds(until) - _seconds(start)) / step_seconds for until in rule.get("UNTIL", [])]
    return bool(min([*rule.get("COUNT", []), *by_date], default=math.inf) > _MAX_DENSE_TURNS)


def _details(event: Any, owner: str) -> list[Any] | None:
    """Whether it takes up the time, its title, its place and its link; None if it is canceled or declined."""
    # Google names a calendar by its owner's address.
    replies = [
        each.params.get("PARTSTAT") for each in _all(event, "ATTENDEE") if each.lower() == f"mailto:{owner.lower()}"
    ]
    if _text(event, "STATUS").upper() == "CANCELLED" or "DECLINED" in replies:
        return None
    # A whole day is a birthday more often than a journey, unless it says otherwise.
    usual = "OPAQUE" if isinstance(event["DTSTART"].dt, datetime) else "TRANSPARENT"
    is_busy = (_text(event, "TRANSP").upper() or usual) == "OPAQUE"
    return [is_busy, _text(event, "SUMMARY"), _text(event, "LOCATION"), _link(event)]


def _link(event: Any) -> str:
    searches = [(_CALL_PROPERTIES, _LINK), (("LOCATION", "URL", "DESCRIPTION"), _CALL_LINK), (("LOCATION",), _LINK)]
    for keys, link in searches:
        if found := re.search(link, " ".join(str(each) for key in keys for each in _all(event, key))):
            return found[0].rstrip(".,;)").replace("&amp;", "&")[:2000]
    return ""


def _all(component: Any, key: str) -> list[Any]:
    value = component.get(key, [])
    return value if isinstance(value, list) else [value]


def _text(component: Any, key: str) -> str:
    return " ".join(" ".join(map(str, _all(component, key)[:1])).split())[:_TEXT_CHARACTERS]


def _day(point: Any, zone: Any) -> str:
    return f"{point.astimezone(zone) if zone and getattr(point, 'tzinfo', None) else point:%Y%m%d}"


def _seconds(point: Any) -> float:
    moment = point if isinstance(point, datetime) else datetime.combine(point, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    request = json.load(sys.stdin)
    # This ends the process even if whoever started it is gone.
    faulthandler.dump_traceback_later(request.pop("timeout_seconds"), exit=True)
    sys.stdout.write(json.dumps(expand(**request)))
