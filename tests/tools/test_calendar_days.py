import pytest

from assistant.errors import AssistantError


@pytest.mark.parametrize(
    ("args", "answer"),
    [({"show": "holiday", "city": "London"}, "The next public holiday is Good Friday, on Friday 19 April 2030."),
     ({"show": "holiday", "city": "London", "on": "2030-04-22"},
      "Monday 22 April 2030 is a public holiday: Easter Monday."),
     ({"show": "holiday", "city": "Germany", "on": "2030-10-02"},
      "Wednesday 2 October 2030 is no public holiday. The next is German Unity Day, on Thursday 3 October 2030."),
     ({"show": "clock_change"}, "The clocks next change on Sunday 31 March 2030, when they go forward 1 hour."),
     ({"show": "clock_change", "city": "Sydney"},
      "The clocks next change on Sunday 7 April 2030, when they go back 1 hour."),
     ({"show": "clock_change", "city": "Tokyo"}, "The clocks do not change in the coming year."),
     ({"week": 23}, "Week 23 runs from Monday 3 June 2030 to Sunday 9 June 2030."),
     ({"week": 1}, "Week 1 runs from Monday 30 December 2030 to Sunday 5 January 2031.")],
)  # fmt: skip
def test_days_that_are_looked_up(tools, args, answer):
    assert tools.clock(**args) == answer


@pytest.mark.parametrize(
    ("args", "problem"), [({"week": 53}, "no week 53"), ({"show": "holiday", "city": "Atlantis"}, "do not know")]
)
def test_what_cannot_be_looked_up_is_named(tools, args, problem):
    with pytest.raises(AssistantError, match=problem):
        tools.clock(**args)


def test_days_are_counted_to_an_event_and_not_to_its_reminder(tools):
    tools.event_add(title="viva", at="2030-03-20T10:00")
    tools.reminder_add(text="print slides for the viva", at="2030-03-18T10:00")
    assert tools.clock(until="event:viva", unit="days") == "16 days until Wednesday 20 March 2030."
