import contextlib
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.errors import AssistantError
from assistant.locales import say
from assistant.tools.builtin.arithmetic import evaluate
from assistant.tools.builtin.calculator import calculate

ENGLISH = SimpleNamespace(language="en", reply=partial(say, "en"))


@pytest.mark.parametrize(
    ("expression", "value"),
    [("15 / 100 * 80", "12"), ("0.1 + 0.2", "0.3"), ("2 ^ 64", "18446744073709551616"), ("sqrt(2) ** 2", "2"),
     ("1 / 3", "0.3333333333"), ("15% of 80", "12"), ("80 + 15%", "92"), ("30% off 235", "164.5"), ("10 % 3", "1"),
     ("200 * 5%", "10"), ("1,250 x 4", "5000"), ("$12345678901.25 * 3", "37037036703.75"), ("5!", "120"),
     ("３×（４＋１）", "15"), ("3²", "9"), ("1½ * 2", "3"), ("2(3 + 4)", "14"), ("sin(30 degrees)", "0.5"),
     ("sin(pi)", "0"), ("log(1000)", "3"), ("log10(100)", "2"), ("round(2.5)", "3"), ("(-8) ** (1/3)", "-2"),
     ("007 + 1.05", "8.05"), ("-2 ** 2", "-4"), ("2 ** 200", "1.606938044e+60"), ("max(1, 200)", "200")],
)  # fmt: skip
def test_sums(expression, value):
    assert calculate(ENGLISH, expression).text.endswith(f" = {value}")


@pytest.mark.parametrize(
    ("expression", "answer"),
    [("5 miles to km", "8.04672 km"), ("100 F to C", "37.7778 °C"), ("-40 degrees celsius in fahrenheit", "-40 °F"),
     ("32 fahrenheit to celsius", "0 °C"), ("70 degrees to celsius", "21.1111 °C"), ("12 in to cm", "30.48 cm"),
     ("5 cm to in", "1.9685 in"), ("5 feet 3 inches to cm", "160.02 cm"), ("1/2 cup to tablespoons", "8 tablespoons"),
     ("8 ounces to ml", "236.588 ml"), ("8 ounces to grams", "226.796 grams"), ("inches to cm", "2.54 cm"),
     ("60 miles per hour to km/h", "96.5606 km/h"), ("100 square feet to square meters", "9.2903 square meters"),
     ("2 GB to MB", "2000 MB"), ("3 jin to kg", "1.5 kg"), ("1 uk pint to ml", "568.261 ml"),
     ("2 Hours to Minutes", "120 Minutes"), ("1e3 m to km", "1 km"), ("100 Mb to MB", "12.5 MB"),
     ("1 MW to kW", "1000 kW"), ("2.54 cm to inches", "1 inch")],
)  # fmt: skip
def test_conversions(expression, answer):
    assert calculate(ENGLISH, expression).text.endswith(f" = {answer}")


@pytest.mark.parametrize(
    ("expression", "answer"),
    [("average(12, 15, 21)", "= 16"), ("average(100,200,300)", "= 200"), ("median(1,000, 5, 7, 9)", "= 8"),
     ("1.5k * 12", "= 18000"), ("(200 + 15%) / 4", "= 57.5"), ("0x1F + 0b1", "= 32"), ("255 in hex", "= 0xFF"),
     ("0x1F to decimal", "= 31"), ("1010 binary to decimal", "= 10"), ("hex ff to base 3", "= 100110"),
     ("10 to 二进制", "= 0b1010"), ("tip(80, 15%)", "A 15% tip on 80 is 12, which makes 92."),
     ("split(187.50, 4, 15)", "is 53.91 each."), ("split(450, 4)", "is 112.50 each."),
     ("change(80, 92)", "a rise of 15%."), ("change(90, 60)", "a fall of 33.33%."), ("share(45, 180)", "25% of 180."),
     ("100 megabits to megabytes", "= 12.5 megabytes"), ("512 MiB to GB", "= 0.536871 GB"),
     ("100 Mbps to MB/s", "= 12.5 MB/s"), ("8 mbps to MBps", "= 1 MBps"), ("1 G to 兆", "= 1024 兆"),
     ("100 mb to MB", "= 12.5 MB"), ("12 in + 3 in", "= 15 in"),
     ("4 GB at 50 Mbps", "= 10 minutes 40 seconds"), ("2 hours + 45 min * 2", "= 3 hours 30 minutes"),
     ("10 km / 50 min to km/h", "= 12 km/h"), ("2 hours at 60 mph", "= 120 mi"), ("5k to miles", "= 3.10686 miles"),
     ("9 stone 6 to kg", "9 stone 6 pound = 59.8742 kg"), ("5 foot 11 to cm", "= 180.34 cm"),
     ("1.75 m to feet and inches", "= 5 feet 8.9 inches"), ("182.88 cm to feet and inches", "= 6 feet 0 inches"),
     ("30 mpg to L/100km", "= 7.84049 L/100 km"), ("5 min/km to km/h", "= 12 km/h"), ("1 kg - 200 g", "= 0.8 kg")],
)  # fmt: skip
def test_everyday_sums(expression, answer):
    assert calculate(ENGLISH, expression).text.endswith(answer)


@given(st.integers(-(10**20), 10**20), st.sampled_from(["hex", "binary", "octal"]))
def test_a_number_comes_back_from_any_base(number, base):
    spelled = calculate(ENGLISH, f"{number} to {base}").text.split(" = ")[1]
    assert calculate(ENGLISH, spelled).data == {"value": number}


def test_chance_and_spelling(tools):
    assert tools.random_pick() in ("Heads.", "Tails.")
    assert set(tools.result("random_pick", high=2, count=100).data) == {"1", "2"}
    assert sorted(tools.result("random_pick", options=["tea", "coffee"], count=2).data) == ["coffee", "tea"]
    assert tools.spell(word="ice tea") == "Ice tea is spelled I-C-E, T-E-A."


def test_chinese_units(tools):
    tools.change(language="zh")
    assert tools.calculate(expression="3斤2两 to 克") == "3 斤 2 两 = 1600 克"
    assert tools.calculate(expression="1.5 mu to square meters") == "1.5 亩 = 1000 平方米"
    assert tools.calculate(expression="1 平方公里 to 公顷") == "1 平方公里 = 100 公顷"


@pytest.mark.parametrize(
    ("expression", "problem"),
    [("9 ** 9 ** 9", "too large"), ("factorial(10 ** 9)", "too large"), ("1e999999999", "too large"),
     ("round(1, 10 ** 9)", "too large"), ("9 ** 9 ** 9 m to km", "too large"), ("1e300 ly to nm", "too large"),
     ("1 / 0", "zero"), ("sqrt(-1)", "no real"), ("tan(90 degrees)", "no real"), ("1 cup to kg", "different things"),
     ("5 dollars to euros", "currencies"), ("__import__('os').getcwd()", "cannot read"), ("(1).real", "cannot read"),
     ("1 m per dB to m", "cannot read"), ("1 GB to degrees", "different things"), ("5 km 3 to m", "cannot read"),
     ("12 binary to hex", "cannot read"),
     ("1,5 + 1", "cannot read"), ("(" * 300, "cannot read"), ("1+" * 300, "longer than")],
)  # fmt: skip
def test_refusals(expression, problem):
    with pytest.raises(AssistantError, match=problem):
        calculate(ENGLISH, expression)


@given(st.decimals(-1e6, 1e6, places=3), st.integers(1, 999))
def test_decimals_are_exact(first, second):
    assert evaluate(f"({first} + {second}) / {second}") == (Fraction(first) + second) / second


LENGTHS = {"mm": 0.001, "meters": 1, "km": 1000, "inches": 0.0254, "ft": 0.3048, "miles": 1609.344, "里": 500}


@given(st.integers(1, 10**5), st.sampled_from(sorted(LENGTHS)), st.sampled_from(sorted(LENGTHS)))
def test_any_length_in_any_unit(count, source, target):
    answer = calculate(ENGLISH, f"{count} {source} to {target}").text
    assert float(answer.split(" = ")[1].split()[0]) == pytest.approx(count * LENGTHS[source] / LENGTHS[target], 1e-5)


PIECES = [*"019.+-*/%^(),!e ", "**", "99", "sqrt(", "factorial(", "log(", "round(", "pi", " to ", " m", " km", " degF",
          "斤", " per ", " square ", " dB", " nan", "°", " dimensionless",
          " at ", " and ", " hex", "0x", "k", " stone "]  # fmt: skip


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_any_text_gives_a_value_or_a_clear_error(expression):
    with contextlib.suppress(AssistantError):
        assert " = " in calculate(ENGLISH, expression).text


@pytest.mark.parametrize(("zone", "millilitres"), [("Europe/London", "568.26"), ("America/Chicago", "473.17")])
def test_a_pint_is_the_local_one(tools, monkeypatch, zone, millilitres):
    monkeypatch.setenv("TZ", zone)
    assert millilitres in tools.calculate(expression="1 pint to ml")
    assert "473.17" in tools.calculate(expression="1 us pint to ml")
