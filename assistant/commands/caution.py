"""The last checks on what was understood. They turn a change that may not be meant into a guess, or into nothing."""

from dataclasses import replace

from assistant.commands.calls import STORING_TOOLS, Call, Circumstances, Understanding
from assistant.commands.follow_ups import names_another, tells_of_another, with_told_subject
from assistant.commands.remarks import ends_in_remark, opening_remark
from assistant.commands.sentence import Sentence
from assistant.tools.registry import Registry


def checked(
    found: Understanding, sentence: Sentence, circumstances: Circumstances, registry: Registry
) -> Understanding:
    found = replace(found, calls=[with_told_subject(call, sentence) for call in found.calls[:1]] + found.calls[1:])
    # As "don't wake me until ten" sets an alarm, the readers may overlook the "don't" in "don't wake me at ten".
    if sentence.has("negated_order") and any(call.creates for call in found.calls):
        return Understanding()
    # A call that names no list takes the usual one, which "the old list" is not.
    empties = (call for call in found.calls or found.guess if call.tool == "list_remove" and call.args.get("all"))
    if any("list" not in call.args for call in empties) and sentence.has("which_list"):
        return Understanding(nearest=["list_remove"])
    if not circumstances.overheard and _may_not_be_meant(found.calls, sentence, circumstances, registry):
        found = Understanding(guess=found.calls)
    return found if _is_whole(found.calls or found.guess, sentence, registry) else replace(found, calls=[], guess=[])


def after_miss(
    found: Understanding, sentence: Sentence, circumstances: Circumstances, registry: Registry
) -> Understanding:
    """What points back would reach past the turn that the user means, to something older."""
    if any(call.tool == "undo" for call in found.calls or found.guess):
        return found if sentence.has("plain_undo") else Understanding(nearest=["undo"])
    if not circumstances.previous and any(call.slots.get("has_earlier_day") for call in found.calls):
        return Understanding(guess=found.calls)
    points_back = any(start not in found.loose for start, _ in sentence.spans("pointing_back"))
    changes = (call for call in found.calls if registry[call.tool].effect != "read")
    # In "we're out of milk, put it on the list", the sentence itself says what "it" is.
    leaning = (call for call in changes if not (call.tool.endswith("_add") and opening_remark(sentence)))
    is_open = any(call.tool.startswith(STORING_TOOLS) and not call.follows_up for call in leaning)
    return Understanding(guess=found.calls) if points_back and is_open else found


def _may_not_be_meant(calls: list[Call], sentence: Sentence, circumstances: Circumstances, registry: Registry) -> bool:
    """Whether a change to what is stored comes from a mere question, or acts on another thing than was named."""
    call = calls[0] if len(calls) == 1 else None
    if not call or not call.tool.startswith(STORING_TOOLS) or registry[call.tool].effect == "read":
        return False
    if call.follows_up:
        # "Cross that off" after three were added: the remark is about one of them.
        if len(call.args.get("items", ())) > 1 and not call.creates and sentence.has("one_of_them"):
            return True
        may_be_another = names_another(call, sentence) or tells_of_another(call, sentence, circumstances)
        return may_be_another and not call.tool.endswith(("_add", "_start", "_rename"))
    is_unnamed = call.args.keys().isdisjoint(("name", "text", "title", "items", "item", "query", "list", "at", "all"))
    if is_unnamed and not call.creates and tells_of_another(call, sentence, circumstances):
        return True
    asks = sentence.text.rstrip().endswith(("?", "？")) and not call.creates
    return asks and not (sentence.has("request") or sentence.has("polite_question"))


def _is_whole(calls: list[Call], sentence: Sentence, registry: Registry) -> bool:
    """Half a sentence may lead to a question, but never to a change."""
    if not calls or calls[-1].is_verbatim or not len(sentence) or not sentence.breaks_off(len(sentence)):
        return True
    # "Pause that, someone has just walked in" does not break off.
    if sentence.match("particle", len(sentence) - 1) and ends_in_remark(sentence):
        return True
    tool = registry[calls[-1].tool]
    return tool.effect == "read" or bool(tool.missing(calls[-1].args))
