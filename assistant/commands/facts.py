"""A new value for the fact that was just stored or recalled: "sorry, it's 4 now", "it has changed to birch77"."""

import re
from collections.abc import Sequence

from assistant.commands.calls import Call
from assistant.commands.sentence import Sentence
from assistant.commands.templates import resolve

# A number, or a word with a digit in it.
_CODE = re.compile(r"[A-Za-z]*\d[A-Za-z\d]*(?:[.,:/-][A-Za-z\d]+)*")


def updated_fact(sentence: Sentence, previous: Sequence[Call]) -> Call | None:
    """The fact again with that value in place of its own. None if the sentence may be about something else."""
    if not (fact := _last_fact(previous)):
        return None
    for start, end in sentence.spans("new_value"):
        subject = resolve(sentence.match("new_value", start)[end]).get("subject", "")
        if subject and not sentence.reworded(subject, stored={"item": [fact]}).has("stored_item"):
            return None
        old, new = list(_CODE.finditer(fact)), _CODE.findall(sentence.text, sentence.tokens[start].start)
        if len(old) == len(new) == 1 and new[0] != old[0][0]:
            return Call("remember", {"text": fact[: old[0].start()] + new[0] + fact[old[0].end() :]}, follows_up=True)
    return None


def _last_fact(previous: Sequence[Call]) -> str:
    last = previous[-1] if previous else Call("")
    if last.tool in ("recall", "look_up") and isinstance(last.data, list) and len(last.data) == 1:
        return str(last.data[0]["text"]) if last.data[0].get("store") == "memory" else ""
    return str(last.args.get("text", "")) if last.tool == "remember" else ""
