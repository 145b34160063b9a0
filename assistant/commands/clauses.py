"""Sentences that hold several commands."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from assistant.commands.calls import Call, Circumstances, Understanding
from assistant.commands.remarks import is_statement
from assistant.commands.sentence import Sentence
from assistant.commands.slots import LISTING_COMMA
from assistant.tools.registry import Registry

_MAX_CUTS = 8
_ADJUSTING_TOOLS = ("volume", "screen")

ClauseReader = Callable[[Sentence, Circumstances], Understanding]


def read_clauses(
    sentence: Sentence, circumstances: Circumstances, read: ClauseReader, registry: Registry
) -> Understanding:
    """The sentence as one command or as several. Every word must belong to a clause that is understood."""
    whole = read(sentence, circumstances)
    # Free text has "and" and commas of its own, so ending it takes a plain sign.
    if requests := [cut for cut in _cuts(sentence, "second_request") if _parts_requests(sentence, cut, whole)]:
        calls = _read_apart(sentence, requests, circumstances, read, registry)
        return Understanding([] if _is_torn([], calls, registry) else calls, nearest=whole.nearest)
    is_firm = whole.calls and whole.is_firm
    cuts = _cuts(sentence, "second_time" if is_firm else "second_clause")
    if is_firm:
        after_times = {end for start in range(len(sentence) * bool(cuts)) for end in sentence.match("when", start)}
        cuts = [cut for cut in cuts if cut in whole.loose & after_times]
    # "It's too dark, turn it up" asks once.
    calls = [call for call, _ in groupby(_read_apart(sentence, cuts, circumstances, read, registry))]
    # A command that makes sense whole must survive among the clauses.
    is_better = calls and (not whole.calls or is_firm or any(call.tool == whole.calls[0].tool for call in calls))
    # Clauses that ask for nothing by themselves are more likely to be the one request that was guessed at.
    if is_better and whole.guess and not any(sentence.match("plain_cut", cut) for cut in cuts):
        return whole
    return Understanding(calls) if is_better and not _is_torn(whole.calls, calls, registry) else whole


def _parts_requests(sentence: Sentence, cut: int, whole: Understanding) -> bool:
    """Whether the words after the cut are a request of their own, even if the sentence makes sense whole."""
    joins = sentence.match("conjunction", cut) and sentence.match("another_request", cut)
    follows_request = joins and sentence.has("opens_request")
    return not whole.calls or cut in whole.loose or bool(follows_request and max(whole.loose, default=0) > cut)


def _is_torn(whole: list[Call], parts: list[Call], registry: Registry) -> bool:
    """Whether one request has been cut into pieces: "we're out of milk, put it on the list"."""
    # The first clause of "the books are due on Friday, remind me at ten" is no request of its own.
    first, second, *_ = *parts, None, None
    if first and second and first.args and _is_about(second, first) and registry[first.tool].missing(first.args):
        return True
    # "The review is off, delete it" cancels one thing.
    if first and second and first.tool == second.tool and first.tool.endswith("_cancel") and [first] == whole:
        return second.args.get("text", second.args.get("name")) in (None, "last") or second.follows_up
    if not whole or any(registry[call.tool].missing(call.args) for call in whole):
        return False
    asked_for = {(call.tool, call.args.get("show", "time")) for call in (whole[0], *parts)}
    if registry[whole[0].tool].effect == "read" and len(asked_for) == 1 and whole[0] in parts:
        return True
    return any(registry[call.tool].missing(call.args) for call in parts)


def _is_about(second: Call, first: Call) -> bool:
    return first.tool == second.tool or (first.tool, second.tool) == ("reminder_add", "reminder_move")


def _read_apart(
    sentence: Sentence, cuts: list[int], circumstances: Circumstances, read: ClauseReader, registry: Registry
) -> list[Call]:
    calls = _leaning_forward(sentence, cuts, circumstances, read) or _in_turn(
        sentence, cuts, circumstances, read, registry
    )
    # "In five working days" alone asks for a date. Before another command it is that one's time.
    starts_with_time = calls and calls[0].tool == "clock" and sentence.match("time_opening", sentence.starts[0])
    # "I have to drive to Leeds, will it rain?" asks a question, and adds no task.
    ends_in_question = calls and calls[-1].tool in ("clock", "weather", "calculate")
    is_story = ends_in_question and calls[0].tool.endswith("_add") and not sentence.has("opens_request")
    is_story = is_story and is_statement(sentence) and not sentence.has("request_verb")
    return [] if is_story or (starts_with_time and calls[-1].tool != "clock") else calls


def _cuts(sentence: Sentence, kind: str) -> list[int]:
    """Where a clause of that kind starts."""
    cuts: list[int] = []
    for position in range(sentence.starts[0] + 1, sentence.ends[0]):
        follows_cut = cuts and position in sentence.match("conjunction", cuts[-1])
        if not follows_cut and sentence.match(kind, position) and LISTING_COMMA not in sentence.gap(position):
            cuts.append(position)
    return cuts[:_MAX_CUTS]


def _in_turn(
    sentence: Sentence, cuts: list[int], circumstances: Circumstances, read: ClauseReader, registry: Registry
) -> list[Call]:
    """Each clause may follow up the one before it."""
    reached: dict[int, list[Call]] = {0: []}
    # Where the clauses end that only complain, as "I can barely hear them" does.
    complaints: set[int] = set()
    for start in [0, *cuts]:
        if (before := reached.get(start)) is None:
            continue
        here = replace(circumstances, previous=before, earlier=circumstances.previous) if before else circumstances
        for end in [len(sentence)] * (start > 0) + [cut for cut in cuts if cut > start]:
            clause = sentence.part(start, end)
            calls = read(clause, here).calls if end not in reached else []
            if calls and _is_request(clause, calls[-1], registry, is_first=not start):
                leans_on_last_turn = not before or before[-1].follows_up
                calls = [replace(call, follows_up=call.follows_up and leans_on_last_turn) for call in calls]
                # A correction of the clause before it takes that one's place, so there is nothing to take back.
                is_remedy = start in complaints and calls[-1].tool == before[-1].tool
                replaces = before and (calls[-1].slots.get("instead") or is_remedy)
                if calls[-1].tool in _ADJUSTING_TOOLS and is_statement(clause):
                    complaints.add(end)
                reached[end] = before[:-1] + calls[-1:] if replaces else before + calls
                if end == len(sentence):
                    return reached[end]
    return []


def _is_request(clause: Sentence, last: Call, registry: Registry, *, is_first: bool) -> bool:
    """Whether a clause asks for the call that it could mean alone. "We're out of milk" does, even beside another."""
    if clause.starts[0] == len(clause):  # A mere "and".
        return False
    if last.follows_up and last.tool == "list_add":  # "Add milk to my list and order a pizza" has one item.
        return is_first or not clause.match("other_action", clause.starts[0])
    if last.follows_up and last.tool.endswith("_cancel") and not is_first:
        return clause.has("opens_request")  # Nobody cancels in passing what was just set.
    if last.follows_up and last.tool == "calculate" and not is_first:  # Else it only asks about the same sum.
        return bool(clause.match("conjunction", 0) or clause.match("next_step", clause.starts[0]))
    if last.follows_up and last.tool in _ADJUSTING_TOOLS and not (clause.has("opens_request") or clause.has("value")):
        return bool(clause.match("conjunction", 0))  # "Whoa, no" before the request is none of its own.
    if is_first and last.follows_up and registry[last.tool].effect == "read" and clause.has("reversing"):
        return False  # "Not tomorrow though" belongs to what comes after it.
    tells = is_statement(clause) or (is_first and clause.has("opens_with_subject"))
    return not (tells and (last.follows_up or registry[last.tool].effect == "read"))


def _leaning_forward(
    sentence: Sentence, cuts: list[int], circumstances: Circumstances, read: ClauseReader
) -> list[Call]:
    """Two clauses of which only the second names the list: "remove bread and add milk to my list"."""
    for cut in cuts:
        if sentence.match("new_clause", cut):
            last = read(sentence.part(cut, len(sentence)), circumstances).calls
            if last and "list" in last[0].args:
                first = read(sentence.part(0, cut), replace(circumstances, previous=last)).calls
                if first and all(call.follows_up for call in first):
                    return [replace(call, follows_up=False) for call in first] + last
    return []
