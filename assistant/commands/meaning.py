"""The calls that an intent stands for, with the slots that a sentence filled."""

import functools
from dataclasses import replace
from string import Template as Formula

from assistant.commands import follow_ups
from assistant.commands.arguments import make_call
from assistant.commands.audit import overlooks
from assistant.commands.calls import Call, Circumstances, Slots
from assistant.commands.examples import Intent
from assistant.commands.focus import with_focus
from assistant.commands.moments import with_shared_days
from assistant.commands.redirects import redirected
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Assignment, Bindings, parse_template, resolve
from assistant.commands.tokens import words_of
from assistant.tools.registry import Registry


def calls_of(
    intent: Intent, said: Bindings, sentence: Sentence, circumstances: Circumstances, registry: Registry
) -> list[Call]:
    """Empty if the tool cannot be told what was said."""
    tool = registry[intent.tool]
    last = follow_ups.antecedent(intent, circumstances.previous)
    earlier = last or follow_ups.antecedent(intent, circumstances.earlier)
    given = (("sentence", sentence.text.strip()), *(follow_ups.inherited(intent, earlier) if earlier else ()))
    slots = with_focus(intent.tool, _slots(intent, said, given), circumstances.previous, circumstances.recent, sentence)
    if tool.effect == "read" and "that_day" in (slots.get("when") or {}):  # No turn has named one.
        return []
    if earlier:
        slots = follow_ups.completed(slots, intent, earlier, {slot for slot, _ in said}, sentence)
    if "also" in slots and "when" in slots:
        slots["when"] = with_shared_days(slots["when"], slots["also"])
    if not (call := make_call(tool, slots, sentence, registry)):
        return []
    calls = follow_ups.with_retraction(call, earlier, registry) if earlier else [call]
    if "also" in slots:  # "At 7 and at 7:30" makes two.
        second = make_call(tool, slots | {"when": follow_ups.at_another_time(call, slots["also"])}, sentence, registry)
        calls = [call, second] if second and "at" in call.args else []
    if call.tool == "clock" and call.args.keys() - {"show"} == {"city", "from_city"} and sentence.has("two_places"):
        is_time = call.args.get("show", "time") == "time"  # "The time in London and New York".
        calls = [Call("clock", {"city": call.args[name]}) for name in ("from_city", "city")] if is_time else calls
    calls = [redirected(replace(each, follows_up=bool(last)), sentence, circumstances.previous) for each in calls]
    return [] if calls and overlooks(calls, sentence) else calls


def _slots(intent: Intent, said: Bindings, given: Bindings) -> Slots:
    """What was said overrides the heading's constants, and goes into its formulas."""
    heading = _set_by(intent.slots)
    formulas = tuple(binding for binding in heading if isinstance(binding[1], Formula))
    constants = tuple(binding for binding in heading if binding not in formulas)
    slots = resolve(given + constants + said + formulas)
    if more := slots.pop("more", ""):  # A time has cut the text in two: "phone Sam [at 5] about the lease".
        slot = "title" if "title" in slots else "text"
        text = slots.get(slot, "")
        slots[slot] = f"{text}{' ' * (text[-1:].isascii() and more[0].isascii())}{more}".strip()
    return slots


@functools.cache
def _set_by(heading_slots: str) -> Bindings:
    parts = parse_template(heading_slots, words_of).walk()
    return tuple(part.bound[0] for part in parts if isinstance(part, Assignment))
