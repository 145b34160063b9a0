"""The kinds of value that a statement gives its subject. Two values of one kind exclude each other."""

import functools
import re

from assistant.locales import pattern

# The kind of a value that excludes every other.
ONLY = frozenset({"only"})
CITY = frozenset({"city"})

_PLAIN_KINDS = ("time", "number", "age", "colour")


@functools.cache
def expression(name: str) -> re.Pattern[str]:
    """A list of `words/claims.toml`, in any language."""
    return re.compile(pattern("claims", name), re.I)


def kinds_of(subject: str, written_subject: str, value: str) -> frozenset[str]:
    """`subject` is in lower case and without "the" or "my". Empty where the value may stand beside any other."""
    if expression("several").search(subject) or expression("figurative").search(value):
        return frozenset()
    kinds = {kind for kind in _PLAIN_KINDS if expression(kind).search(value)}
    kinds |= {"day" for name in ("weekday", "date") if expression(name).search(value)}
    dated = bool(kinds & {"day", "time"})
    if any(match.start() or not dated for match in expression("place").finditer(value)):
        kinds.add("place")
    if expression("attribute").search(subject) and "place" not in kinds:
        return frozenset() if expression("remark").match(value) else ONLY
    is_name = expression("name").fullmatch(value) and not (kinds or expression("nationality").fullmatch(value))
    if is_name and expression("role").search(subject):
        return ONLY
    # A meeting with Anna is not the meeting with Ben.
    if dated and (detail := expression("detail").search(value)):
        kinds.add(detail[0])
    # "Anna is in my class" and "Anna is in Paris" are both true.
    return frozenset(kinds & {"age", "number"} if expression("person").fullmatch(written_subject) else kinds)


def may_recur(topic: str, value: str) -> bool:
    """A weekday or a time may be one of several, as for the gym. Opening times have topics that do not end in "is"."""
    once = expression("happens_once").search(topic) or not topic.endswith(" is")
    return bool(expression("weekday").search(value) or expression("time").search(value)) and not once


def kinds_in_relation(subject: str, relation: str, value: str) -> frozenset[str]:
    """One lives in a city, on a street and in a flat all at once."""
    if expression("several").search(subject) or expression("part_time").search(value):
        return frozenset()
    if relation != "live":
        return ONLY
    if expression("street").search(value):
        return frozenset({"address"} if value[0].isdigit() else ())
    return frozenset() if expression("dwelling").match(value) else CITY
