"""Arithmetic on a parsed expression. Nothing is ever run as code, and fractions keep 0.1 + 0.2 exact."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

MAX_DIGITS = 1000

_WHOLE_DIGITS_SHOWN = 30
_LIMIT = 10**MAX_DIGITS
_NUMBER = r"(?<![\w.])(?:\d+\.?\d*|\.\d+)"
_SPELLINGS = (
    (r"[$€£¥]|[=?\s]+$", ""),
    (r"(?<![\w.])0(?:x[\da-f]+|b[01]+|o[0-7]+)\b", lambda number: str(int(number[0], 0))),
    # Among arguments with no space between them, a comma marks no thousands.
    (
        r"\b(?:average|mean|median|sum|min|max|tip|split|change|share)\([^() ]*\)",
        lambda call: call[0].replace(",", ", "),
    ),
    (r"^((?:tip|split)\(.*\d) ?%\)$", r"\1)"),
    (rf"({_NUMBER})k\b", r"(\1*1000)"),
    (r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)", lambda number: number[0].replace(",", "")),
    (r"(?<![\w.])0+(?=\d)", ""),
    (r"×|(?<=[\d)\s])x(?=[\d(\s])", "*"),
    (r"[÷⁄]", "/"),
    (r"−", "-"),
    (r"\^", "**"),
    (r"π", "pi"),
    (r"\bmod\b", "%"),
    (r"√\s*([\d.]+)", r"sqrt(\1)"),
    (r"√", "sqrt"),
    (r"(?<![\w.])(\d+)!", r"factorial(\1)"),
    (r"(?<![\w./])(\d+) (\d+/\d+)", r"(\1+\2)"),
    (rf"({_NUMBER})\s*(?:°|deg(?:rees?)?\b)", r"radians(\1)"),
    (rf"({_NUMBER})\s*%\s*off(?: of)?\b", r"(1-\1/100)*"),
    (rf"({_NUMBER})\s*%\s*of\b", r"(\1/100)*"),
    # As on a pocket calculator, 80 + 15% is 92.
    (rf"^([^%]*[\d)])\s*([+-])\s*({_NUMBER})\s*%$", r"(\1)*(1\2\3/100)"),
    (rf"\(([^%()]*\d)\s*([+-])\s*({_NUMBER})\s*%\)", r"((\1)*(1\2\3/100))"),
    (rf"({_NUMBER})%(?!\s*[\w(])|({_NUMBER}) %$", r"(\1\2/100)"),
    (rf"({_NUMBER}|\))\s*(?=\(|pi\b)", r"\1*"),
)


def _power(base: Fraction, exponent: Fraction) -> Any:
    if base and abs(exponent) * Fraction(abs(_log10(abs(base)))) > MAX_DIGITS:
        raise OverflowError
    if exponent.denominator == 1 and abs(exponent) * len(str(base.denominator)) <= MAX_DIGITS:
        return base**exponent
    if base < 0 and exponent.denominator % 2:
        return (-1 if exponent.numerator % 2 else 1) * math.pow(-base, exponent)
    return math.pow(base, exponent)


def _log10(value: Fraction) -> float:
    return math.log10(value.numerator) - math.log10(value.denominator)


def _factorial(value: Fraction) -> int:
    if value > MAX_DIGITS:
        raise OverflowError
    if value.denominator != 1:
        raise ValueError
    return math.factorial(int(value))


def _round(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Halves go up, as in school."""
    scale = Fraction(_power(Fraction(10), places))
    return (-1 if value < 0 else 1) * math.floor(abs(value) * scale + Fraction(1, 2)) / scale


def _mean(*values: Fraction) -> Fraction:
    return sum(values, Fraction()) / len(values)


def _median(*values: Fraction) -> Fraction:
    return _mean(*sorted(values)[(len(values) - 1) // 2 : len(values) // 2 + 1])


def _tidy_trigonometry(function: Callable[[float], float]) -> Callable[[float], float]:
    """Rounding errors would make sin(pi) 1.2e-16, and give tan(90°) a value."""

    def tidied(angle: float) -> float:
        if abs(value := function(angle)) > 1e15:
            raise ValueError
        return 0 if abs(value) < 1e-15 < abs(angle) else value

    return tidied


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: _power,
    ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs, "min": min, "max": max, "round": _round, "factorial": _factorial, "pow": _power, "ln": math.log,
    "average": _mean, "mean": _mean, "median": _median, "sum": lambda *values: sum(values),
    "tip": lambda bill, percent: bill * percent / 100,
    "split": lambda bill, people, percent=0: bill * (100 + percent) / 100 / people,
    "change": lambda old, new: (new - old) / abs(old) * 100, "share": lambda part, whole: part / whole * 100,
    "log": lambda value, base=10: math.log(value, base),
    **{name: _tidy_trigonometry(getattr(math, name)) for name in ("sin", "cos", "tan")},
    **{name: getattr(math, name) for name in ("sqrt", "cbrt", "exp", "log10", "log2", "floor", "ceil")},
    **{name: getattr(math, name) for name in ("asin", "acos", "atan", "radians", "degrees")},
}  # fmt: skip
_CONSTANTS = {"pi": math.pi, "e": math.e}


def evaluate(expression: str) -> Fraction:
    """Raises SyntaxError if it is no arithmetic, OverflowError if too large, else ArithmeticError or ValueError."""
    try:
        return _value(*_parsed(expression))
    except (TypeError, RecursionError):
        raise SyntaxError from None


def whole_call(expression: str) -> tuple[str, list[Fraction]]:
    """The function's name and arguments, if the expression is one call."""
    match _parsed(expression):
        case ast.Call(ast.Name(name), arguments), source:
            return name, [_value(argument, source) for argument in arguments]
    return "", []


def normalised(text: str) -> str:
    """Full-width and other special forms as plain ones, without turning 3² into 32 or 1½ into 11/2."""
    text = re.sub("[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    return unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text))


def written(value: Fraction, significant_digits: int = 10) -> str:
    if value.denominator == 1 and abs(value) < 10**_WHOLE_DIGITS_SHOWN:
        return str(value)
    # Large sums of money keep their cents.
    whole_digits = len(str(abs(int(value))))
    with localcontext(prec=max(significant_digits, whole_digits + 2 if whole_digits < 15 else 0)):
        number = (Decimal(value.numerator) / value.denominator).normalize()
    return f"{number:f}" if -10 < number.adjusted() < 15 else f"{number:e}"


def _parsed(expression: str) -> tuple[ast.expr, str]:
    source = normalised(expression).lower()
    for pattern, replacement in _SPELLINGS:
        source = re.sub(pattern, replacement, source)
    if not re.fullmatch(r"[a-z\d\s.,+\-*/%()]+", source, re.ASCII):
        raise SyntaxError
    return ast.parse(source := source.strip(), mode="eval").body, source


def _value(node: ast.expr, source: str) -> Fraction:
    match node:
        case ast.Constant(int() | float()):
            value = _literal(source[node.col_offset : node.end_col_offset])
        case ast.Name(name) if name in _CONSTANTS:
            value = _CONSTANTS[name]
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            value = _OPERATORS[type(sign)](_value(operand, source))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            value = _OPERATORS[type(sign)](_value(left, source), _value(right, source))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            value = FUNCTIONS[name](*(_value(argument, source) for argument in arguments))
        case _:
            raise SyntaxError
    exact = Fraction(value)
    if abs(exact) > _LIMIT or 0 < abs(exact) * _LIMIT < 1:
        raise OverflowError
    # The digits of a fraction can grow without its value doing so.
    return exact if exact.denominator <= _LIMIT else Fraction(round(exact * _LIMIT**2), _LIMIT**2)


def _literal(digits: str) -> Any:
    if not re.fullmatch(r"[\d.]+(?:e[+-]?\d+)?", digits):
        raise SyntaxError
    if abs(int(digits.partition("e")[2] or 0)) > MAX_DIGITS:
        raise OverflowError
    return Fraction(digits)
