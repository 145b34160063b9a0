"""The day, the time and the place that the talk is about: "that day", "the night before", "then", "over there"."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import chain
from typing import NamedTuple

from assistant.commands.calls import Call, Slots
from assistant.commands.moments import (
    DAY_ASPECTS,
    DAY_SECONDS,
    When,
    aspects,
    day_of,
    weekday_beside,
    weekdays_of,
    without,
)
from assistant.commands.references import with_words
from assistant.commands.remarks import opening_remark
from assistant.commands.sentence import Sentence

_MAX_TEXT_CHARACTERS = 300
_ISO_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d))?")
_DAY_SLOTS = ("when", "new", "last")
# A question that gives a day or a time of its own has one of these.
_CLOCK_MOMENTS = ("when", "on", "at", "until", "since", "plus")


class Moment(NamedTuple):
    day: date
    time: time | None
    # The title of the event that it belongs to, if any.
    event: str

    def as_day(self) -> When:
        return {"year": self.day.year, "month": self.day.month, "day": self.day.day}

    def as_time(self) -> When:
        return {"hour": self.time.hour, "minute": self.time.minute, "padded": True} if self.time else {}

    def as_said(self) -> When:
        return self.as_day() | self.as_time()

    def as_coming(self, now: datetime) -> When:
        """A time from another zone is told for today, even if it has passed. To book it is to book the next."""
        has_passed = self.time and datetime.combine(self.day, self.time) < now.replace(tzinfo=None)
        return self.as_time() if has_passed else self.as_said()


def with_focus(tool: str, slots: Slots, previous: Sequence[Call], recent: Sequence[Call], sentence: Sentence) -> Slots:
    """With what the slots lean on filled in. "That day" reaches back to `recent`, a gap only to `previous`."""
    said, last = slots, next(_moments(previous, sentence), None)
    # In "he comes on Friday, will it rain that day?" the sentence names the day itself.
    own = (Moment(date.fromisoformat(day), None, "") for day in _dates_in(opening_remark(sentence)))
    latest = next(chain(own, _moments([*recent, *previous], sentence)), None)
    if tool == "reminder_add" and slots.get("early") and not slots.get("about"):
        slots = _ahead_of(slots, latest, sentence)
    elif tool == "reminder_add" and last and _lacks_day(slots) and sentence.has("for_then"):
        when = slots.get("when")
        slots = slots | {"when": when | last.as_day() if when else last.as_coming(sentence.now)}
    elif tool == "event_add" and last and previous[-1].tool in ("agenda", "clock"):
        # A day that was only counted to is not the day of what is booked next.
        is_counted = "until" in previous[-1].args and previous[-1].tool == "clock" and not sentence.has("for_then")
        slots = slots if is_counted else _event_at(slots, last, previous[-1].tool, sentence.now)
    elif tool == "agenda" and last and not slots.get("when") and previous[-1].tool == "clock":
        slots = slots | {"when": last.as_coming(sentence.now)} if sentence.has("just_then") else slots
    elif tool == "agenda" and last and last.event and _lacks_day(slots) and "hour" in (slots.get("when") or {}):
        slots = slots | {"when": slots["when"] | last.as_day()}  # "Am I free at three?", after an event on Friday.
    elif tool == "clock" and slots.get("show") == "difference" and not slots.get("city"):
        slots = slots | {"city": last_place(previous, sentence)}
    elif tool == "weather" and previous and previous[-1].tool == "weather" and not sentence.has("own_weather"):
        is_bare = not (slots.get("cities") or slots.get("when") or "last_call" in slots)  # "Any snow?"
        slots = {name: value for name, value in previous[-1].args.items() if is_bare and name != "topic"} | slots
    elif tool in ("note_add", "remember") and previous and previous[-1].tool == "calculate":
        slots = _with_result(slots, previous[-1], sentence)
    elif tool == "clock" and not any(map(slots.get, _CLOCK_MOMENTS)):
        is_open = sentence.has("that_moment") or (last and slots.get("counting") == "until")
        slots = _question_about(slots, last, previous) if is_open else slots
    elif tool == "reminder_move" and "hour" in (new := slots.get("new") or {}) and sentence.has("own_day"):
        # In "push the review to two, same day", that is the review's day, whatever else was spoken of.
        slots = said = slots | {"new": without(new, "that_day")}
    pointing = [slot for slot in _DAY_SLOTS if "that_day" in (slots.get(slot) or {})]
    if not latest and any("or_today" in slots[slot] for slot in pointing):  # "The forecast for the day".
        latest = Moment(sentence.now.date(), None, "")
    if latest and pointing:
        if tool == "reminder_add" and latest.event and not slots.get("text"):  # "Remind me that morning".
            slots = slots | {"text": latest.event}
        slots = slots | {slot: _on(slots[slot], latest, sentence.now.date()) for slot in pointing}
    # A remark in this very sentence may have a better claim, so the call must tell that its day was not said.
    return slots | {"has_earlier_day": True} if any(slots.get(slot) != said.get(slot) for slot in _DAY_SLOTS) else slots


def last_place(calls: Sequence[Call], sentence: Sentence) -> str:
    """The latest that the calls named; empty if there is none. Of two in one call, it is the one further away."""
    for call in reversed(calls):
        named = [call.args.get("city"), call.args.get("from_city"), *call.args.get("cities", ())]
        if call.tool == "event_add" and "title" in call.args:
            # A name alone is more likely a person's: "fly to Sydney" has a place, and "lunch with Sydney" has none.
            named += sentence.reworded(call.args["title"][:_MAX_TEXT_CHARACTERS]).values("destination")
        if places := [place for place in named if isinstance(place, str) and place]:
            return min(places, key=lambda place: call.tool == "clock" and _has_our_time(place, sentence))
    return ""


def _has_our_time(place: str, sentence: Sentence) -> bool:
    from assistant.tools.builtin.places import zones_of

    return any(sentence.now.astimezone(zone).utcoffset() == sentence.now.utcoffset() for zone in zones_of(place))


def _with_result(slots: Slots, last: Call, sentence: Sentence) -> Slots:
    """ "Make a note of that number" keeps the number."""
    value = last.data.get("value") if isinstance(last.data, dict) else None
    text = sentence.reworded(str(slots.get("text") or ""))
    if value is None or not sentence.has("the_result"):
        return slots
    value = f"{value:.10g}" if isinstance(value, float) else str(value)
    for start, end in text.spans("the_result"):
        return slots | {"text": with_words(text, start, end, value).text}
    return slots | {"text": f"{text.text} {value}".strip()}


def _lacks_day(slots: Slots) -> bool:
    return not aspects(slots.get("when") or {}) & DAY_ASPECTS


def _ahead_of(slots: Slots, latest: Moment | None, sentence: Sentence) -> Slots:
    """ "Remind me an hour before" and "two days before, at nine" do not say before what."""
    when = slots.get("when") or {}
    if when:
        lacks_day = _lacks_day(slots) and not slots["early"] % DAY_SECONDS
        return slots | {"when": when | {"that_day": True}} if lacks_day else slots
    if not latest or sentence.reworded(str(slots.get("text") or "")).has("stored_reminder"):
        return slots
    return slots | ({"about": latest.event} if latest.event else {"when": latest.as_said(), "has_own_day": True})


def _event_at(slots: Slots, last: Moment, last_tool: str, now: datetime) -> Slots:
    """After "am I free on Friday at four?", an event that is given no day or time is then."""
    when = slots.get("when") or {}
    if aspects(when) == {"day"} and last_tool == "clock":  # A time from another zone, booked for some day.
        return slots | {"when": when | last.as_time()}
    if not _lacks_day(slots):
        return slots
    return slots | {"when": when | last.as_day() if when or last.event else last.as_coming(now)}


def _question_about(slots: Slots, last: Moment | None, previous: Sequence[Call]) -> Slots:
    """ "Which week is that?" asks about a day, and "what is that in Oslo?" about the time in the last turn."""
    if slots.get("show") in ("date", "week") or (slots.get("city") and not previous):
        return slots | {"when": {"that_day": True}}
    if slots.get("show") == "difference" or not (last and last.time):
        return slots
    return slots | {"when": last.as_said(), "telling": True, "from_city": None}


def _on(when: When, moment: Moment, today: date) -> When:
    """`side` is -1 in "the Friday before", and 1 in "the Friday after". Without it, a weekday is of the same week."""
    rest = without(when, "that_day", "that_time", "side", "or_today")
    day = moment.day
    if when.get("whole") == "month":
        return rest | {"year": day.year, "month": day.month}
    if weekdays := weekdays_of(when):
        in_same_week = day + timedelta(days=weekdays[0] - day.weekday())
        day = weekday_beside(day, weekdays[0], when["side"]) if "side" in when else in_same_week
    if weekdays or "whole" in when:
        return rest | {"weeks": ((day - today).days + today.weekday()) // 7}
    keeps_time = when.keys() & {"that_time", "same_time"} and "hour" not in when
    return rest | (moment.as_said() if keeps_time else moment.as_day())


def _moments(calls: Sequence[Call], sentence: Sentence) -> Iterator[Moment]:
    """One for each call that has one, the latest first."""
    for call in reversed(calls):
        for said, event in _named_by(call, sentence):
            if found := _ISO_MOMENT.match(str(said)):
                yield Moment(date.fromisoformat(found[1]), time.fromisoformat(found[2]) if found[2] else None, event)
                break


def _named_by(call: Call, sentence: Sentence) -> Iterator[tuple[object, str]]:
    """In the call's result, in its arguments, or else in its text: "remember that Ana's birthday is on 3 May"."""
    args, data = call.args, call.data
    if isinstance(data, dict):
        yield data.get("at"), data.get("event", "")
    if call.tool == "agenda":
        if data and (args.get("query") or args.get("show") == "next"):
            yield data[0]["start"], data[0]["title"] * (data[0]["kind"] == "event")
        is_evening = "T" in args.get("at", "") and args.get("until", "").endswith("T00:00:00")
        if not is_evening and args.get("until", "")[:10] not in ("", args.get("at", "")[:10]):  # Several days.
            return
    names = ("at",) if call.tool == "event_add" else ("to", "at", "until", "since", "on", "day")
    if call.tool == "agenda" and "until" in args:  # The start of an afternoon is no time that was named.
        yield args.get("at", "")[:10], ""
    yield from ((args.get(name), args.get("title", "")) for name in names)
    yield from ((day, "") for day in _dates_in(sentence.reworded(str(args.get("text", ""))[:_MAX_TEXT_CHARACTERS])))


def _dates_in(text: Sentence | None) -> Iterator[str]:
    """In "we were served on 2 March" that is the last such day, and in "it is due on 2 March" the next."""
    if text is None:
        return
    for start, end in text.spans("date"):
        when = text.read("when", start)[end]
        is_past = "day" in when and text.part(0, start).has("has_happened")
        yield str(day_of(when, text.now.date(), past=is_past) or text.read("date", start)[end])
