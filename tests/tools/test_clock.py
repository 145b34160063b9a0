from datetime import UTC, date, datetime

import pytest

from assistant.errors import AssistantError
from assistant.locales import LANGUAGES, word_lists
from assistant.tools.builtin import places
from assistant.tools.builtin.holiday_dates import holiday_date, holiday_names


@pytest.mark.parametrize(
    ("language", "args", "answer"),
    [("en", {}, "It is 10:00."),
     ("en", {"show": "date"}, "Today is Monday 4 March 2030."),
     ("en", {"city": "sao paulo"}, "It is 06:00 in Sao Paulo."),
     ("en", {"city": "Hawaii"}, "It is 23:00 on Sunday in Hawaii."),
     ("en", {"city": "Portland, Oregon"}, "It is 01:00 in Portland, Oregon."),
     ("en", {"city": "india"}, "It is 14:30 in India."),
     ("en", {"until": "2030-12-25"}, "296 days until Wednesday 25 December 2030."),
     ("en", {"until": "2030-03-03"}, "Sunday 3 March 2030 was 1 day ago."),
     ("en", {"on": "2000-01-01"}, "That is Saturday 1 January 2000."),
     ("en", {"on": "2030-05-10", "until": "2030-03-03"}, "68 days from Sunday 3 March 2030 to Friday 10 May 2030."),
     ("en", {"at": "2030-03-04T13:00"}, "That is 13:00 today."),
     ("en", {"at": "2030-03-04T20:00", "city": "Tokyo"}, "20:00 here is 04:00 the next day in Tokyo."),
     ("en", {"at": "2030-03-20T09:00", "from_city": "new york"}, "09:00 in New York is 14:00 here."),
     ("en", {"since": "christmas"}, "Tuesday 25 December 2029 was 69 days ago."),
     ("en", {"on": "last New Year’s Eve"}, "That is Monday 31 December 2029."),
     ("en", {"until": "Easter", "unit": "weeks"}, "6 weeks 6 days until Sunday 21 April 2030."),
     ("en", {"on": "thanksgiving 2031"}, "That is Thursday 27 November 2031."),
     ("en", {"since": "2000-01-31", "unit": "years"}, "Monday 31 January 2000 was 30 years 1 month 4 days ago."),
     ("en", {"until": "2030-03-15", "unit": "working days"}, "9 working days until Friday 15 March 2030."),
     ("en", {"plus": -3, "unit": "working days"}, "That is Wednesday 27 February 2030."),
     ("en", {"plus": 1, "unit": "months", "on": "2030-01-31"}, "That is Thursday 28 February 2030."),
     ("en", {"until": "17:15"}, "7 hours 15 minutes until 17:15 today."),
     ("en", {"until": "00:00", "unit": "minutes"}, "840 minutes until 00:00 tomorrow."),
     ("en", {"since": "08:30 or 20:30"}, "08:30 today was 1 hour 30 minutes ago."),
     ("en", {"on": "22:00", "until": "06:30"}, "8 hours 30 minutes from 22:00 today to 06:30 tomorrow."),
     ("en", {"show": "week", "on": "2027-01-02"}, "Saturday 2 January 2027 is in week 53 of 2026."),
     ("en", {"show": "unix"}, "The Unix time is 1898845200."),
     ("en", {"at": "@1898845200000"}, "That is 10:00 today."),
     ("en", {"show": "difference", "city": "Sydney", "from_city": "London"}, "Sydney is 11 hours ahead of London."),
     ("en", {"show": "difference", "city": "NYC", "from_city": "here"}, "NYC is 6 hours behind your clock."),
     ("en", {"at": "10:00", "from_city": "PST", "city": "my time"}, "10:00 in PST is 19:00 here."),
     ("zh", {"until": "春节"}, "距离2031年1月23日星期四还有325天。"),
     ("zh", {"on": "去年的中秋节"}, "那天是2029年9月22日星期六。"),
     ("zh", {"on": "2032年端午"}, "那天是2032年6月12日星期六。"),
     ("zh", {"city": "纽约"}, "纽约现在是04:00。"),
     ("zh", {"city": "日本东京市", "show": "date"}, "日本东京市今天是2030年3月4日星期一。")],
)  # fmt: skip
def test_answers(tools, language, args, answer):
    assert tools.change(language=language).clock(**args) == answer


@pytest.fixture(autouse=True)
def in_no_country(monkeypatch):
    monkeypatch.setattr("assistant.tools.builtin.places.local_now", lambda: datetime.now(UTC))


@pytest.mark.parametrize(
    ("city", "problem"),
    [("Australia", "several"), ("美国", "several"), ("Portland", "several"), ("Paris, Texas", "do not know"),
     ("../../etc/passwd", "do not know"), ("!", "do not know")],
)  # fmt: skip
def test_a_place_is_never_guessed(tools, city, problem):
    with pytest.raises(AssistantError, match=problem):
        tools.clock(city=city)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_listed_name_leads_to_its_zone(language):
    for zone, names in word_lists(language, "places")["zones"].items():
        for name in names.split(","):
            assert zone in map(str, places.zones_of(name))


def test_every_holiday_has_a_date():
    assert [key for key in set(holiday_names().values()) if not holiday_date(key, date(2030, 1, 1), year=2030)] == []


def test_holidays_are_those_of_the_local_country(tools, monkeypatch):
    monkeypatch.setattr(
        "assistant.tools.builtin.places.local_now", lambda: tools.now.astimezone(places.zones_of("London")[0])
    )
    assert tools.clock(on="mother's day") == "That is Sunday 31 March 2030."
    assert tools.clock(on="2030-12-23", until="2030-12-30", unit="working days").endswith("are: 3 working days.")
