"""The expression of a sum, which may go on from the last one or vary it: "plus VAT", "what if there are five?"."""

import re
from dataclasses import replace

from assistant.commands.calls import Call, Slots
from assistant.commands.sentence import Sentence

# Stands in an expression for the last result.
LAST_RESULT = "ANS"

_SHARE = re.compile(r"share\(([^,]+), ([^,]+)\)")
_SPLIT = re.compile(r"split\((?P<bill>.+?), (?P<people>\d+)(?:, (?P<tip>[\d.]+))?\)")
_TIP = re.compile(r"tip\((?P<bill>.+), (?P<tip>[^,]+)\)")
_PLAIN_SUM = re.compile(r"[-+*/(). \d]+")
_TWO_AMOUNTS = re.compile(r"(\d+(?:\.\d+)?) ([-+/]) (\d+(?:\.\d+)?)")
_TIME_UNITS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")
_BRACKETED = re.compile(r"\([^()]*\)")
# Where the last expression has a figure of each sort, for a follow-up to put another in its place.
_PLACES = {
    "percent": r"(?<=\(1 [-+] )[\d.]+(?= / 100\))|^[\d.]+(?= / 100 \* )",
    "kept": r"(?<=\* )[\d.]+ / 100?(?=$|, \d+\)$)",
    "count": r"^[\d.]+(?= \* [\d.]+$)",
}


def grouped(expression: str, *, tightly: bool = False) -> str:
    """In brackets if a product would otherwise break it up, or `tightly` if a division would."""
    outer, count = expression, 1
    while count:
        outer, count = _BRACKETED.subn("", outer)
    return f"({expression})" if re.search(" " if tightly else " [-+%] ", outer) else expression


def with_other_figure(last: Call, sort: str, value: str, sign: str) -> str:
    """The last expression with another figure in the place of the one of that sort; empty if it has none or several."""
    before = str(last.args.get("expression", ""))
    places = list(re.finditer(_PLACES[sort], before)) if sort in _PLACES else []
    if len(places) != 1 or (sign and not before[: places[0].start()].endswith(f"(1 {sign} ")):
        return ""
    return before[: places[0].start()] + value + " / 100" * (sort == "kept") + before[places[0].end() :]


def expression(slots: Slots, sentence: Sentence) -> Slots | None:
    """With the last result in place of "that"."""
    last, said = slots.get("last_call"), str(slots.get("expression") or "")
    before = last.args.get("expression", "") if last else ""
    if last and not said and "target" in slots:  # "And in miles?"
        source, converts, _ = before.rpartition(" to ")
        said = f"{source if converts else LAST_RESULT} to {slots['target']}"
    if last and slots.keys() & {"other_amount", "other_quantity", "other_people"}:
        return {"expression": varied} if (varied := _varied(before, slots)) else None
    if re.search(r"\$[a-z]", said):  # A formula lacks one of its parts.
        return None
    if sentence.has("asks_percent") and (parts := _TWO_AMOUNTS.fullmatch(said)) and parts[2] == "/":
        return {"expression": f"{said} * 100"}
    # A story may tell the whole first: "the book has 400 pages and I have read 100".
    if (share := _SHARE.fullmatch(said)) and not sentence.has("part_first") and _is_larger(*share.groups()):
        said = f"share({share[2]}, {share[1]})"
    if LAST_RESULT not in said:
        return (
            {"expression": _with_units(said, sentence) or _in_asked_unit(said, sentence)} if said or not last else None
        )
    if not (last and before):
        return None
    return {"expression": _on_whole_bill(said, before, sentence) or said.replace(LAST_RESULT, f"({_result(last)})")}


def rounded(call: Call, places: int) -> Call | None:
    """None unless the call is a sum of bare numbers that is not rounded yet."""
    said = str(call.args.get("expression", ""))
    is_bare = call.tool == "calculate" and said and not re.search(r"^round\(|\d [a-zA-Z]| to ", said)
    return replace(call, args={"expression": f"round({said}, {places})"}, data=None) if is_bare else None


def _with_units(said: str, sentence: Sentence) -> str:
    """19 litres over 330 ml are not 19 over 330. Empty unless the sum is of two amounts in different units."""
    if not (parts := _TWO_AMOUNTS.fullmatch(said)):
        return ""
    units = _units_said(sentence)
    first, second = (units.get(float(parts[at])) for at in (1, 3))
    are_alike = first and second and first != second and (first in _TIME_UNITS) == (second in _TIME_UNITS)
    return f"{parts[1]} {first} {parts[2]} {parts[3]} {second}" if are_alike else ""


def _units_said(sentence: Sentence) -> dict[float, str]:
    """The unit of each number that has one."""
    amounts = (
        (sentence.read("number", start)[end], sentence.read("unit", end)) for start, end in sentence.spans("number")
    )
    return {number: units[max(units)] for number, units in amounts if units}


def _in_asked_unit(said: str, sentence: Sentence) -> str:
    """ "64 papers at 12 minutes each, how many hours?" converts its product."""
    asked = sentence.values("asked_unit")
    if not asked or not _PLAIN_SUM.fullmatch(said):
        return said
    target = asked[-1]
    units = set(_units_said(sentence).values())
    # Miles and hours make a speed, and feet by feet an area: neither is a conversion.
    is_time = target in _TIME_UNITS
    if len(units) != 1 or target in units or is_time == units.isdisjoint(_TIME_UNITS) or " " in target:
        return said
    return f"{grouped(said, tightly=True)} {units.pop()} to {target}"


def _varied(before: str, slots: Slots) -> str:
    """As in "and 10?", "and 3 pounds?" and "what if there are five of us?"."""
    if "other_people" in slots:
        split = _SPLIT.fullmatch(before)
        return _split(split["bill"], slots["other_people"], split["tip"]) if split else ""
    if "other_amount" in slots and (share := _SHARE.fullmatch(before)):
        return f"share({slots['other_amount']}, {share[2]})"
    if not (conversion := re.fullmatch(r"-?[\d.]+ (.*)(to .+)", before)):
        return ""
    source = slots.get("other_quantity") or f"{slots['other_amount']} {conversion[1]}".strip()
    return f"{source} {conversion[2]}"


def _on_whole_bill(said: str, before: str, sentence: Sentence) -> str:
    """After a split, a tip, a voucher or another head count is for the bill. Empty if one share is meant."""
    if not (split := _SPLIT.fullmatch(before)):
        return ""
    bill, people, tip = split.groups()
    if (tipped := _TIP.fullmatch(said)) and tipped["bill"] == LAST_RESULT:
        return _split(bill, people, tipped["tip"])
    if sentence.has("last_result_named"):
        return ""
    if (again := _SPLIT.fullmatch(said)) and again["bill"] == LAST_RESULT:
        return _split(bill, again["people"], again["tip"] or tip)
    is_step = said.startswith(f"{LAST_RESULT} ") and " to " not in said and "**" not in said
    return _split(said.replace(LAST_RESULT, grouped(bill)), people, tip) if is_step else ""


def _split(bill: str, people: object, tip: str | None) -> str:
    return f"split({bill}, {people}, {tip})" if tip else f"split({bill}, {people})"


def _result(last: Call) -> str:
    """Its expression where that can be built on, so that nothing is rounded on the way."""
    before, data = str(last.args["expression"]), last.data if isinstance(last.data, dict) else {}
    if tipped := _TIP.fullmatch(before):  # What is shared or added to is the bill with its tip.
        return f"{grouped(tipped['bill'])} * (1 + {tipped['tip']} / 100)"
    is_plain = not ("unit" in data or " to " in before or "," in before)
    return before if is_plain or "value" not in data else str(data["value"])


def _is_larger(one: str, other: str) -> bool:
    return all(each.replace(".", "", 1).isdecimal() for each in (one, other)) and float(one) > float(other) > 1
