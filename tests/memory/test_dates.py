from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.memory.dates import day_in, with_dates

MONDAY = date(2030, 3, 4)


@pytest.mark.parametrize(
    ("text", "dated"),
    [
        ("The dentist is tomorrow at 3", "The dentist is on Tuesday 5 March 2030 at 3"),
        ("Tomorrow morning I fly", "On the morning of Tuesday 5 March 2030 I fly"),
        ("it is due by tomorrow", "it is due by Tuesday 5 March 2030"),
        ("Ann comes the day after tomorrow", "Ann comes on Wednesday 6 March 2030"),
        ("we met three days ago", "we met on Friday 1 March 2030"),
        ("Tom is on call next week", "Tom is on call in the week of Monday 11 March 2030"),
        ("we moved last year", "we moved in 2029"),
        ("the party is on Friday", "the party is on Friday (said on Monday 4 March 2030)"),
        ("明天下午三点看牙", "2030年3月5日星期二下午三点看牙"),
        ("下个月去成都", "2030年4月去成都"),
        ("下周三交报告", "下周三交报告（2030年3月4日星期一说的）"),
    ],
)
def test_a_relative_day_becomes_a_date(text, dated):
    assert with_dates(text, MONDAY) == dated


@pytest.mark.parametrize(
    "text",
    ["yoga is on Mondays", "my password is tomorrow", "Ann likes the film Tomorrow Never Dies",
     'the song is "yesterday"', "每周四打球"],
)  # fmt: skip
def test_what_holds_on_any_day_is_left_alone(text):
    assert with_dates(text, MONDAY) == text


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("our anniversary is on the 22nd of June", date(2031, 6, 22)),
        ("Ann was born on Dec 3, 1990", date(2030, 12, 3)),
        ("Ben's birthday is 29 February", date(2032, 2, 29)),
        ("the lease ends on 2031-01-31", date(2031, 1, 31)),
        ("结婚纪念日是十月二十六号", date(2030, 10, 26)),
        ("the concert is on 3 May", None),
        ("the dentist is tomorrow", None),
        ("we are away from 3 August to 9 August", None),
        ("奶奶的生日是农历八月十五日", None),
    ],
)
def test_the_next_day_that_a_fact_names(text, day):
    assert day_in(text, MONDAY, date(2030, 7, 1)) == day


@given(st.dates(date(2001, 1, 1), date(2099, 1, 1)), st.sampled_from(["the vet is tomorrow", "明天打疫苗"]))
def test_tomorrow_is_the_day_after_it_was_said(said_on, text):
    assert day_in(text, said_on, said_on) == said_on + timedelta(days=1)
