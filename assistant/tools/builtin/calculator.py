"""Sums, bills, number bases and unit conversion."""

import re
from fractions import Fraction

from assistant.errors import AssistantError
from assistant.locales import LANGUAGES, word_lists
from assistant.tools.builtin.arguments import tidy
from assistant.tools.builtin.arithmetic import FUNCTIONS, MAX_DIGITS, evaluate, whole_call, written
from assistant.tools.builtin.units import convert, has_quantities, split_conversion
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool

_PREFIXES = {2: "0b", 8: "0o", 16: "0x"}
_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


@tool(effect="read", early=True)
def calculate(context: Context, expression: str) -> Result:
    """Work out arithmetic ("15 / 100 * 80", "average(1, 2)", "split(bill, people, tip%)", "change(80, 92)").

    Or convert units and bases ("5 miles to km", "4 GB / 50 Mbps", "255 to hex").
    """
    expression = tidy(context, expression).rstrip("=? ")
    try:
        return _answer(context, expression)
    except SyntaxError:
        problem = "calculator.unreadable"
    except OverflowError:
        problem = "calculator.too_large"
    except ZeroDivisionError:
        problem = "calculator.by_zero"
    except ValueError:
        problem = "calculator.not_real"
    raise AssistantError(context.reply(problem, expression=expression, digits=MAX_DIGITS))


def _answer(context: Context, expression: str) -> Result:
    if conversion := split_conversion(expression):
        base = _base_named(conversion[1])
        return _in_base(conversion[0], base) if base else convert(context, *conversion)
    try:
        value = evaluate(expression)
    except SyntaxError:
        if has_quantities(expression):
            return convert(context, expression)
        raise
    readable = re.sub(r" ?\*\* ?", "^", expression).replace("*", "×")
    return Result(_in_words(context, expression, value) or f"{readable} = {written(value)}", _data(value))


def _in_words(context: Context, expression: str, value: Fraction) -> str:
    """Bills and percentages, which a bare number would not explain."""
    name, numbers = whole_call(expression)
    first, second, *more = [*map(written, numbers), "", ""]
    match name:
        case "tip":
            tip, total = _money(value), _money(numbers[0] + value)
            return context.reply("calculator.tip", bill=first, percent=second, tip=tip, total=total)
        case "split":
            reply = "calculator.split_with_tip" if more[0] else "calculator.split"
            return context.reply(reply, bill=first, people=second, percent=more[0], each=_money(value))
        case "change":
            reply = "calculator.fall" if value < 0 else "calculator.rise"
            return context.reply(reply, old=first, new=second, percent=written(abs(value), 4))
        case "share":
            return context.reply("calculator.share", part=first, whole=second, percent=written(value, 4))
    return ""


def _money(amount: Fraction) -> str:
    cents = FUNCTIONS["round"](amount * 100)
    return written(cents / 100) if cents % 100 == 0 else f"{float(cents / 100):.2f}"


def _base_named(name: str) -> int | None:
    tables = (word_lists(language, "units").get("bases", {}) for language in LANGUAGES)
    bases = {each: int(base) for table in tables for base, names in table.items() for each in names}
    numbered = re.fullmatch(r"base[ -]?([2-9]|[12]\d|3[0-6])", name := name.strip().lower())
    return int(numbered[1]) if numbered else bases.get(name)


def _in_base(source: str, base: int) -> Result:
    value, pieces = None, source.split()
    for digits, name in ((pieces[0], " ".join(pieces[1:])), (pieces[-1], " ".join(pieces[:-1]))):
        if source_base := _base_named(name):
            try:
                value = Fraction(int(digits, source_base))
            except ValueError:
                raise SyntaxError from None
    value = evaluate(source) if value is None else value
    if base == 10:
        return Result(f"{source} = {written(value)}", _data(value))
    if value.denominator != 1:
        raise SyntaxError
    rest, digits = abs(int(value)), ""
    while rest or not digits:
        rest, digit = divmod(rest, base)
        digits = _DIGITS[digit] + digits
    return Result(f"{source} = {'-' * (value < 0)}{_PREFIXES.get(base, '')}{digits}", _data(value))


def _data(value: Fraction) -> dict[str, float | str]:
    """A number too long for JSON's readers is given as text."""
    if value and not 1e-300 < abs(value) < 10**300:
        return {"value": written(value)}
    return {"value": int(value) if value.denominator == 1 else float(value)}
