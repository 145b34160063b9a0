import contextlib
import random
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.errors import AssistantError
from assistant.store.recurrence import next_occurrence
from assistant.tools.builtin.reminder_titles import describe_rule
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
                         ({"text": "alarm"}, "07:00"), ({"at": "07:00 or 19:00"}, "07:00")]:  # fmt: skip
        assert gone in tools.reminder_cancel(**picked)
        assert gone not in tools.reminder_list()
        assert len(tools.reminder_list().splitlines()) == 2
        tools.undo()
    tools.reminder_cancel(text="reminders", all=True)
    assert tools.reminder_list() == "Alarm at 07:00 on Saturday 9 March (every week)"


@pytest.mark.parametrize(
    ("to", "moved"),
    [("08:30 or 20:30", "08:30 tomorrow"), ("20:30", "20:30 tomorrow"), ("2030-03-08", "07:00 on Friday 8 March"),
     ("2030-03-04T18:00", "18:00 today"), ("-900", "06:45 tomorrow"), ("+86400", "07:00 on Wednesday 6 March")],
)  # fmt: skip
def test_moving_keeps_what_is_not_said_and_is_one_step_to_undo(tools, to, moved):
    tools.reminder_add(text="alarm: gym", at="2030-03-05T07:00")
    assert tools.reminder_move(to=to, text="alarm") == f"Moved from 07:00 tomorrow: alarm at {moved}: gym."
    assert tools.reminder_list() == f"Alarm at {moved}: gym"
    tools.undo()
    assert tools.reminder_list() == "Alarm at 07:00 tomorrow: gym"


@pytest.mark.parametrize("to", ["2030-03-01", "-999999999", "soon", "25:00", "08:00+02:00", ""])
def test_a_move_that_is_refused_loses_nothing(tools, to):
    tools.reminder_add(text="alarm", at="2030-03-05T07:00")
    with pytest.raises(AssistantError):
        tools.reminder_move(to=to)
    assert tools.reminder_list() == "Alarm at 07:00 tomorrow"


def rings_of_the_week(tools):
    rings = []
    for _ in range(4 * 24):
        tools.wait(3600)
        rings += [f"{tools.now:%a %H}" for _ in tools.alerts()]
    return ", ".join(rings)


@pytest.mark.parametrize(
    ("tool", "args", "rings"),
    [("reminder_move", {"to": "08:00"}, "Tue 08, Wed 08, Thu 08, Fri 08"),
     ("reminder_move", {"to": "08:00", "at": "2030-03-07"}, "Tue 08, Wed 08, Thu 08, Fri 08"),
     ("reminder_move", {"to": "+3600"}, "Tue 08, Wed 07, Thu 07, Fri 07"),
     ("reminder_move", {"to": "06:00", "at": "2030-03-07", "once": True}, "Tue 07, Wed 07, Thu 06, Fri 07"),
     ("reminder_cancel", {"once": True}, "Wed 07, Thu 07, Fri 07"),
     ("reminder_cancel", {"at": "2030-03-07T07:00", "once": True}, "Tue 07, Wed 07, Fri 07")],
)  # fmt: skip
def test_one_day_of_a_series_leaves_the_others(tools, tool, args, rings):
    tools.reminder_add(text="alarm", at="2030-03-05T07:00", repeat="FREQ=DAILY")
    tools.result(tool, **args)
    assert rings_of_the_week(tools) == rings


def test_steps_of_days_leave_out_a_weekday(tools):
    tools.reminder_add(text="run", at="2030-03-04T11:00", repeat="FREQ=DAILY;INTERVAL=2;BYDAY=MO,TU,TH,FR")
    assert rings_of_the_week(tools) == "Mon 11"
    assert tools.reminder_list().startswith("Reminder at 11:00 today (every 2 days on Monday")
    with pytest.raises(AssistantError, match="Cannot repeat"):
        tools.reminder_add(text="run", at="2030-03-11T11:00", repeat="FREQ=DAILY;INTERVAL=14;BYDAY=TU")


def test_a_new_time_keeps_a_skipped_day_skipped(tools):
    tools.reminder_add(text="alarm", at="2030-03-05T07:00", repeat="FREQ=DAILY")
    tools.reminder_cancel(once=True)
    tools.reminder_move(to="11:00")
    assert rings_of_the_week(tools) == "Wed 11, Thu 11"


def test_skipping_far_ahead_leaves_one_series(tools):
    tools.reminder_add(text="alarm", at="2030-03-05T07:00", repeat="FREQ=DAILY")
    tools.reminder_cancel(at="2030-09-01", once=True)
    assert tools.reminder_list() == "Alarm at 07:00 tomorrow (every day)"
    assert tools.reminder_list(day="2030-09-01", until="2030-09-03").startswith("Alarm at 07:00 on Monday 2 September")


def test_the_next_is_the_soonest_and_the_last_is_the_newest(tools):
    for text, day in (("one", 7), ("two", 5), ("three", 6)):
        tools.reminder_add(text=text, at=f"2030-03-0{day}T09:00")
    assert tools.reminder_cancel(text="last reminder").endswith("three.")
    assert tools.reminder_cancel(text="next reminder").endswith("two.")


def test_what_rang_last_can_be_snoozed_once_within_the_hour(tools):
    tools.timer_start(seconds=30, name="tea")
    tools.reminder_add(text="stretch", at="2030-03-04T10:05", repeat="FREQ=DAILY")
    tools.wait(30)
    assert tools.alerts() == ["The tea timer is done."]
    tools.reminder_snooze(seconds=60)
    with pytest.raises(NothingFound):
        tools.reminder_snooze()
    tools.wait(60)
    assert tools.alerts() == ["The tea timer is done."]
    tools.wait(210)
    assert tools.alerts() == ["Reminder: stretch"]
    assert tools.reminder_snooze() == "Snoozed for 10 minutes, until 10:15."
    tools.wait(600)
    assert tools.alerts() == ["Reminder: stretch"]
    assert tools.reminder_list() == "Reminder at 10:05 tomorrow (every day): stretch"
    tools.wait(3600)
    with pytest.raises(NothingFound):
        tools.reminder_snooze()


def test_an_instance_that_is_too_late_to_ring_leaves_the_snooze(tools):
    def write_after_the_other_instance():
        del tools.context.database.write
        assert tools.alerts() == ["The tea timer is done."]
        return tools.context.database.write()

    tools.timer_start(seconds=30, name="tea")
    tools.wait(30)
    tools.context.database.write = write_after_the_other_instance
    assert tools.alerts() == []
    assert tools.reminder_snooze().startswith("Snoozed")


RULE_PARTS = ["INTERVAL=2", "INTERVAL=0", "COUNT=2", "BYDAY=MO,FR", "BYDAY=-1SU", "BYMONTHDAY=31", "BYMONTH=6",
              "BYHOUR=9,17", "UNTIL=20301301", "UNTIL=20310101T000000Z", "=", "BYDAY="]  # fmt: skip


@given(st.sampled_from(["HOURLY", "DAILY", "WEEKLY", "MONTHLY"]), st.lists(st.sampled_from(RULE_PARTS), max_size=2))
def test_any_rule_gives_a_later_time_or_a_clear_error(period, parts):
    rule, now = ";".join([f"FREQ={period}", *parts]), datetime(2030, 3, 4, 10, tzinfo=BERLIN)
    with contextlib.suppress(AssistantError):
        occurrence = next_occurrence(rule, datetime(2030, 3, 4, 9), now)
        assert occurrence is None or occurrence > now.replace(tzinfo=None)
        assert describe_rule(rule, "en").startswith("every")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("ends", "last_day"), [("COUNT=3;UNTIL=20300320", 6), ("COUNT=30;UNTIL=20300308", 8)])
def test_a_rule_with_two_ends_stops_at_the_first(ends, last_day):
    rule, anchor = f"FREQ=DAILY;{ends}", datetime(2030, 3, 4, 9)
    assert next_occurrence(rule, anchor, datetime(2030, 3, last_day, 8, tzinfo=BERLIN)) == anchor.replace(day=last_day)
    assert next_occurrence(rule, anchor, datetime(2030, 3, last_day, 10, tzinfo=BERLIN)) is None


LONDON, NEW_YORK = ZoneInfo("Europe/London"), ZoneInfo("America/New_York")


@pytest.mark.parametrize(
    ("args", "rings"),
    [({"text": "alarm", "repeat": "FREQ=DAILY"}, ["05 07:00", "06 07:00"]),
     ({"text": "alarm"}, ["05 07:00"]),
     ({"text": "pills", "repeat": "FREQ=DAILY"}, ["05 07:00", "06 07:00"]),
     ({"text": "alarm", "at": "2030-03-05T07:00+00:00"}, ["05 02:00"]),
     ({"text": "standup", "repeat": "FREQ=DAILY", "zone": "Berlin"}, ["05 01:00", "06 01:00"]),
     ({"text": "drops", "repeat": "FREQ=HOURLY;INTERVAL=20"}, ["05 02:00", "05 22:00"])],
)  # fmt: skip
def test_after_a_flight(tools, args, rings):
    tools.now = tools.now.astimezone(LONDON)
    tools.reminder_add(**{"at": "2030-03-05T07:00"} | args)
    tools.now = tools.now.astimezone(NEW_YORK)
    assert rings_during(tools, 54) == rings


def test_flying_east_brings_an_alarm_forward_but_not_a_timer(tools):
    tools.reminder_add(text="alarm", at="2030-03-05T07:00")
    tools.timer_start(seconds=21 * 3600)
    tools.now = tools.now.astimezone(ZoneInfo("Asia/Tokyo"))
    assert rings_during(tools, 24) == ["05 07:00", "05 15:00"]


def test_a_time_of_day_in_another_zone_is_the_next_one_there(tools):
    assert tools.reminder_add(text="call", at="09:00", zone="Pacific") == "Reminder at 18:00 today: call."
    assert tools.reminder_add(text="call", at="09:00", zone="UTC+9") == "Reminder at 01:00 tomorrow: call."
    with pytest.raises(AssistantError, match="time zone of Narnia"):
        tools.reminder_add(text="call", at="09:00", zone="Narnia")


@pytest.mark.parametrize(
    ("said", "gone"),
    [("the dentist thing", "dentist"), ("called the dentist", "dentist"), ("stand-up", "standup"), ("that", "打电话"),
     ("my rent reminder", "rent"), ("the tea one", "tea timer"), ("妈妈那个", "打电话"), ("打电话给妈妈", "打电话"),
     ("the gym alarm", "gym"), ("the second reminder", "standup"), ("next alarm", "gym")],
)  # fmt: skip
def test_loose_names(tools, said, gone):
    tools.timer_start(seconds=600, name="tea")
    for hour, text in enumerate(["call the dentist", "standup", "pay rent", "alarm: gym", "给妈妈打电话"], 11):
        tools.reminder_add(text=text, at=f"2030-03-04T{hour}:00")
    assert gone in tools.reminder_cancel(text=said)


@pytest.mark.parametrize(
    "said", ["call the plumber", "the rent timer", "dentist alarm", "给爸爸打电话", "pay the dentist"]
)
def test_a_word_that_fits_nothing_cancels_nothing(tools, said):
    for text in ("call the dentist", "pay rent", "给妈妈打电话"):
        tools.reminder_add(text=text, at="2030-03-04T15:00")
    with pytest.raises(NothingFound):
        tools.reminder_cancel(text=said)


def test_a_span_only_skips_a_series(tools):
    tools.reminder_add(text="alarm", at="2030-03-05T07:00", repeat="FREQ=DAILY")
    tools.reminder_add(text="alarm", at="2030-03-06T09:00")
    tools.reminder_add(text="bins", at="2030-03-06T20:00")
    tools.reminder_cancel(text="alarms", at="2030-03-06", until="2030-03-07", all=True)
    assert rings_of_the_week(tools) == "Tue 07, Wed 20, Fri 07"


def test_weekend_alarms_are_those_that_ring_on_no_other_day(tools):
    tools.reminder_add(text="alarm", at="2030-03-09T07:00", repeat="FREQ=DAILY")
    tools.reminder_add(text="alarm", at="2030-03-10T09:00", repeat="FREQ=WEEKLY")
    tools.reminder_cancel(text="alarm", at="SA,SU", all=True)
    assert tools.reminder_list() == "Alarm at 07:00 on Saturday 9 March (every day)"


def test_one_turn_of_several_a_day_is_skipped(tools):
    said = tools.reminder_add(text="stretch", at="2030-03-04T09:00", repeat="FREQ=DAILY;BYHOUR=11,12,13")
    assert said == "Reminder at 11:00 today (every day, in the hours 11–13): stretch."
    tools.reminder_cancel(at="2030-03-04T12:00", once=True)
    assert rings_during(tools, 6) == ["04 11:00", "04 13:00"]


def test_renaming_and_correcting_what_was_just_set(tools):
    tools.reminder_add(text="alarm", at="2030-03-05T06:45")
    tools.reminder_add(text="call Sam about the samples", at="2030-03-05T12:00")
    assert tools.reminder_rename(to="Sarah", text="last", old="Sam").endswith("call Sarah about the samples.")
    assert tools.reminder_rename(to="gym", text="alarm") == "Renamed: alarm at 06:45 tomorrow: gym."
    assert tools.reminder_move(to=":15", text="it").endswith("alarm at 06:15 tomorrow: gym.")
    assert tools.reminder_list(text="sarah") == "Reminder at 12:00 tomorrow: call Sarah about the samples"


def test_a_name_without_a_kind_reaches_a_timer_or_asks(tools):
    tools.timer_start(seconds=600, name="tea")
    assert tools.reminder_move(to="+300", text="the tea thing") == "The tea timer now has 15 minutes left."
    tools.reminder_add(text="tea", at="2030-03-04T16:00")
    with pytest.raises(AssistantError, match="Which one") as asked:
        tools.reminder_cancel(text="the tea one")
    assert tools.reminder_cancel(**asked.value.choices[1].args) == "Canceled the tea timer."


def test_undoing_a_change_to_a_series_that_has_rung_since_rings_nothing_again(tools):
    tools.reminder_add(text="pills", at="2030-03-04T11:00", repeat="FREQ=DAILY")
    tools.reminder_move(to="12:00")
    assert rings_during(tools, 3) == ["04 12:00"]
    tools.undo()
    assert rings_during(tools, 24) == ["05 11:00"]


@pytest.mark.parametrize("seed", range(4))
def test_a_daily_alarm_rings_once_on_each_day_that_is_not_skipped(tools, seed):
    """Over a change to summer time, and whichever way the machine travels between two rings."""
    chance, days = random.Random(seed), range(26, 32)
    tools.now = datetime(2030, 3, 26, 3, tzinfo=BERLIN)
    tools.reminder_add(text="alarm", at="2030-03-26T07:00", repeat="FREQ=DAILY")
    for day in (skipped := chance.sample(days, 3)):
        tools.reminder_cancel(at=f"2030-03-{day}", once=True)
    rings = []
    while tools.now.month == 3:
        if tools.now.hour == 14:
            tools.now = tools.now.astimezone(chance.choice([BERLIN, LONDON, NEW_YORK]))
        rings += rings_during(tools, 1, step_minutes=60)
    assert rings == [f"{day} 07:00" for day in days if day not in skipped]


@pytest.mark.parametrize(("series", "rings"), [(True, ["06 19:00", "13 19:00"]), (False, ["06 19:00", "12 19:00"])])
def test_a_new_day_is_for_one_turn_unless_the_series_is_meant(tools, series, rings):
    tools.reminder_add(text="bins", at="2030-03-05T19:00", repeat="FREQ=WEEKLY;BYDAY=TU")
    tools.reminder_move(text="bins", to="2030-03-06", series=series)
    assert rings_during(tools, 10 * 24, step_minutes=60) == rings


def test_a_weekday_can_mean_the_week_of_the_old_date(tools):
    tools.event_add(title="review", at="2030-03-12T14:00")
    assert "Wednesday 13 March" in tools.reminder_move(text="review", to="2030-03-06", same_week=True)


def test_the_end_of_an_event_moves_alone(tools):
    tools.event_add(title="review", at="2030-03-05T14:00")
    assert "from 14:00 to 17:00" in tools.reminder_move(text="review", to="17:00", end=True)
    with pytest.raises(AssistantError):
        tools.reminder_move(text="review", to="2030-03-05T13:00", end=True)


def test_a_single_reminder_can_be_made_to_repeat(tools):
    tools.reminder_add(text="pills", at="2030-03-04T12:00")
    tools.reminder_move(text="pills", to="+0", repeat="FREQ=DAILY")
    assert rings_during(tools, 48, step_minutes=60) == ["04 12:00", "05 12:00"]


def test_a_countdown_tells_how_long_it_is_until_the_first(tools):
    tools.reminder_add(text="leave", at="2030-03-04T11:30")
    assert "1 hour 30 minutes from now" in tools.reminder_list(text="leave", countdown=True)
