"""Replies to a question about missing arguments."""

from assistant.commands.arguments import make_call
from assistant.commands.calls import Call
from assistant.commands.custom import CustomPhrases
from assistant.commands.moments import DAY_ASPECTS, amended, aspects
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Reference, Series, Template
from assistant.text import short_reply
from assistant.tools.definition import Tool
from assistant.tools.registry import Registry


def answered(
    call: Call, missing: list[str], reply: Sentence, tool: Tool, phrases: CustomPhrases, registry: Registry
) -> Call | None:
    """The call with what the reply adds; None if it adds nothing."""
    kinds = {name: phrases.kind_of(tool, name) for name in missing}
    if reply.match("no_answer", 0) or (short_reply(reply.text) and kinds[missing[0]] != "switch"):
        return None
    for template in phrases.book.rules(tool.name, " ".join(["answers", *sorted(missing)])) or _in_order(kinds):
        if slots := reply.whole(template):
            if "when" in slots:
                # The day is asked for where the text may hide one, and this settles it.
                slots["has_own_day"] = "text" not in slots and bool(aspects(slots["when"]) & DAY_ASPECTS)
                slots["when"] = amended(call.slots.get("when") or {}, slots["when"])
            return make_call(tool, call.slots | call.args | slots, reply, registry)
    return None


def restated(call: Call, command: Call, missing: list[str]) -> Call | None:
    """A reply that is a command of its own answers only if it is the same command, said more fully."""
    if command.tool == call.tool and not command.args.keys().isdisjoint(missing):
        return Call(call.tool, call.args | command.args, call.slots | command.slots)
    return None


def takes_any_words(filled: Call, missing: list[str]) -> bool:
    """Whether the reply became free text, as a new request would too. What is to be typed or run may be anything."""
    return not filled.is_verbatim and any(isinstance(filled.slots.get(name), str | list) for name in missing)


def _in_order(kinds: dict[str, str]) -> list[Template]:
    """The arguments in the order they were asked for; a reply may stop after any of them."""
    parts = [part for name, kind in kinds.items() for part in (Reference("between_answers"), Reference(kind, name))]
    return [Series(parts[:count]) for count in range(len(parts), 0, -2)]
