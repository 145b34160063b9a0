"""Finds the events that a new version of a calendar has left as they were, so that only the others are read again."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Container

_BEGIN, _END = "\nBEGIN:VEVENT\n", "\nEND:VEVENT"
_UID = re.compile(r"(?im)^UID(?:;[^:\n]*)?:(.*)")
# What `expander.py` has no use for is most of a calendar, and slow to parse. It must not count as a change either:
# Google stamps every event with the time of the download. An alarm may have a UID of its own.
_UNREAD = re.compile(
    r"""\n(?:
        (?:DTSTAMP|CREATED|LAST-MODIFIED|CLASS|PRIORITY|ORGANIZER|ATTACH|X-ALT-DESC)[;:].*
        |ATTENDEE[;:](?!.*(?i:DECLINED)).*
        |(?:DESCRIPTION|X-[\w-]+)[;:](?!.*https).*
        |BEGIN:VALARM\n(?:(?!END:|BEGIN:).*\n)*END:VALARM
    )""",
    re.VERBOSE,
)


def without_known(text: str, known: Container[str], salt: str) -> tuple[str, set[str]]:
    """The unfolded text less the series whose digests are known, and those digests. The rest are marked with theirs.

    A series is an event with the changes to its single turns. Its digest also covers what surrounds the events, such as
    time zones. Lines that nobody reads are left out. Text in an unusual form is returned as it is.
    """
    head, *rest = text.split(_BEGIN)
    parts = [each.partition(_END) for each in rest]
    frame = head + "".join(after for _, _, after in parts)
    events = [_UNREAD.sub("", f"\n{event}") for event, _, _ in parts]
    is_unusual = "BEGIN:VEVENT" in frame.upper() or any(len(_UID.findall(each)) > 1 for each in events)
    if is_unusual or not all(end for _, end, _ in parts):
        return text, set()
    names = [found[1] if (found := _UID.search(each)) else each for each in events]
    series: dict[str, list[str]] = defaultdict(list)
    for name, event in zip(names, events, strict=True):
        series[name].append(event)
    surroundings = _digest([salt, frame])
    digests = {name: _digest([surroundings, *each]) for name, each in series.items()}
    pieces = [head]
    for name, event, (_, _, after) in zip(names, events, parts, strict=True):
        pieces.append(after if digests[name] in known else f"{_BEGIN}X-DIGEST:{digests[name]}{event}{_END}{after}")
    return "".join(pieces), {each for each in digests.values() if each in known}


def _digest(texts: list[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]
