"""A new value for the fact that was just stored or recalled: "sorry, it's 4 now", "it has changed to birch77"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from assistant.commands.calls import Call, Slots
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Reference, resolve

# A number, or a word with a digit in it.
_CODE = re.compile(r"[A-Za-z]*\d[A-Za-z\d]*(?:[.,:/-][A-Za-z\d]+)*")
# The share of their words that a fact and its correction have in common.
_ALIKE = 0.6


def updated_fact(sentence: Sentence, previous: Sequence[Call]) -> Call | None:
    """The fact again with that value in place of its own. None if the sentence may be about something else."""
    if not (fact := _last_fact(previous)):
        return None
    for start, end in sentence.spans("new_value"):
        subject = resolve(sentence.match("new_value", start)[end]).get("subject", "")
        if subject and not sentence.reworded(subject, stored={"item": [fact]}).has("stored_item"):
            return None
        new = _CODE.findall(sentence.text, sentence.tokens[start].start)
        if len(new) != 1 or _tells_of_another(sentence.part(0, start), fact):
            continue
        if (text := _with_code(fact, new[0])) and text != fact:
            return Call("remember", {"text": text, "replaces": fact}, follows_up=True)
    return None


def correction(slots: Slots, sentence: Sentence) -> Slots | None:
    """ "Actually it is blue" is the last fact with that in place of its value. Alone, it says nothing."""
    value = sentence.reworded(str(slots.get("text") or "")).whole(Reference("bare_value"))
    if value is None or "last_call" not in slots:
        return {"replaces": None}
    last, new = str(slots.get("last_text", "")), str(value["value"])
    text = _with_code(last, new) if _CODE.fullmatch(new) else _with_predicate(sentence.reworded(last), new)
    return {"text": text, "replaces": last} if text else None


def as_correction(call: Call, last: Call, sentence: Sentence) -> Call:
    """ "No, Ann is on duty" takes the place of a fact just stored that differs from it in a word or two."""
    if not (call.tool == last.tool == "remember" and sentence.has("takes_back")) or "replaces" in call.args:
        return call
    old, new = (sentence.reworded(str(each.args.get("text", ""))).words for each in (last, call))
    is_near = old != new and SequenceMatcher(None, old, new).ratio() >= _ALIKE
    return replace(call, args=call.args | {"replaces": last.args["text"]}) if is_near else call


def _with_code(fact: str, code: str) -> str:
    """Empty unless the fact has exactly one."""
    text, count = _CODE.subn(lambda _: code, fact)
    return text if count == 1 else ""


def _with_predicate(fact: Sentence, words: str) -> str:
    """Empty unless just as many words follow the fact's one "is"."""
    verbs = [end for _, end in fact.spans("copula")]
    is_clear = len(verbs) == 1 and len(fact) - verbs[0] == len(fact.reworded(words))
    return fact.text[: fact.tokens[verbs[0]].start] + words if is_clear else ""


def _tells_of_another(remark: Sentence, fact: str) -> bool:
    """In "I am putting my day rate up, it is 560 now", "it" is the day rate, whatever the last fact was."""
    remark = remark.reworded(remark.text, remark.tokens, stored={"item": [fact]})
    return remark.has("own_possession") and not remark.has("stored_item")


def _last_fact(previous: Sequence[Call]) -> str:
    last = previous[-1] if previous else Call("")
    if last.tool in ("recall", "look_up") and isinstance(last.data, list) and len(last.data) == 1:
        return str(last.data[0]["text"]) if last.data[0].get("store") == "memory" else ""
    return str(last.args.get("text", "")) if last.tool == "remember" else ""
