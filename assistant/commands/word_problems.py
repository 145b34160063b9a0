"""Sums that are told as a story: "dinner was 43.60 plus 2.40 delivery, split four ways".

Every number is read with the words that say what is done with it. If one of them has no clear part, there is no sum.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from assistant.commands.arguments import make_call
from assistant.commands.calls import Call, Circumstances, Understanding
from assistant.commands.sentence import Sentence
from assistant.commands.sums import LAST_RESULT, grouped, with_other_figure
from assistant.commands.templates import Reference, resolve
from assistant.tools.registry import Registry

_MAX_FIGURES = 12
# The sorts that stand for a quantity. The others do something to one.
_AMOUNTS = {"plain", "money", "count", "rate"}
_STEPS = {
    ("percent", "+"): "{grouped} * (1 + {value} / 100)",
    ("percent", "-"): "{grouped} * (1 - {value} / 100)",
    ("part", ""): "{value} / 100 * {grouped}",
    ("kept", ""): "{grouped} * {value} / 100",
    ("people", ""): "split({total}, {value})",
}


@dataclass(frozen=True)
class Figure:
    """A number of the story. The kind `figure` in the English phrases.toml explains the sorts."""

    value: str
    sort: str
    # One of + - * /, or empty if the story does not say.
    sign: str


def solved(sentence: Sentence, circumstances: Circumstances, found: Understanding, registry: Registry) -> Understanding:
    """What the story comes to. What was `found` by its wording stands if it agrees, or if the story is unclear."""
    last = last_sum(circumstances)
    if not (registry.built_in("calculate") and (expression := expression_of(sentence, last))):
        return found
    slots = {"expression": expression} | ({"last_call": last} if last else {})
    if not (call := make_call(registry["calculate"], slots, sentence, registry)):
        return found
    if len(found.calls) == 1 and _agrees(found.calls[0].args.get("expression", ""), call.args["expression"]):
        return found
    return Understanding([replace(call, follows_up=LAST_RESULT in expression)])


def last_sum(circumstances: Circumstances) -> Call | None:
    return next((call for call in circumstances.previous[-1:] if call.tool == "calculate"), None)


def _agrees(one: str, other: str) -> bool:
    from assistant.tools.builtin.arithmetic import evaluate

    try:
        # The answer about a tip has the total too.
        return (one.startswith("tip(") and "split(" not in other) or evaluate(one) == evaluate(other)
    except (SyntaxError, ArithmeticError, ValueError):
        return False


def expression_of(sentence: Sentence, last: Call | None) -> str:
    """Empty unless the story leaves no doubt. With LAST_RESULT in it, it goes on from the `last` sum."""
    if sentence.has("asks_margin"):
        return _margin(sentence)
    if sentence.has("other_sum"):
        return ""
    if spelled_out := _closing_sum(sentence):
        return spelled_out
    figures = _figures(sentence)
    if last and len(figures) == 1 and (varied := _variation(figures[0], last, sentence)):
        return varied
    if not (merged := _with_products(figures, sentence)):
        return ""
    first, *others = merged
    if len(figures) == 1 and first.sort in _AMOUNTS and not first.sign:
        return ""
    if first.sign == "+" and first.sort in _AMOUNTS and others and not last:  # "I won 85 and lost 40".
        first = replace(first, sign="")
    if first.sign or first.sort not in _AMOUNTS:
        return _total(LAST_RESULT, [first, *others]) if last else ""
    # A number that is said twice is explained once and used once: "there are two of them, so times two".
    # A first "one" is more often an article.
    if sentence.has("last_result_named") or first.value in ("1", *(each.value for each in others)):
        return ""
    if first.sort == "count" and others[:1] and others[0].sort == "people":  # Money is shared, not things.
        return ""
    is_list = {each.sort for each in figures} <= {"plain", "money"} and not any(each.sign for each in figures)
    if (is_list or len(figures) == 2 * (len(others) + 1)) and sentence.has("asks_total"):
        others = [replace(each, sign=each.sign or "+") for each in others]
    return _total(first.value, others)


def _margin(sentence: Sentence) -> str:
    """The profit as a share of the price, if the story has a cost, a price and no other number."""
    costs, prices = sentence.values("cost_price"), sentence.values("sale_price")
    if not (costs and prices and len(sentence.values("number")) == 2):
        return ""
    cost, price, *_ = costs + prices
    return f"share({price} - {cost}, {price})"


def _closing_sum(sentence: Sentence) -> str:
    """A sum that is spelled out after the story needs nothing from it."""
    start = max((at for at in range(1, len(sentence)) if sentence.tokens[at].after_pause), default=0)
    if not start:
        return ""
    question = sentence.part(start, len(sentence))
    if slots := question.whole(Reference("asked_sum")):
        return "" if LAST_RESULT in slots["expression"] else str(slots["expression"])
    # Its numbers may have nouns: "what is 212 pages times 0.15?"
    first, *steps = _figures(question) or [Figure("", "", "")]
    is_whole = question.match("question_word", 0) and not first.sign and steps and all(each.sign for each in steps)
    return _total(first.value, steps) if is_whole else ""


def _figures(sentence: Sentence) -> list[Figure]:
    """Empty if there are too many, or if a sign or a number has no clear part."""
    spans = list(sentence.spans("signed_figure"))
    taken = {at for span in spans for at in range(*span)}
    if len(spans) > _MAX_FIGURES or any(start not in taken for start, _ in sentence.spans("part_of_sum")):
        return []
    slots = [resolve(sentence.match("signed_figure", start)[end]) for start, end in spans]
    figures = [Figure(str(each["value"]), each["sort"], each.get("sign", "")) for each in slots]
    for ((_, end), (start, _)), (one, other) in zip(pairwise(spans), pairwise(figures), strict=True):
        if sentence.match("next_in_sum", start) or end < start:
            continue
        # "One twenty" is one number, and in "3 plus 4 times 5" the product comes first.
        is_one_number = not other.sign and one.sort == "plain" and sentence.match("number", start)
        if is_one_number or (one.sign in ("+", "-") and other.sign in ("*", "/")):
            return []
    return figures


def _variation(figure: Figure, last: Call, sentence: Sentence) -> str:
    """ "What if it is 40%?" puts the figure into the last sum, and "at 22 a metre, what does it cost?" prices it."""
    if sentence.has("supposing") and (varied := with_other_figure(last, figure.sort, figure.value, figure.sign)):
        return varied
    is_price = figure.sort == "rate" and not figure.sign and sentence.has("asks_cost")
    return f"{LAST_RESULT} * {figure.value}" if is_price else ""


def _with_products(figures: list[Figure], sentence: Sentence) -> list[Figure]:
    """Each rate and the count beside it become one figure. Or the price of several things is parted among them."""
    if sentence.has("asks_each") and not any(each.sign or each.sort == "people" for each in figures):
        count, *others = sorted(figures, key=lambda each: each.sort != "count") or [Figure("", "", "")]
        is_clear = count.sort == "count" and [each.sort for each in others] in (["plain"], ["money"])
        return [*others, replace(count, sign="/")] if is_clear else []
    merged: list[Figure] = []
    for figure in figures:
        count, rate = sorted([*merged[-1:], figure, figure][:2], key=lambda each: each.sort == "rate")
        if (count.sort, rate.sort) == ("count", "rate") and figure.sign in ("", "*"):
            merged[-1] = Figure(f"{count.value} * {grouped(rate.value)}", "plain", merged[-1].sign)
        else:
            merged.append(figure)
    return merged


def _total(total: str, figures: Sequence[Figure]) -> str:
    """With each figure worked in, in turn. Empty if the story does not say how."""
    for figure in figures:
        if step := _STEPS.get((figure.sort, figure.sign)):
            total = step.format(total=total, grouped=grouped(total), value=figure.value)
        elif figure.sort in _AMOUNTS and figure.sign in ("*", "/"):
            total = f"{grouped(total)} {figure.sign} {grouped(figure.value, tightly=True)}"
        elif figure.sort in _AMOUNTS and figure.sign:
            total = f"{total} {figure.sign} {grouped(figure.value)}"
        else:
            return ""
    return total
