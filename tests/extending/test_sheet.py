from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant import AssistantError
from assistant.tools.sheet import Sheet


def first_row(tmp_path, *values):
    path = tmp_path / "sheet.csv"
    path.write_text("order,value\n" + "".join(f'1,"{value}"\n' for value in values), encoding="utf-8")
    return Sheet("test", path, {"value": "value"}, set(), {}).row(0)


@pytest.mark.parametrize(
    "column",
    [
        ["2025-03-04 14:30"],
        ["2025/3/4 14:30:00"],
        ["04.03.2025 14:30"],
        ["4 Mar 2025 2:30 PM"],
        ["45720.604167"],
        ["2025年3月4日 下午2:30"],
        ["04/03/2025 14:30", "25/03/2025"],
        ["3/4/25 14:30", "3/25/25"],
        ["２０２５-03-04T14:30"],
    ],
)
def test_dates_as_people_write_them(tmp_path, column):
    assert first_row(tmp_path, *column).moment("value", "") == datetime(2025, 3, 4, 14, 30)


def test_a_day_lasts_until_its_end_and_the_setting_settles_its_order(tmp_path):
    assert first_row(tmp_path, "04/03/2025").moment("value", "day-first") == datetime(2025, 3, 4, 23, 59)


@pytest.mark.parametrize("text", ["04/03/2025", "March 4", "14:30", "yes", "2025-03-04 14:30 CST"])
def test_an_unclear_date_is_not_guessed(tmp_path, text):
    with pytest.raises(AssistantError, match=f"Line 2 .* '{text}'"):
        first_row(tmp_path, text).moment("value", "")


@pytest.mark.parametrize(
    "text", ["1234.5", "$1,234.50", "1.234,50 €", "1 234,50", "CHF 1'234.50", "1234.50元", "1.2345E+03"]
)
def test_amounts_as_people_write_them(tmp_path, text):
    assert first_row(tmp_path, text).amount("value") == Decimal("1234.50")


@pytest.mark.parametrize("text", ["1.234", "1,234", "-5", "(5)", "#DIV/0!", "5k", "1.23457E+17"])
def test_an_unclear_amount_is_not_guessed(tmp_path, text):
    with pytest.raises(AssistantError, match="Line 2"):
        first_row(tmp_path, text).amount("value")


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("0123456789" * 3 + "/.-:, +ETZ年月日$", min_size=1, max_size=24))
def test_any_cell_gives_a_value_or_a_clear_error(tmp_path, text):
    row = first_row(tmp_path, text)
    for read in (lambda: row.moment("value", "").isoformat(), lambda: row.amount("value")):
        try:
            read()
        except AssistantError as error:
            assert "Line 2" in str(error)
