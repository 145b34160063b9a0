"""What a fragment takes from an earlier call: "make it ten", "and Shanghai?", "move it to Friday"."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from assistant.commands.calls import Call, Circumstances, Slots
from assistant.commands.examples import Intent
from assistant.commands.moments import ISO_DAY, When, names_day
from assistant.commands.references import SORTS, sort_of
from assistant.commands.remarks import opening_remark
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Bindings
from assistant.tools.registry import Registry

# The argument by which the tools for each sort of stored thing pick one.
_NAMING_ARGUMENTS = {"timer": "name", "reminder": "text"}
# A note that was found is named by its start, as the words that found it may not all be in it.
_NOTE_NAME_WORDS, _NOTE_NAME_CHARACTERS = 8, 100


def antecedent(intent: Intent, calls: Sequence[Call]) -> Call | None:
    """The latest of the calls that the intent can follow."""
    return next((call for call in reversed(calls) if intent.may_follow(call.tool)), None)


def inherited(intent: Intent, earlier: Call) -> Bindings:
    """The slots that a follow-up starts with. A heading may take any other argument by its name: `$last_items`."""
    own = earlier.args if intent.varies else _subject(earlier)
    if "{action=" in intent.slots and intent.varies and f"{{action={own.get('action')}}}" not in intent.slots:
        own = {}  # "Brighter" takes nothing from "do not disturb for an hour".
    return (*((f"last_{name}", value) for name, value in earlier.args.items()), ("last_call", earlier), *own.items())


def completed(slots: Slots, intent: Intent, earlier: Call, said: set[str], sentence: Sentence) -> Slots:
    """With what was `said` in short made whole from the earlier call."""
    if "count" in slots:
        slots["seconds"] = round(slots["count"] * _unit_seconds(earlier, slots["count"]))
    if intent.varies and "past_the_hour" in said:  # "And another at half past".
        slots["when"], said = {"minute": slots["past_the_hour"]}, said | {"when"}
    if intent.varies and "when" in said and intent.tool in ("reminder_add", "event_add"):
        if names_day(slots["when"]) and not slots.get("instead"):  # One for Saturday does not repeat as the last does.
            slots["repeat"] = None
        slots["when"], slots["early_seconds"] = at_another_time(earlier, slots["when"]), None
    if (
        intent.varies and "delay" in said and ISO_DAY.match(at := earlier.args.get("at", ""))
    ):  # "And one 10 minutes later".
        later = datetime.fromisoformat(at) + timedelta(seconds=slots["delay"])
        slots["at"] = later.isoformat()
    if intent.tool == "event_add" and said.isdisjoint(("title", "seconds")) and "end" not in slots.get("when", {}):
        slots["seconds"] = _length_seconds(earlier)  # "The same on Thursday".
    if "items" not in said and len(items := slots.get("items") or ()) > 1:  # "Ann can't come, take her off".
        named = {sentence.read("stored_item", start)[end] for start, end in sentence.spans("stored_item")}
        slots["items"] = [item for item in items if item in named] or items
    picks = said & {"text", "place"} or ("when" in said and slots["when"].keys() & {"hour", "period"})
    picks = picks or _names_other_kind(slots, said, earlier, sentence)
    if intent.after and picks and "text" in _subject(earlier):  # It may name another one than the last.
        slots = {slot: value for slot, value in slots.items() if slot in said or slot not in ("text", "at")}
    if intent.tool == "reminder_move" and earlier.tool == "reminder_add" and "repeat" in earlier.args and not picks:
        slots["series"] = "when" not in said  # It corrects what was just set.
    if slots.get("name") == "other" and (others := _other_timers(earlier, sentence)):
        slots["name"] = others[0] if len(others) == 1 else None
    return slots


def _names_other_kind(slots: Slots, said: set[str], earlier: Call, sentence: Sentence) -> bool:
    """ "Cancel that alarm" is not about the event of the last turn, nor "cancel the meeting" about its reminder."""
    if earlier.tool == "event_add" or (isinstance(earlier.data, dict) and "event" in earlier.data):
        return "kind" in said
    if earlier.tool == "reminder_add" and "purpose" in said and not earlier.slots.get("purpose"):
        # A reminder may be called an alarm, but not while there is a real one.
        return any(name.startswith(slots.get("kind", "")) for name in sentence.stored.get("reminder", ()))
    return earlier.tool == "reminder_add" and "noun" in said and slots["noun"] not in earlier.args.get("text", "")


def _other_timers(earlier: Call, sentence: Sentence) -> list[str]:
    """Empty if the earlier call did not name its own."""
    names, own = sentence.stored.get("timer", ()), earlier.args.get("name")
    return [name for name in names if name and name != own] if own in names else []


def with_told_subject(call: Call, sentence: Sentence) -> Call:
    """In "Priya can't make it, push it back", "it" is the stored thing with Priya, whatever the last turn was about."""
    sort, remark = sort_of(call.tool), opening_remark(sentence)
    if sort not in _NAMING_ARGUMENTS or call.creates or not remark or call.args.get("all"):
        return call
    starts = [end for start in remark.starts for end in (start, *remark.match("article", start))]
    names = {name for start in starts for name in islice(remark.read(f"stored_{sort}", start).values(), 1)}
    names &= set(sentence.stored.get(sort, ()))
    argument = _NAMING_ARGUMENTS[sort]
    if len(names) != 1 or not (call.follows_up or argument not in call.args) or call.args.get(argument) in names:
        return call
    inherited = ("at",) if call.follows_up and "when" not in call.slots else ()
    kept = {name: value for name, value in call.args.items() if name not in inherited}
    return replace(call, args=kept | {argument: str(names.pop())})


def names_another(call: Call, sentence: Sentence) -> bool:
    """Whether the sentence names stored things that could be meant, and the call is about none of them."""
    # Anything can be got rid of, so then a thing of another sort could be meant too.
    sorts = SORTS if call.tool.endswith("_cancel") else filter(None, [sort_of(call.tool)])
    kinds = [f"stored_{sort}" for sort in sorts]
    names = [sentence.read(kind, start)[end].casefold() for kind in kinds for start, end in sentence.spans(kind)]
    about = str(list(call.args.values())).casefold()
    is_named = not {call.args.get("text"), call.args.get("name")} & {"last", "next"}
    return bool(names) and is_named and not any(name in about for name in names)


def tells_of_another(call: Call, sentence: Sentence, circumstances: Circumstances) -> bool:
    """After a missed turn about the dentist, "the dentist rang, move it to four" is not about the last turn."""
    # So it is where one of several timers is cancelled.
    has_rivals = call.tool == "timer_cancel" and len(sentence.stored.get("timer", ())) > 1
    remark = opening_remark(sentence) if circumstances.has_gap or has_rivals else None
    if remark is None or any(map(remark.has, ("pronoun_start", "pronoun", "plain_correction"))):
        return False
    about = sentence.reworded(str([list(each.args.values()) for each in (call, *circumstances.previous[-1:])])).words
    return not any(word in about and not remark.match("function_word", at) for at, word in enumerate(remark.words))


def with_retraction(call: Call, earlier: Call, registry: Registry) -> list[Call]:
    """ "No, honey" takes the last item back before it adds the new one, and "make that daily" the last reminder."""
    if not call.slots.get("instead"):
        return [call]
    if earlier.tool == "reminder_add":
        retraction = Call("reminder_cancel", {name: value for name, value in _subject(earlier).items() if value})
        is_possible = call.args.get("repeat") and call.args.get("at")
    else:
        added, new = earlier.args.get("items", []), " ".join(call.args.get("items", ())).casefold()
        restated = [item for item in added if item.casefold() in new]  # "Make that two dozen eggs".
        retraction = Call("list_remove", earlier.args | {"items": (restated or added)[-1:]})
        is_possible = retraction.args["items"]
    return [retraction, call] if is_possible and registry.built_in(retraction.tool) else []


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
    if call.tool == "reminder_cancel":
        return {"text": args.get("text")}
    if call.tool in ("reminder_list", "agenda"):
        text = args.get("text") or args.get("query")
        is_next = args.get("show") == "next" and not text
        return {"text": "next" if is_next else text, "at": None if "until" in args else args.get("day")}
    if family == "list":
        return {"list": args.get("to" if action == "rename" else "list")}
    if family in ("window", "open"):
        return {"name": args.get("name") or args.get("target")}
    if call.tool == "note_search" and isinstance(call.data, list) and len(call.data) == 1:
        return {"query": " ".join(call.data[0].split()[:_NOTE_NAME_WORDS])[:_NOTE_NAME_CHARACTERS]}
    return {"query": args.get("query")} if family == "note" else {}


def _length_seconds(event: Call) -> float | None:
    at, until = event.args.get("at", ""), event.args.get("until", "")
    if "T" in at and "T" in until:
        return (datetime.fromisoformat(until) - datetime.fromisoformat(at)).total_seconds()
    return float(until) if until.startswith("+") else None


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
    if when.get("freq") == "WEEKLY" and not has_own_day:  # "Make it every week" keeps the weekday.
        when, has_own_day = {"weekday": earlier.weekday()} | when, True
    if not has_own_day and "freq" not in when:
        when = {"year": earlier.year, "month": earlier.month, "day": earlier.day} | when
    if "hour" not in when:
        hour = earlier.hour % 12 or 12 if "period" in when else earlier.hour
        return {"minute": earlier.minute} | when | {"hour": hour, "padded": True}
    if has_own_day or "period" in when or "padded" in when or when["hour"] > 12:
        return when
    morning = earlier.replace(hour=when["hour"] % 12)
    is_morning = abs(morning - earlier) <= abs(morning + timedelta(hours=12) - earlier)
    return when | {"period": "am" if is_morning and (morning.hour >= 5 or earlier.hour < 6) else "pm"}
