"""Sums and unit conversion."""

import re

from assistant.errors import AssistantError
from assistant.tools.builtin.arguments import tidy
from assistant.tools.builtin.arithmetic import MAX_DIGITS, evaluate, written
from assistant.tools.builtin.units import convert
from assistant.tools.context import Context
from assistant.tools.definition import Result, tool


@tool(effect="read", early=True)
def calculate(context: Context, expression: str) -> Result:
    """Work out arithmetic ("15 / 100 * 80", "sqrt(2) ** 3") or convert units ("5 miles to km")."""
    expression = tidy(context, expression).rstrip("=? ")
    try:
        return Result(convert(context, expression) or f"{_readable(expression)} = {written(evaluate(expression))}")
    except SyntaxError:
        problem = context.say(
            f"I cannot read '{expression}'. Write a sum like 12 * 7, or a conversion like 5 miles to km.",
            f"我看不懂“{expression}”。请写成 12 * 7 这样的算式，或者 5 miles to km 这样的换算。",
        )
    except OverflowError:
        problem = context.say(
            f"That number is too large: I work with at most {MAX_DIGITS:,} digits.", f"数字太大了：最多{MAX_DIGITS}位。"
        )
    except ZeroDivisionError:
        problem = context.say(
            f"{expression} divides by zero, so it has no value.", f"{expression} 的除数是零，没有结果。"
        )
    except ValueError:
        problem = context.say(f"{expression} has no real value.", f"{expression} 没有实数结果。")
    raise AssistantError(problem)


def _readable(expression: str) -> str:
    return re.sub(r" ?\*\* ?", "^", expression).replace("*", "×")
