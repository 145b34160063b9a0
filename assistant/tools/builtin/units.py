"""Unit conversion and sums of quantities: units as people name them, on top of Pint."""

import functools
import re
from fractions import Fraction
from typing import Any

from assistant import wording
from assistant.errors import AssistantError
from assistant.locales import DEFAULT, LANGUAGES, language_of, pattern, word_lists
from assistant.text import HAN
from assistant.tools.builtin.arithmetic import FUNCTIONS, evaluate, normalised, written
from assistant.tools.builtin.places import local_country
from assistant.tools.context import Context
from assistant.tools.definition import Result

_DEFINITIONS = ("jin = 500 gram", "liang = 50 gram", "li = 500 meter", "chi = meter / 3", "cun = chi / 10",
                "mu = 10000 / 15 meter ** 2", "fuel_use = liter / (100 kilometer)")  # fmt: skip
_SYMBOLS = {"degC": "°C", "degF": "°F", "fuel_use": "L/100 km"}
# What a bare number after a unit counts, as in "nine stone six".
_SMALLER = {"stone": "pound", "pound": "ounce", "foot": "inch", "hour": "minute", "minute": "second", "jin": "liang"}
_DECIMAL_SIZES = {"k": "kilobyte", "m": "megabyte", "g": "gigabyte", "t": "terabyte"}
_BINARY_SIZES = dict(zip(_DECIMAL_SIZES.values(), ("kibibyte", "mebibyte", "gibibyte", "tebibyte"), strict=True))

# Where a pint is not the American one.
_IMPERIAL_COUNTRIES = ("GB", "IE", "CA", "AU", "NZ")

_WORD = rf"(?!(?:{'|'.join(FUNCTIONS)})\(|e[+-]?\d|x\b|pi\b)[a-zμ°_{HAN}]+(?:(?:\^|\*\*)[23])?"
_UNIT = rf"(?i)(?<![a-z])({_WORD}(?:(?: | ?/ ?){_WORD})*)"
_OPERATOR = r"\s*([-+*/@×x÷]?)\s*(.*?)\s*"
_SIGNIFICANT_DIGITS = 6


def split_conversion(expression: str) -> tuple[str, str] | None:
    """What is to be converted, and into what."""
    parts = re.fullmatch(
        rf"(?i)(.*\S)\s*(?:{pattern('units', 'into')}|->)\s*([^-+*/\d\s].*)", expression.rstrip("?=. ")
    )
    return (parts[1], parts[2]) if parts else None


def has_quantities(expression: str) -> bool:
    """Whether it is a sum with units, such as "4 GB at 50 Mbps"."""
    pieces = _pieces(expression)
    return len(pieces) > 2 and any(_operator(piece)[0] for piece in pieces[2::2])


def convert(context: Context, source: str, target: str = "") -> Result:
    """Such as "5 miles = 8.04672 km". Without a target, the answer is in the unit that suits it."""
    from pint import PintError

    try:
        return _converted(context, source, target)
    except PintError:  # Such as a temperature or a decibel in a product.
        raise SyntaxError from None


def _converted(context: Context, source: str, target: str) -> Result:
    from pint import DimensionalityError

    # Amounts and units take turns, as in "5 feet 3 inches".
    *pieces, rest = _pieces(source)
    targets = [each.strip() for each in re.split(pattern("units", "and"), _spelled(target))] if target else []
    if not pieces or not all(re.fullmatch(_UNIT, each) for each in targets):
        raise SyntaxError
    said = [*pieces[1::2], *targets]
    units = _settled(said, [_pint_name(context, name) for name in said])
    names = [_shown(context, *each) for each in zip(said, units, strict=True)]
    terms = [
        (*(_operator(amount) if index else ("", amount)), units[index], names[index])
        for index, amount in enumerate(pieces[::2])
    ]
    if rest.strip():
        sign, amount = _operator(rest)
        if not (sign in ("*", "/") or (not sign and terms[-1][2] in _SMALLER)):
            raise SyntaxError
        unit = "" if sign else _SMALLER[terms[-1][2]]
        terms.append((sign, amount, unit, unit and _shown(context, unit, unit)))
    amounts = [evaluate(amount) if amount.strip() else Fraction(1) for _, amount, _, _ in terms]
    given = " ".join(
        f"{sign.replace('*', '×')} {_quantity(amount, name)}".strip()
        for (sign, _, _, name), amount in zip(terms, amounts, strict=True)
    )
    count = len(pieces) // 2
    try:
        total = _total(
            [
                (sign, _registry().Quantity(float(amount), unit))
                for (sign, _, unit, _), amount in zip(terms, amounts, strict=True)
            ]
        )
        total, answer = (
            _expressed(context, total, units[count:], names[count:])
            if targets
            else _natural(context, total, units[0], names[0])
        )
    except DimensionalityError:
        raise AssistantError(context.reply("calculator.different_things", first=names[0], second=names[-1])) from None
    return Result(f"{given} = {answer}", {"value": float(f"{total.magnitude:.12g}"), "unit": str(total.units)})


def _pieces(source: str) -> list[str]:
    source = re.sub(pattern("units", "at_rate"), " @ ", re.sub(pattern("units", "and"), "", _spelled(source)))
    return re.split(_UNIT, source)


def _spelled(text: str) -> str:
    return re.sub(rf"(?i)\bl[a-z]*(?: ?/ ?|{pattern('units', 'per')})100 ?k[a-z]+", "fuel_use", normalised(text))


def _operator(piece: str) -> tuple[str, str]:
    """The sign that the piece starts with, if any, and its amount."""
    found = re.fullmatch(_OPERATOR, piece, re.DOTALL)
    assert found
    return found[1].translate(str.maketrans("×x÷", "**/")), found[2]


def _total(terms: list[tuple[str, Any]]) -> Any:
    """Parts side by side are one quantity. Products come next, and sums last."""
    for level in (("",), ("*", "/", "@"), ("+", "-")):
        kept = terms[:1]
        for sign, value in terms[1:]:
            if sign in level:
                kept[-1] = kept[-1][0], _combined(kept[-1][1], sign, value)
            else:
                kept.append((sign, value))
        terms = kept
    return terms[0][1]


def _combined(left: Any, sign: str, right: Any) -> Any:
    if sign == "@":  # An amount at a rate takes a time, and a time at a rate gives an amount.
        sign = "*" if left.is_compatible_with("second") else "/"
    return (
        left * right if sign == "*" else left / right if sign == "/" else left - right if sign == "-" else left + right
    )


def _expressed(context: Context, total: Any, units: list[str], names: list[str]) -> tuple[Any, str]:
    from pint import DimensionalityError

    if _is_data(total.units) != _is_data(units[-1]):
        raise DimensionalityError(total.units, units[-1])
    # Miles a gallon and litres for 100 km are each other's inverse, as are a speed and a pace.
    if not total.is_compatible_with(units[-1]) and total.magnitude and units[-1] not in ("degC", "degF"):
        total = 1 / total
    total = total.to(units[-1])
    # Offsets between temperature scales leave a trace of rounding error at zero.
    left = Fraction(round(total.magnitude, 9) if units[-1] in ("degC", "degF") else total.magnitude)
    parts = []
    for unit, name in zip(units[:-1], names, strict=False):
        size = Fraction(str(round(_registry().convert(1.0, unit, units[-1]), 9)))
        whole = Fraction(int((left := round(left, 2)) / size))
        parts.append(_quantity(whole, name))
        left -= whole * size
    return total, " ".join([*parts, _quantity(left, names[-1], _SIGNIFICANT_DIGITS)])


def _natural(context: Context, total: Any, first_unit: str, first_name: str) -> tuple[Any, str]:
    if total.is_compatible_with("second") and (seconds := total.to("second")).magnitude >= 1:
        return seconds, wording.duration(seconds.magnitude, context.language)
    if total.is_compatible_with(first_unit):
        return _expressed(context, total, [first_unit], [first_name])
    total = total.to_reduced_units()
    return total, _quantity(Fraction(total.magnitude), f"{total.units:~P}", _SIGNIFICANT_DIGITS)


def _quantity(amount: Fraction, name: str, digits: int = 10) -> str:
    if (number := written(amount, digits)) == "1":
        for ending, rest in word_lists(language_of(name), "units").get("singular", []):
            name = re.sub(ending, rest, name)
    return f"{number} {name}".strip()


def _settled(said: list[str], units: list[str]) -> list[str]:
    """Some names mean what the units beside them suggest."""
    unit = _registry().Unit

    def beside(kind: str) -> bool:
        return any(unit(each).is_compatible_with(kind) for each in units)

    if len(said) == 2 and said[0] != said[1] and said[0].lower() == said[1].lower() and _is_data(units[0]):
        # Of "mb" and "MB", only the case can tell bits from bytes.
        return [each.replace("byte", "bit") if "b" in name else each for name, each in zip(said, units, strict=True)]
    is_sizes = any(map(_is_data, units)) or {name.upper() for name in said} in ({"T", "G"}, {"G", "M"})
    if is_sizes and any(name.lower() in _DECIMAL_SIZES or not name.isascii() for name in said):
        # Sizes as short as "2 G" are those of memory, which count in 1,024s.
        sizes = [_DECIMAL_SIZES.get(name.lower(), each) for name, each in zip(said, units, strict=True)]
        return [_BINARY_SIZES.get(each, each) for each in sizes]
    if beside("liter"):
        return ["fluid_ounce" if each == "ounce" else each for each in units]
    if beside("meter"):
        return ["kilometer" if name == "k" else each for name, each in zip(said, units, strict=True)]
    if scales := {"degC", "degF"}.intersection(units):
        return [("degC" if "degF" in scales else "degF") if each == "degree" else each for each in units]
    return units


def _is_data(unit: Any) -> bool:
    """To Pint a bit is a plain number, like an angle."""
    return "bit" in str(_registry().get_root_units(unit)[1])


def _pint_name(context: Context, said: str) -> str:
    if local_country() in _IMPERIAL_COUNTRIES:
        said = re.sub(r"(?i)(^|/ ?|per )((?:pint|gallon|quart)s?)\b", r"\1uk \2", said)
    if known := _known_names().get(said):
        return known
    above, *below = re.split(rf" ?/ ?|{pattern('units', 'per')}", said)
    return "/".join(_single_unit(context, part.strip()) for part in (above, *below))


def _single_unit(context: Context, said: str) -> str:
    from pint import UndefinedUnitError

    for power, marks in ((2, "squared"), (3, "cubed")):
        if (base := re.sub(rf"(?i){pattern('units', marks)}|(?:\^|\*\*){power}$", "", said)) != said:
            return f"({_single_unit(context, base)})**{power}"
    name = re.sub(f"(?i){pattern('units', 'ignored')}", "", said)
    name = re.sub(f"(?i){pattern('units', 'imperial')}", "imperial_", name).replace(" ", "_")
    # Typed with a capital, the case of the B counts: Mb is a megabit, and MBps a megabyte a second.
    if size := re.fullmatch("([KMGT])([bB])(ps)?", name):
        unit = _DECIMAL_SIZES[size[1].lower()].replace("byte", "bit" if size[2] == "b" else "byte")
        return f"{unit}/second" if size[3] else unit
    if known := _known_names().get(name.lower()):
        return known
    for spelling in (name, name.lower()):
        try:
            if found := _registry().get_name(spelling):
                return str(found)
        except (UndefinedUnitError, TypeError):
            continue
    raise AssistantError(context.reply("calculator.unknown_unit", unit=said))


def _shown(context: Context, said: str, unit: str) -> str:
    """As it was said, unless that was in English and the answer is not."""
    if context.language == DEFAULT:
        return _SYMBOLS.get(unit, said.replace("_", " "))
    if language_of(said) == context.language:
        return said
    names = word_lists(context.language, "units").get("names", {})
    if raised := re.fullmatch(r"\((\w+)\)\*\*(\d)", unit):
        reply = "calculator.squared" if raised[2] == "2" else "calculator.cubed"
        return context.reply(reply, unit=names.get(raised[1], [raised[1]])[0])
    return str(names.get(unit, [_SYMBOLS.get(unit, said)])[0])


@functools.cache
def _known_names() -> dict[str, str]:
    tables = (word_lists(language, "units").get("names", {}) for language in LANGUAGES)
    return {name.lower(): unit for table in tables for unit, names in table.items() for name in (unit, *names)}


@functools.cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
