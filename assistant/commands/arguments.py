"""From the slots that a sentence filled to a tool's arguments. A slot with an argument's name needs nothing here."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from assistant import wording
from assistant.commands import facts, sums, timing
from assistant.commands.calls import Call, Slots
from assistant.commands.references import with_words
from assistant.commands.sentence import Sentence
from assistant.commands.slots import Items, Typed, unquoted
from assistant.commands.templates import Reference
from assistant.tools.definition import Tool
from assistant.tools.registry import BUILT_IN, Registry

# Stands in an argument for what is on the clipboard.
_CLIPBOARD = "{clipboard}"
_CONTRACTED_VERB = re.compile(r"['’]s$")
_USUAL_STEP = 10
_MAX_PRONOUN_CHARACTERS = 20


def make_call(tool: Tool, slots: Slots, sentence: Sentence, registry: Registry) -> Call | None:
    """None if the slots say something that the tool cannot be told, such as a date that does not exist."""
    values = dict(slots)
    is_built_in = registry.origins.get(tool.name) == BUILT_IN
    for convert in (_amounts, _without_pronouns, *_CONVERSIONS.get(tool.name, ())) if is_built_in else ():
        if (converted := convert(values, sentence)) is None:
            return None
        values |= converted
    args = {name: values[name] for name in argument_names(tool) if values.get(name) not in (None, "", [])}
    call = Call(tool.name, args, slots)
    return _on_clipboard(call, sentence, registry) if is_built_in and sentence.has("the_clipboard") else call


def argument_names(tool: Tool) -> list[str]:
    return list(tool.json_schema.get("properties", {}) if tool.json_schema else tool.parameters)


def _on_clipboard(call: Call, sentence: Sentence, registry: Registry) -> Call | None:
    """In "add what I just copied to my list" the item is what the clipboard holds."""

    def replaced(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(replaced, value))
        is_clipboard = isinstance(value, str) and sentence.reworded(value).whole(Reference("the_clipboard")) is not None
        return _CLIPBOARD if is_clipboard else value

    args = {name: replaced(value) for name, value in call.args.items()}
    if args == call.args:
        return call
    if not registry.built_in("clipboard") or call.tool == "clipboard":
        return None
    return Call("clipboard", {"action": "use", "tool": call.tool, "args": args})


def _amounts(slots: Slots, sentence: Sentence) -> Slots:
    """Arguments that the bundled phrasing gives in two pieces, or in other terms."""
    amounts: Slots = {}
    if "length" in slots and slots.get("name") in (None, "last"):
        amounts["name"] = wording.duration(slots["length"], sentence.book.language)
    if seconds := slots.get("seconds") or round(slots.get("minutes", 0) * 60):
        amounts["seconds"] = -abs(seconds) if slots.get("negative") else seconds
    if slots.get("label"):
        amounts["text"] = f"{slots['text']}{sentence.book.label_separator}{slots['label']}"
    if (
        "last_level" in slots and "change" in slots and slots["change"] is None and slots.get("level") is None
    ):  # "A bit more".
        amounts["change"] = _USUAL_STEP
    if "step" in slots and slots.get("change"):
        amounts["change"] = slots["step"] if slots["change"] > 0 else -slots["step"]
    if slots.get("change") and (slots.get("level") is not None or ("step" in slots and sentence.has("to_level"))):
        amounts |= {"change": None, "level": slots.get("step", slots.get("level"))}  # "Up to eighty".
    if slots.get("item") and not slots.get("items"):
        amounts["items"] = [str(slots["item"])]
    if isinstance(slots.get("cities"), str):
        amounts["cities"] = [slots["cities"]]
    if isinstance(slots.get("city"), list):
        amounts["city"] = slots["city"][0]
    return amounts | {name: str(slots[name]) for name in ("workspace", "position", "speaker") if name in slots}


def _without_pronouns(slots: Slots, sentence: Sentence) -> Slots:
    """ "Remind me about that" has no text, so one is asked for."""
    texts = {name: slots[name] for name in ("text", "title") if type(slots.get(name)) in (str, Typed)}
    short = {name: sentence.reworded(text) for name, text in texts.items() if len(text) < _MAX_PRONOUN_CHARACTERS}
    vague = {name: said for name, said in short.items() if len(said) in said.match("unnamed", 0)}
    # "Do the second one" needs its remark, and is more than that remark.
    remark = slots.get("remark")
    return {name: f"{said.text} ({remark})" if remark and len(said) > 2 else None for name, said in vague.items()}


def _without_verb(slots: Slots, sentence: Sentence) -> Slots:
    """In "checkout's at eleven", the "'s" is no part of the name."""
    names = [name for name in ("title", "about", "text") if isinstance(slots.get(name), str)]
    if not (names and sentence.has("contracted_subject")):
        return {}
    return {name: _CONTRACTED_VERB.sub("", slots[name]) for name in names}


def _copied_text(slots: Slots, sentence: Sentence) -> Slots:
    return {"text": unquoted(slots["text"])} if type(slots.get("text")) in (str, Typed) else {}


def _tasks(slots: Slots, sentence: Sentence, adds: bool = False) -> Slots:
    """On a to-do list, "and" parts two items only before a verb."""
    items = slots.get("items")
    if not isinstance(items, Items):
        return {}
    if slots.get("list"):
        is_to_do = sentence.reworded(slots["list"]).has("task_list")
        return {"items": items.tasks if is_to_do else list(items)}
    # With no list named, a task must not land among the shopping.
    is_task = items.tasks and sentence.reworded(items.tasks[0]).match("sure_task", 0)
    last_used = sentence.reworded(next(iter(sentence.stored.get("list", ())), ""))
    if adds and is_task and (not len(last_used) or last_used.has("known_list")):
        return {"items": items.tasks, "list": sentence.book.task_list}
    return {"items": list(items)}


def _list_item(slots: Slots, sentence: Sentence) -> Slots | None:
    """ "It" after a call that named items is the last of them."""
    if ("side" in slots) != ("other" in slots):
        return None
    item = slots.get("item") or (slots.get("last_items") or [slots.get("last_to") or slots.get("last_item")])[-1]
    position = f"{slots['side']}:{slots['other']}" if "other" in slots else slots.get("position")
    to = _with_portion(str(item), slots["to"], sentence) if item and slots.get("to") else None
    return {"item": item and str(item), "position": position, "to": to}


def _with_portion(item: str, to: str, sentence: Sentence) -> str:
    """ "Make the mince one kilo" changes how much of it, and not what."""
    old = sentence.reworded(item)
    if sentence.reworded(to).whole(Reference("portion")) is None:
        return to
    return next((with_words(old, *span, to).text for span in old.spans("portion")), f"{item} ({to})")


def _asked_item(slots: Slots, sentence: Sentence) -> Slots | None:
    """ "What is the landlord's name?" does not ask whether the list has an item about him."""
    return None if slots.get("item") and sentence.has("open_question") else {}


def _renamed_part(slots: Slots, sentence: Sentence) -> Slots | None:
    """ "No, Sarah" replaces the one name in the reminder that was just set."""
    if not slots.get("name_only") or "old" in slots:
        return {}
    words = (slots.get("last_text") or slots.get("last_title") or "").split()
    names = [word for word in words[1:] if word.istitle()] or words[1:] * (len(words) == 2)
    return {"old": names[0]} if len(names) == 1 else None


def _timer_end(slots: Slots, sentence: Sentence) -> Slots:
    return {"ends": slots.get("ends") or sentence.has("asks_when") or None}


def _cities(slots: Slots, sentence: Sentence) -> Slots:
    """Words that were taken along with a known place are no part of it: "Leeds's weather", 去深圳出差."""

    def known_part(said: str) -> str:
        place = sentence.reworded(_CONTRACTED_VERB.sub("", said))
        known = [place.said(*span) for span in place.spans("known_place")]
        is_unspaced = sentence.book.word_length > 1
        return known[0] if is_unspaced and len(known) == 1 and place.has("going_there") else place.text

    cities = slots.get("cities")
    return {"cities": list(dict.fromkeys(map(known_part, cities)))} if isinstance(cities, list) else {}


def _with_party(slots: Slots, sentence: Sentence) -> Slots:
    """In "Isla's got the dentist at four", it matters whose appointment it is."""
    title, party = slots.get("title"), _CONTRACTED_VERB.sub("", str(slots.get("party", "")))
    return {"title": f"{title} ({party})"} if title and party and party not in title else {}


def _options(slots: Slots, sentence: Sentence) -> Slots:
    return {"options": [*slots["options"], slots["option"]]} if "option" in slots else {}


_CONVERSIONS: dict[str, list[Callable[[Slots, Sentence], Slots | None]]] = {
    "timer_start": [timing.timer_length],
    "timer_status": [_timer_end],
    "reminder_add": [_without_verb, timing.reminder_time],
    "reminder_cancel": [timing.which_reminder],
    "reminder_move": [timing.new_time, timing.moved_end, timing.which_reminder],
    "reminder_rename": [timing.which_reminder, _renamed_part],
    "reminder_list": [timing.listed_reminders],
    "event_add": [_without_verb, _with_party, timing.event_time],
    "agenda": [timing.agenda_time],
    "list_add": [partial(_tasks, adds=True)],
    "list_remove": [_tasks],
    "list_check": [_tasks],
    "list_edit": [_list_item],
    "list_show": [timing.past_days, _asked_item],
    "note_search": [timing.past_days],
    "file_find": [timing.past_days],
    "meeting_summary": [timing.past_days],
    "clock": [timing.clock_time],
    "weather": [_cities, timing.forecast_days],
    "volume": [timing.timer_length],
    "screen": [timing.timer_length],
    "clipboard": [_copied_text],
    "remember": [facts.correction],
    "calculate": [sums.expression],
    "random_pick": [_options],
}
