"""Spoken times as the arguments of each tool. None means that the tool cannot be told what was said."""

import re
from datetime import datetime, time, timedelta

from assistant.commands.calls import Slots
from assistant.commands.moments import (
    DAY_SECONDS,
    WEEKDAY_CODES,
    When,
    aspects,
    day_of,
    days_spanned,
    end_of,
    hours_spanned,
    moment_of,
    names_day,
    recurrence_of,
    weekdays_of,
    with_shared_period,
    without,
)
from assistant.commands.sentence import Sentence

# Without "pm" these are morning, but not for a dinner.
_EVENING_HOURS = (7, 8, 9)
# Without "am" these are afternoon, but not for what was in the morning until now.
_DAWN_HOURS = (4, 5, 6)


def timer_length(slots: Slots, sentence: Sentence) -> Slots | None:
    """ "Until 10:30" as seconds from now."""
    if not (when := slots.get("when")):
        return {}
    if slots.get("seconds") or "zone" in when or recurrence_of(when):
        return None
    if not (moment := moment_of(when, sentence.now)):
        return None
    return {"seconds": round(moment.replace(tzinfo=sentence.now.tzinfo).timestamp() - sentence.now.timestamp())}


def reminder_time(slots: Slots, sentence: Sentence) -> Slots | None:
    """`about` is something on the agenda, or at `when`, that the reminder comes `early` for."""
    when, early = with_shared_period(slots.get("when") or {}), slots.get("early", 0)
    if "hour" in when and not slots.get("text") and sentence.has("waking_call"):
        slots = slots | {"purpose": "waking"}
    text = {"text": slots.get("text") or slots.get("about") or (slots.get("remark") if when else None)}
    if not when:
        about = slots.get("about") or slots.get("text")
        return text | ({"at": about and f"event:{about}", "early_seconds": early} if early else {})
    if not slots.get("has_own_day") and _hides_a_time(text["text"], sentence):
        return text | {"at": None}
    if early and "freq" not in when:
        shift = "shift_seconds" if early % DAY_SECONDS else "shift_days"
        when = when | {shift: when.get(shift, 0) - (early if early % DAY_SECONDS else int(early // DAY_SECONDS))}
        if "after" in when:
            when = {"after": when["after"] - early}
    if ("end" in when and not when.keys() & {"every", "freq"}) or (
        when.keys() & {"lasting", "count"} and not recurrence_of(when)
    ):
        return text | {"at": None}
    start = _start(when, slots, sentence.now)
    if start and early and "freq" in when and start["at"]:
        moment = datetime.fromisoformat(start["at"])
        sooner = moment - timedelta(seconds=early)
        start |= {"at": sooner.isoformat()} if sooner.date() == moment.date() else {"early_seconds": early}
    return start and text | start


def event_time(slots: Slots, sentence: Sentence) -> Slots | None:
    title = {"title": slots.get("title")}
    if not (when := with_shared_period(slots.get("when") or {})):
        return title
    if when.get("hour") in _EVENING_HOURS and not when.keys() & {"period", "padded"}:
        when = when | {"period": "pm"} if sentence.reworded(str(title["title"] or "")).has("evening_event") else when
    is_open_ended = "onwards" in when or (when.get("hour") == 0 and "end" in when)  # "After two", "before ten".
    if is_open_ended or _hides_a_time(title["title"], sentence) or not (start := _start(when, slots, sentence.now)):
        return title | {"at": None}
    length = slots.get("seconds") or (None if recurrence_of(when) else when.get("lasting"))
    if moment := moment_of(when, sentence.now):
        end = end_of(when, moment)
        if end and "zone" in when:  # The start is on another clock.
            length, end = (end - moment).total_seconds(), None
        return title | start | {"until": end.isoformat() if end else length and f"+{round(length)}"}
    is_whole_days = slots.get("all_day") or when.get("all_day") or names_day(when.get("end", {}))
    if is_whole_days and (days := days_spanned(when, sentence.now.date())):
        return title | {"at": days[0].isoformat(), "until": days[1].isoformat() if days[1] > days[0] else None}
    return title | {"at": None}


def which_reminder(slots: Slots, sentence: Sentence) -> Slots | None:
    """`kind` is "alarm" or the like, and `place` "next" or "last"."""
    kind = " ".join(filter(None, (slots.get("place"), slots.get("kind"))))
    when = slots.get("when") or {}
    # "My 3 pm meeting" may have any title.
    noun = slots.get("place") or (None if "hour" in when else slots.get("noun"))
    named = {"text": slots.get("text") or (kind if "kind" in slots else noun)}
    if not when:
        return named
    if "zone" in when:
        return None
    if aspects(when) == {"period"} and sentence.has("by_period") and not (slots.get("text") or slots.get("all")):
        return {"text": " ".join(filter(None, ("morning" if when["period"] == "am" else "evening", slots.get("kind"))))}
    today, weekdays = sentence.now.date(), weekdays_of(when)
    if "freq" in when and "hour" not in when:
        return named | {"at": ",".join(WEEKDAY_CODES[day] for day in weekdays or range(7))}
    days = days_spanned(when, today)
    if days and days[0] < days[1] and "hour" not in when:
        return named | {"at": max(today, days[0]).isoformat(), "until": days[1].isoformat()}
    if "end" in when or (names_day(when) and not days):
        return None
    at = _as_said({part: when[part] for part in when if "freq" not in when or part != "weekday"}, sentence.now, slots)
    # "All my morning alarms" must not become all alarms.
    is_vague = "period" in when and "hour" not in when
    is_one_day = names_day(when) and "freq" not in when
    return named | {"at": at, "once": is_one_day or slots.get("once")} | ({"all": None} if is_vague or not at else {})


def new_time(slots: Slots, sentence: Sentence) -> Slots | None:
    length = slots.get("delay") or (slots.get("new") or {}).get("after")
    is_length = sentence.has("to_length") or (_is_about_event(slots) and not sentence.has("shifting"))
    if length and is_length and not sentence.has("by_length"):  # "Make it two hours".
        return {"to": "+0", "length_seconds": length}
    series = {"series": slots.get("series") or sentence.has("from_now_on") or None}
    if length and sentence.has("by_length"):
        return series | {"to": f"{round(-length if sentence.has('shortening') else length):+}"}
    if "delay" in slots and sentence.has("from_now"):  # "Make that three hours", after "in two hours".
        return {"to": _as_said({"after": length}, sentence.now, slots)}
    if "delay" in slots or "minutes" in slots or (length and sentence.has("by_delay")):
        delay = length or slots["minutes"] * 60
        # Both directions are asked for in much the same words, so the classifier alone is not trusted with this.
        is_earlier = slots.get("earlier") and sentence.has("toward_earlier")
        return series | {"to": f"{round(-delay if is_earlier else delay):+}"}
    if slots.get("half_day"):  # "No, pm".
        said = re.search(r"(\d\d):(\d\d)", str(slots.get("last_at") or slots.get("last_to")))
        return said and {"to": f"{int(said[1]) % 12 + 12 * (slots['period'] == 'pm'):02}:{said[2]}"}
    if "past_the_hour" in slots:
        return {"to": f":{slots['past_the_hour']:02}"}
    old, new = slots.get("when") or {}, slots.get("new") or {}
    if new.get("hour") == 1 and sentence.has("named_one"):  # "Do the invoices one on Friday" names no hour.
        new = without(new, "hour")
    picked: Slots = {}
    if "end" in old and not new:  # "From 7 to 8".
        new, picked = old["end"], {"when": without(old, "end")}
    if not new:
        return {}
    if new.keys() & {"zone", "first_day"}:
        return None
    if repeat := recurrence_of(new):
        picked["repeat"] = repeat
        if new.get("freq") != "WEEKLY" or len(weekdays_of(new)) != 1 or "interval" in new:
            return None if "hour" in new or "every" in new else picked | {"to": "+0"}
        new, series = without(new, "freq"), {"series": True}  # "Wednesdays".
    if new.keys() == {"weeks", "whole"}:
        return picked | {"to": f"{new['weeks'] * 7 * DAY_SECONDS:+}"}
    if old.get("period") == "am" and "period" not in new and new.get("hour") in _DAWN_HOURS:
        new = new | {"period": "am"}
    is_vague = "period" in new and "hour" not in new
    # A new time of day is for the whole series anyway.
    picked |= series if names_day(new) else {"series": None}
    if names_day(new) and new.keys().isdisjoint(("days", "weeks", "skip", "day", "nth", "holiday")):
        picked["same_week"] = not (is_vague or sentence.has("this_weekday")) or None
    return picked | {"to": "" if is_vague else _as_said(new, sentence.now, slots)}


def moved_end(slots: Slots, sentence: Sentence) -> Slots:
    """ "Extend it by an hour" and "until five" leave the start of an event as it is."""
    return {"end": ("length_seconds" not in slots and sentence.has("resizing")) or None}


def listed_reminders(slots: Slots, sentence: Sentence) -> Slots:
    # A list of "reminders" has the alarms too.
    words = sentence.reworded(str(slots.get("text") or ""))
    named = {
        "text": words.said(max(words.match("article", 0), default=0), len(words))
        or (slots.get("kind") if slots.get("purpose") and not sentence.has("both_kinds") else None)
    }
    when, today = slots.get("when") or {}, sentence.now.date()
    if "freq" in when or not (days := days_spanned(when, today)):
        return named
    return named | {"day": max(today, days[0]).isoformat(), "until": days[1].isoformat() if days[1] > days[0] else None}


def agenda_time(slots: Slots, sentence: Sentence) -> Slots | None:
    this_week = {"weeks": 0, "whole": "week"} if sentence.now.weekday() < 5 else {"coming": 7}
    if not (when := with_shared_period(slots.get("when") or (this_week if slots.get("week") else {}))):
        return {}
    now, cleared = sentence.now, dict.fromkeys(("day", "until", "at"))
    if not (names_day(when) or "whole" in when) and (kept := (slots.get("day") or slots.get("at") or "")[:10]):
        when = {"days": (datetime.fromisoformat(kept).date() - now.date()).days} | when  # "And at 4?"
    if "zone" in when:
        return None
    if moment := moment_of(when, now):
        end = end_of(when, moment) or (moment + timedelta(seconds=slots["seconds"]) if "seconds" in slots else None)
        if slots.get("onwards") or when.get("onwards"):
            end = datetime.combine(moment, time(23, 59))
        return cleared | {"at": moment.isoformat(), "until": end and end.isoformat()}
    days = days_spanned(when, now.date())
    if "period" in when and (days is None or days[0] == days[1]):
        midnight = datetime.combine(days[0] if days else now.date(), time())
        start, end = (midnight + timedelta(hours=hour) for hour in hours_spanned(when))
        return cleared | {"at": start.isoformat(), "until": end.isoformat()}
    if not days:
        return None
    first = max(now.date(), days[0]) if days[1] >= now.date() else days[0]
    return cleared | {"day": first.isoformat(), "until": days[1].isoformat() if days[1] > first else None}


def past_days(slots: Slots, sentence: Sentence) -> Slots | None:
    """The days on which something was done, written or saved."""
    if not (when := slots.get("when")):
        return {}
    today = sentence.now.date()
    days = days_spanned(when if names_day(when) or when.keys() & {"whole", "coming"} else {"days": 0}, today, past=True)
    if not days:
        return None
    first, last = days[0].isoformat(), (today if slots.get("onwards") else days[1]).isoformat()
    return {"day": first, "since": first, "until": last}


def forecast_days(slots: Slots, sentence: Sentence) -> Slots | None:
    if not (when := slots.get("when")):
        return {}
    today = sentence.now.date()
    if not (days := days_spanned(when, today)):
        if "after" in when or names_day(when):
            return None if names_day(when) else {}
        # Asked in the evening, "in the morning" is tomorrow's.
        has_passed = "period" in when and hours_spanned(when)[1] <= sentence.now.hour
        return {"day": slots.get("day") or (today + timedelta(days=has_passed)).isoformat()}
    first = max(today, days[0]) if days[1] >= today else days[0]
    count = (days[1] - first).days + 1
    return {"day": None if count > 1 and first == today else first.isoformat(), "days": count if count > 1 else None}


def clock_time(slots: Slots, sentence: Sentence) -> Slots | None:
    """`counting` is "until" or "since"; `telling` asks for the time at a moment; `last` ends a stretch."""
    if slots.get("show") == "difference" and not (slots.get("city") or slots.get("from_city")):
        return None
    if not (when := slots.get("when")):
        counts = slots.get("counting") or slots.get("unit")
        return None if counts and not any(map(slots.get, ("until", "since", "plus"))) else {}
    now, counting = sentence.now, slots.get("counting") or next((key for key in ("until", "since") if key in slots), "")
    last = slots.get("last") or when.get("end")
    if when.keys() & {"hour", "after"}:
        moment = moment_of(when, now)
        if last:
            end = moment and end_of({"end": last}, moment)
            return {"on": moment.isoformat(), "until": end.isoformat()} if moment and end else None
        if counting == "since" and not names_day(when) and moment:
            is_open = not when.keys() & {"period", "padded"} and when.get("hour", 0) <= 12
            while moment > now.replace(tzinfo=None):
                moment -= timedelta(hours=12 if is_open else 24)
        if counting:
            return {counting: moment.isoformat()} if moment else None
        if not (slots.get("telling") or when.keys() & {"after", "zone", "shift_seconds"} or "at" in slots):
            # "Is it five yet?" asks for the time now, but not "when would that be here?".
            return None if sentence.has("that_moment") else {"show": "time"}
        source = when.get("zone") or slots.get("from_city")
        if "hour" in when and not names_day(when):  # It is today's, whether or not that has passed.
            moment = moment_of(when | {"freq": "DAILY"}, now.replace(hour=0, minute=0))
        return {"show": "time", "at": moment.isoformat(), "from_city": source} if moment else None
    past = counting == "since" or bool(slots.get("past"))
    days = days_spanned(when, now.date(), past=past)
    if days is None:
        return None if names_day(when) or counting else {}
    day = days[0]
    if last:
        # The second date is the first such one after the other, unless it counts from today.
        end_day = day_of(last, now.date() if last.keys() & {"days", "weeks", "months", "years"} else day)
        if end_day and end_day <= now.date() < day:  # "From 3 August to today" starts in the past.
            day = day_of(when, now.date(), past=True) or day
        return {"on": day.isoformat(), "until": end_day.isoformat()} if end_day else None
    is_within = "whole" in when and (counting == "left" or (counting == "until" and sentence.has("within_stretch")))
    # The days in February are not the days until it.
    if is_within and (day > now.date() or not sentence.has("remaining")):
        return {"on": day.isoformat(), "until": (days[1] + timedelta(days=1)).isoformat()}
    if is_within and counting == "until":
        return None
    if counting == "left":
        return {"until": days[1].isoformat()}
    if counting:
        return {counting: (day if day > now.date() or past else days[1]).isoformat()}
    if days[0] < days[1] and when.get("whole") == "year":  # Some day of it was meant, whose name is unknown.
        return None
    return {"on": day.isoformat() if day != now.date() else None}


def _is_about_event(slots: Slots) -> bool:
    last = slots.get("last_call")
    return last is not None and (last.tool == "event_add" or (isinstance(last.data, dict) and "event" in last.data))


def _start(when: When, slots: Slots, now: datetime) -> Slots | None:
    """`at` and `repeat`. A time given with a zone keeps its moment, and a series stays on that zone's clock."""
    there = now
    if "zone" in when:
        from assistant.tools.builtin.places import zones_of

        clocks = [now.astimezone(zone) for zone in zones_of(when["zone"])]
        if len({clock.utcoffset() for clock in clocks}) != 1:
            return None
        there = clocks[0]
    moment = moment_of(when, there, slots.get("purpose", ""))
    repeat = recurrence_of(when, moment) or slots.get("repeat")
    if moment and "zone" in when:
        if repeat:
            return {"at": moment.isoformat(), "repeat": repeat, "zone": when["zone"]}
        moment = moment.replace(tzinfo=there.tzinfo).astimezone(now.tzinfo)
    return {"at": moment and moment.isoformat(), "repeat": repeat}


def _hides_a_time(text: str | None, sentence: Sentence) -> bool:
    """Whether the text starts or ends with what looks like more of the time: "renew it on the 45th [at 9]"."""
    return bool(text) and sentence.reworded(str(text)).has("unread_time")


def _as_said(when: When, now: datetime, slots: Slots) -> str:
    """A day, a time of day ("07:00 or 19:00") or both. The tool knows the rest from the reminders that are set."""
    moment = moment_of(when, now, slots.get("purpose", ""))
    if moment and "hour" in when and not names_day(when):
        is_open = 0 < when["hour"] <= 12 and not when.keys() & {"period", "padded"}
        halves = [moment, moment + timedelta(hours=12)] if is_open else [moment]
        return " or ".join(sorted(f"{each:%H:%M}" for each in halves))
    named = moment or day_of(when, now.date())
    return named.isoformat() if named else ""
