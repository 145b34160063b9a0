"""Unit conversion: units as people name them, on top of Pint."""

import functools
import re
from fractions import Fraction
from typing import Any

from assistant.errors import AssistantError
from assistant.text import HAN
from assistant.tools.builtin.arithmetic import FUNCTIONS, evaluate, normalised, written
from assistant.tools.context import Context

_DEFINITIONS = ("jin = 500 gram", "liang = 50 gram", "li = 500 meter", "chi = meter / 3", "cun = chi / 10",
                "mu = 10000 / 15 meter ** 2")  # fmt: skip
# Pint's name, the Chinese name that answers use, then other names. Pint itself reads "C" as coulomb, "mb" as millibarn.
_NAMES = """
    degC 摄氏度 c °c degc celsius centigrade 摄氏;  degF 华氏度 f °f degf fahrenheit 华氏;  kelvin 开尔文 k;
    millimeter 毫米;  centimeter 厘米 公分;  meter 米 公尺;  kilometer 公里 千米 kms;  inch 英寸;  foot 英尺;  yard 码;
    mile 英里;  nautical_mile 海里;  light_year 光年;  li 里 华里;  chi 尺;  cun 寸;
    milligram 毫克;  gram 克;  kilogram 公斤 千克 kilo kilos;  tonne 吨;  pound 磅;  ounce 盎司;
    stone 英石;  carat 克拉;  jin 斤 市斤 catty;  liang 两;
    milliliter 毫升 mls;  liter 升 公升;  gallon 加仑;  pint 品脱;  quart 夸脱;  cup 杯;
    tablespoon 汤匙 大勺;  teaspoon 茶匙 小勺;  fluid_ounce 液量盎司 fl_oz;  mu 亩;  hectare 公顷;  acre 英亩;
    second 秒 秒钟;  minute 分钟 分;  hour 小时 个小时 钟头 hrs;  day 天;  week 周 星期 个星期;
    month 个月 月;  year 年;  kilometer/hour 公里每小时 kph kmh kmph;  mile/hour 英里每小时 mph;  knot 节;
    kilocalorie 千卡 大卡;  calorie 卡路里 卡;  joule 焦耳;  kilojoule 千焦 kj;  watt 瓦 w;  kilowatt 千瓦 kw;
    horsepower 马力;  kilowatt_hour 千瓦时 kwh;  degree 度 °;  radian 弧度;
    byte 字节;  kilobyte KB kb;  megabyte MB mb;  gigabyte GB gb;  terabyte TB tb"""
_ROWS = [row.split() for row in _NAMES.split(";")]
_PINT_NAMES = {name.lower(): row[0] for row in _ROWS for name in row}
_CHINESE_NAMES = {row[0]: row[1] for row in _ROWS}
_TEMPERATURES = {"degC": "°C", "degF": "°F"}

_CONVERSION = r"(?i)(.*\S)(?:\s+(?:to|into|in|as)\s+|\s*->\s*)([^\d\s].*)"
_WORD = rf"(?!(?:{'|'.join(FUNCTIONS)})\(|e[+-]?\d|x\b|pi\b)[a-zμ°_{HAN}]+(?:(?:\^|\*\*)[23])?"
_UNIT = rf"(?i)(?<![a-z])({_WORD}(?:(?: | ?/ ?){_WORD})*)"
_SIGNIFICANT_DIGITS = 6


def convert(context: Context, expression: str) -> str | None:
    """Such as "5 miles = 8.04672 km"; None if the expression asks for no conversion."""
    if not (parts := re.fullmatch(_CONVERSION, normalised(expression).rstrip("?=. "))):
        return None
    source, target = parts.groups()
    # Amounts and units take turns, as in "5 feet 3 inches".
    *pieces, rest = re.split(_UNIT, re.sub(r"\band\b", "", source))
    if rest.strip() or not pieces or not re.fullmatch(_UNIT, target):
        raise SyntaxError
    amounts = [evaluate(amount) if amount.strip() else Fraction(1) for amount in pieces[::2]]
    *units, target_unit = _settled([_pint_name(context, name) for name in (*pieces[1::2], target)])
    names = [_shown(context, *each) for each in zip((*pieces[1::2], target), (*units, target_unit), strict=True)]
    if not all(_registry().Unit(unit).is_compatible_with(target_unit) for unit in units):
        raise AssistantError(
            context.say(
                f"Cannot convert {names[0]} to {names[-1]}: they measure different things.",
                f"{names[0]}和{names[-1]}量的不是同一种东西，无法换算。",
            )
        )
    total = sum(
        _registry().convert(float(amount), unit, target_unit) for amount, unit in zip(amounts, units, strict=True)
    )
    # Offsets between temperature scales leave a trace of rounding error at zero.
    total = round(total, 9) if target_unit in _TEMPERATURES else total
    given = " ".join(_quantity(written(amount), name) for amount, name in zip(amounts, names, strict=False))
    return f"{given} = {_quantity(written(Fraction(total), _SIGNIFICANT_DIGITS), names[-1])}"


def _quantity(number: str, name: str) -> str:
    singular = re.sub(r"(?<=ch)es$|(?<=[a-z]{3})s$", "", name).replace("feet", "foot")
    return f"{number} {singular if number == '1' else name}"


def _settled(units: list[str]) -> list[str]:
    """Ounces beside a volume are fluid ounces, and bare degrees beside one temperature scale are on the other."""
    if any(_registry().Unit(unit).is_compatible_with("liter") for unit in units):
        return ["fluid_ounce" if _registry().Unit(unit) == _registry().ounce else unit for unit in units]
    if scales := _TEMPERATURES.keys() & units:
        other = "degC" if "degF" in scales else "degF"
        return [other if _registry().Unit(unit) == _registry().degree else unit for unit in units]
    return units


def _pint_name(context: Context, said: str) -> str:
    above, *below = re.split(r" ?/ ?| per | an? |每", said)
    return "/".join(_single_unit(context, part.strip()) for part in (above, *below))


def _single_unit(context: Context, said: str) -> str:
    from pint import UndefinedUnitError

    for power, marks in ((2, r"^(?:square |sq |平方)| squared$|(?:\^|\*\*)2$"), (3, r"^(?:cubic |立方)|(?:\^|\*\*)3$")):
        if (base := re.sub(marks, "", said, flags=re.IGNORECASE)) != said:
            return f"({_single_unit(context, base)})**{power}"
    name = re.sub(r"^(?:deg(?:rees?)? |us )", "", said, flags=re.IGNORECASE).replace(" ", "_")
    name = re.sub("^(?:uk|british)_", "imperial_", name, flags=re.IGNORECASE)
    # Typed in this case, Mb is a megabit.
    name = re.sub("(?<=^[MGT])b$", "bit", name)
    if name.lower() in _PINT_NAMES:
        return _PINT_NAMES[name.lower()]
    for spelling in (name, name.lower()):
        try:
            if found := _registry().get_name(spelling):
                return str(found)
        except (UndefinedUnitError, TypeError):
            continue
    raise AssistantError(
        context.say(
            f"I do not know the unit '{said}'. I convert measures, not currencies.",
            f"我不认识“{said}”这个单位。我能换算度量衡，不能换算货币。",
        )
    )


def _shown(context: Context, said: str, unit: str) -> str:
    if context.language == "zh" and said.isascii():
        if raised := re.fullmatch(r"\((\w+)\)\*\*(\d)", unit):
            return {"2": "平方", "3": "立方"}[raised[2]] + _CHINESE_NAMES.get(raised[1], raised[1])
        return _CHINESE_NAMES.get(unit, said)
    return context.say(_TEMPERATURES.get(unit, said.replace("_", " ")), said)


@functools.cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
