import contextlib
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.errors import AssistantError
from assistant.store.recurrence import describe, next_occurrence
from assistant.tools.definition import NothingFound
from support.everyday import BERLIN


def rings_during(tools, hours, step_minutes=30):
    rings = []
    for _ in range(hours * 60 // step_minutes):
        tools.wait(step_minutes * 60)
        rings += [f"{tools.now:%d %H:%M}" for _ in tools.alerts()]
    return rings


def test_the_answer_repeats_what_was_understood(tools):
    assert tools.reminder_add(text="call Sam", at="2030-03-05T13:00") == "Reminder at 13:00 tomorrow: call Sam."
    assert (
        tools.reminder_add(text="alarm: gym", at="2030-03-04T07:00", repeat="FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR")
        == "Alarm at 07:00 tomorrow (every weekday): gym."
    )
    assert (
        tools.change(language="zh").reminder_add(text="闹钟", at="2030-03-06T06:30")
        == "已设置3月6日星期三06:30的闹钟。"
    )


def test_a_time_with_an_offset_is_the_same_instant(tools):
    assert "13:00 today" in tools.reminder_add(text="lunch", at="2030-03-04T12:00Z")


@pytest.mark.parametrize(
    ("at", "repeat", "problem"),
    [("2030-03-04T09:00", "", "has passed"), ("2030-03-09", "", "time of day"), ("soon", "", "not a date"),
     ("9999-12-31T23:59", "", "not a date"), ("2030-03-05T09:00", "often", "Cannot repeat"),
     ("2030-03-05T09:00", "FREQ=SECONDLY", "Cannot repeat"),
     ("2030-03-05T09:00", "FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30", "Cannot repeat"),
     ("2030-03-05T09:00", "FREQ=DAILY;UNTIL=20300101", "never")],
)  # fmt: skip
def test_a_reminder_that_could_not_ring_is_refused(tools, at, repeat, problem):
    with pytest.raises(AssistantError, match=problem):
        tools.reminder_add(text="x", at=at, repeat=repeat)
    assert tools.reminder_list() == "No reminders or alarms are set."


@pytest.mark.parametrize(
    ("start", "at", "expected"),
    [("2030-03-30T00:00", "07:00", ["30 07:00", "31 07:00", "01 07:00"]),
     ("2030-03-30T00:00", "02:30", ["30 02:30", "31 03:30", "01 02:30"]),
     ("2030-10-26T00:00", "02:30", ["26 02:30", "27 02:30", "28 02:30"])],
)  # fmt: skip
def test_a_daily_alarm_rings_once_a_day_across_daylight_saving(tools, start, at, expected):
    tools.now = datetime.fromisoformat(start).replace(tzinfo=BERLIN)
    tools.reminder_add(text="alarm", at=f"{start[:10]}T{at}", repeat="FREQ=DAILY")
    assert rings_during(tools, 70) == expected


def test_a_timer_counts_real_time_across_daylight_saving(tools):
    tools.now = datetime(2030, 3, 31, 1, 0, tzinfo=BERLIN)
    tools.timer_start(seconds=7200)
    assert rings_during(tools, 5) == ["31 04:00"]


def test_many_missed_repeats_are_one_alert(tools):
    tools.reminder_add(text="pills", at="2030-03-04T12:00", repeat="FREQ=DAILY")
    tools.wait(5 * 86_400)
    assert tools.alerts() == ["Missed reminder from 12:00 on Monday 4 March: pills"]
    assert rings_during(tools, 24) == ["09 12:00"]


def test_an_interval_keeps_its_phase_for_years(tools):
    tools.reminder_add(text="water", at="2020-03-04T09:05", repeat="FREQ=MINUTELY;INTERVAL=20")
    assert tools.reminder_list(day="2099-01-01").startswith("Reminder at 00:05 on Thursday 1 January 2099")


def test_a_counted_rule_runs_out(tools):
    tools.reminder_add(text="stretch", at="2030-03-04T11:00", repeat="FREQ=HOURLY;COUNT=3")
    assert rings_during(tools, 8) == ["04 11:00", "04 12:00", "04 13:00"]


def test_the_31st_falls_on_the_last_day_of_a_shorter_month(tools):
    tools.reminder_add(text="rent", at="2030-03-31T09:00", repeat="FREQ=MONTHLY")
    assert "rent" in tools.reminder_list(day="2030-04-30")
    assert "rent" in tools.reminder_list(day="2030-05-31")
    assert "rent" not in tools.reminder_list(day="2030-05-30")


def test_canceling_by_text_time_and_kind(tools):
    tools.reminder_add(text="call the dentist", at="2030-03-05T09:00")
    tools.reminder_add(text="call Sam", at="2030-03-06T09:00")
    tools.reminder_add(text="alarm", at="2030-03-09T07:00", repeat="FREQ=WEEKLY")
    with pytest.raises(AssistantError, match=r"dentist or .*Sam"):
        tools.reminder_cancel(text="call")
    with pytest.raises(NothingFound):
        tools.reminder_cancel(text="plumber")
    for picked, gone in [({"text": "dentist"}, "dentist"), ({"at": "2030-03-06"}, "Sam"),
                         ({"text": "alarm"}, "07:00"), ({"at": "2030-03-05T07:00"}, "07:00")]:  # fmt: skip
        assert gone in tools.reminder_cancel(**picked)
        assert gone not in tools.reminder_list()
        assert len(tools.reminder_list().splitlines()) == 2
        tools.undo()
    tools.reminder_cancel(text="reminders", all=True)
    assert tools.reminder_list() == "Alarm at 07:00 on Saturday 9 March (every week)"


RULE_PARTS = ["INTERVAL=2", "INTERVAL=0", "COUNT=2", "BYDAY=MO,FR", "BYDAY=-1SU", "BYMONTHDAY=31", "BYMONTH=6",
              "BYHOUR=9,17", "UNTIL=20301301", "UNTIL=20310101T000000Z", "=", "BYDAY="]  # fmt: skip


@given(st.sampled_from(["HOURLY", "DAILY", "WEEKLY", "MONTHLY"]), st.lists(st.sampled_from(RULE_PARTS), max_size=2))
def test_any_rule_gives_a_later_time_or_a_clear_error(period, parts):
    rule, now = ";".join([f"FREQ={period}", *parts]), datetime(2030, 3, 4, 10, tzinfo=BERLIN)
    with contextlib.suppress(AssistantError):
        occurrence = next_occurrence(rule, datetime(2030, 3, 4, 9), now)
        assert occurrence is None or occurrence > now.replace(tzinfo=None)
        assert describe(rule, "en").startswith("every")
