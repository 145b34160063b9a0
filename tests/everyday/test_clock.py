import pytest

from assistant.errors import AssistantError
from assistant.locales import LANGUAGES, word_lists
from assistant.tools.builtin import places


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
     ("zh", {"city": "纽约"}, "纽约现在是04:00。"),
     ("zh", {"city": "日本东京市", "show": "date"}, "日本东京市今天是2030年3月4日星期一。")],
)  # fmt: skip
def test_answers(tools, language, args, answer):
    assert tools.change(language=language).clock(**args) == answer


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
