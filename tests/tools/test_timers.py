from concurrent.futures import ThreadPoolExecutor

import pytest

from assistant.errors import AssistantError
from assistant.store.database import Database
from assistant.store.schedule import Schedule
from assistant.tools.definition import NothingFound


def test_a_timer_rings_once_when_its_time_is_up(tools):
    assert tools.timer_start(seconds=90, name="pasta") == "Pasta timer set for 1 minute 30 seconds."
    tools.wait(89)
    assert (tools.alerts(), tools.timer_status()) == ([], "The pasta timer has 1 second left.")
    tools.wait(1)
    assert tools.alerts() == ["The pasta timer is done."]
    assert tools.alerts() == []


def test_an_alert_is_in_the_language_that_set_it(tools):
    assert tools.change(language="zh").timer_start(seconds=300) == "计时器已设为5分钟。"
    tools.wait(300)
    assert tools.alerts() == ["5分钟计时器时间到了。"]


def test_a_timer_that_ended_during_sleep_is_told_as_missed(tools):
    tools.timer_start(seconds=600)
    tools.wait(86_400)
    assert tools.alerts() == ["Missed: the 10 minute timer ended at 10:10 yesterday."]


def test_restarted_instances_share_out_the_alerts(tools, settings):
    for number in range(30):
        tools.timer_start(seconds=5, name=f"t{number}")
    tools.wait(5)
    with ThreadPoolExecutor(6) as pool:
        claims = pool.map(lambda _: Schedule(Database(settings.database_path)).claim_due(tools.now), range(6))
    assert sorted(due.entry.name for claim in claims for due in claim) == sorted(f"t{number}" for number in range(30))


def test_the_answer_says_when_nothing_would_ring(tools):
    tools.change(will_ring=lambda: False)
    assert "Nothing is running" in tools.timer_start(seconds=5)
    assert "Nothing is running" in tools.reminder_add(text="tea", at="2030-03-04T16:00")


def test_a_paused_timer_keeps_its_time(tools):
    tools.timer_start(seconds=100)
    tools.wait(40)
    tools.timer_pause()
    tools.wait(5000)
    assert tools.alerts() == []
    tools.timer_change(seconds=-30)
    assert "paused with 30 seconds left" in tools.timer_status()
    tools.timer_resume()
    tools.wait(30)
    assert len(tools.alerts()) == 1


def test_changing_a_timer(tools):
    tools.timer_start(seconds=300)
    assert tools.timer_change(seconds=600, how="set") == "The timer now has 10 minutes left."
    assert tools.timer_change(seconds=60) == "The timer now has 11 minutes left."
    with pytest.raises(AssistantError, match="11 minutes left"):
        tools.timer_change(seconds=-700)


@pytest.mark.parametrize(
    ("said", "meant"),
    [("Egg", "eggs"), ("the pasta timer", "pasta"), ("5 minute", "5 minutes"), ("5分钟", "5 minutes"),
     ("second", "eggs"), ("the last one", "15 minutes"), ("第一个", "pasta"), ("pastaa", "pasta")],
)  # fmt: skip
def test_a_timer_is_picked_as_people_name_it(tools, said, meant):
    for seconds, name in [(600, "pasta"), (400, "eggs"), (300, ""), (900, "")]:
        tools.timer_start(seconds=seconds, name=name)
    assert [each["name"] for each in tools.result("timer_status", name=said).data] == [meant]


def test_which_of_several_is_never_guessed(tools):
    for name in ("pasta", "eggs", "tea"):
        tools.timer_start(seconds=60, name=name)
    with pytest.raises(AssistantError, match="the pasta timer, the eggs timer or the tea timer"):
        tools.timer_cancel()
    with pytest.raises(NothingFound, match="pasta, eggs and tea"):
        tools.timer_cancel(name="rice")
    tools.timer_cancel(all=True)
    with pytest.raises(NothingFound):
        tools.timer_status()
    tools.undo()
    assert len(tools.result("timer_status").data) == 3


def test_undo_does_not_bring_back_a_timer_that_rang(tools):
    tools.list_add(items=["milk"])
    tools.timer_start(seconds=60)
    tools.timer_change(seconds=60)
    tools.wait(120)
    assert len(tools.alerts()) == 1
    tools.undo()
    assert tools.alerts() == []
    assert "milk" in tools.list_show()


@pytest.mark.parametrize("seconds", [0, -5, 1e18])
def test_a_senseless_length_is_refused(tools, seconds):
    with pytest.raises(AssistantError, match="1 second to 366 days"):
        tools.timer_start(seconds=seconds)


def test_a_timer_restarts_while_it_runs_is_paused_or_has_just_rung(tools):
    tools.timer_start(seconds=60, name="tea")
    for before in (lambda: None, tools.timer_pause, lambda: (tools.wait(40), tools.alerts())):
        tools.wait(20)
        before()
        assert tools.timer_change(seconds=0, how="restart") == "Restarted the tea timer: 1 minute left."
        assert tools.timer_status() == "The tea timer has 1 minute left."


def test_restart_asks_between_one_that_rang_and_one_that_runs(tools):
    tools.timer_start(seconds=60)
    tools.timer_start(seconds=600)
    tools.wait(60)
    tools.alerts()
    with pytest.raises(AssistantError, match="1 minute timer or the 10 minute") as asked:
        tools.timer_change(seconds=0, how="restart")
    tools.timer_change(seconds=0, how="restart", **asked.value.choices[0].args)
    assert tools.timer_status() == "The 10 minute timer has 9 minutes left. The 1 minute timer has 1 minute left."


def test_renaming_a_timer_keeps_its_time(tools):
    tools.timer_start(seconds=300)
    assert tools.timer_rename(to="tea") == "The 5 minute timer is now the tea timer."
    assert tools.timer_change(seconds=480, name="the tea one", how="set") == "The tea timer now has 8 minutes left."


def test_the_stopwatch_counts_only_while_it_runs(tools):
    with pytest.raises(NothingFound):
        tools.stopwatch()
    for action, seconds in [("start", 60), ("start", 10), ("lap", 20), ("stop", 500), ("resume", 5)]:
        tools.stopwatch(action=action)
        tools.wait(seconds)
    assert tools.stopwatch(action="lap") == "Lap: 25 seconds. In all: 1 minute 35 seconds."
    tools.stopwatch(action="reset")
    tools.undo()
    assert tools.result("stopwatch").data == {"seconds": 95}


@pytest.mark.parametrize(("said", "meant"), [("longest", "rice"), ("shortest", "eggs"), ("middle", "rice")])
def test_a_timer_is_named_by_how_it_differs(tools, said, meant):
    for name, seconds in (("tea", 400), ("rice", 900), ("eggs", 300)):
        tools.timer_start(seconds=seconds, name=name)
    assert meant in tools.timer_cancel(name=said)
