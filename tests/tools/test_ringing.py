import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest

from assistant import events
from assistant.audio import speaker
from assistant.errors import AssistantError
from assistant.feedback.feedback import Feedback
from assistant.service.alerts import Alerts
from assistant.store.schedule import Schedule
from assistant.threads import in_thread
from assistant.tools.context import local_now
from assistant.tools.definition import NothingFound
from support.disk import full_disk

SERIES = "Alarm at 10:01 tomorrow (every day): gym"


@pytest.fixture
def rung(tools):
    tools.reminder_add(text="alarm: gym", at="2030-03-04T10:01", repeat="FREQ=DAILY")
    tools.wait(60)
    assert tools.alerts() == ["Alarm: gym"]
    return tools


@pytest.mark.parametrize("seconds", [5, 100, 600])
@pytest.mark.parametrize(
    ("tool", "args"),
    [("alert_dismiss", {}), ("reminder_cancel", {}), ("reminder_cancel", {"text": "alarm"}),
     ("reminder_cancel", {"text": "闹钟"}), ("reminder_cancel", {"text": "alarm", "once": True}),
     ("reminder_cancel", {"text": "alarms", "all": True}), ("reminder_cancel", {"text": "the gym alarm"}),
     ("reminder_cancel", {"text": "alarm", "at": "10:01 or 22:01"}), ("reminder_cancel", {"at": "2030-03-05T10:01"}),
     ("reminder_cancel", {"text": "alarm", "at": "2030-03-04", "once": True}), ("reminder_cancel", {"text": "that"})],
)  # fmt: skip
def test_turning_off_what_rang_never_deletes_the_series(rung, tool, args, seconds):
    rung.wait(seconds)
    for _ in range(2):
        try:
            assert rung.result(tool, **args).text == "Turned off the alarm (gym). It rings again at 10:01 tomorrow."
        except AssistantError as error:
            assert str(error) == "Which one: only the ring just now or every repeat?"
        assert Schedule(rung.context.database).dismissed_at() == rung.now.timestamp()
        assert rung.reminder_list() == SERIES


def test_the_series_goes_when_that_is_the_answer_or_later(rung):
    rung.alert_dismiss()
    with pytest.raises(AssistantError) as asked:
        rung.reminder_cancel(text="gym")
    assert rung.reminder_cancel(text="gym", **asked.value.choices[1].args).startswith("Canceled")
    rung.undo()
    rung.wait(1000)
    assert rung.reminder_cancel(text="alarm").startswith("Canceled")


def test_something_else_ringing_since_does_not_expose_the_series(rung):
    rung.reminder_add(text="stretch", at="2030-03-04T10:05")
    rung.wait(240)
    assert rung.alerts() == ["Reminder: stretch"]
    rung.reminder_cancel(text="alarm")
    assert rung.reminder_list() == SERIES


def test_turning_off_a_snoozed_alarm_takes_only_the_snooze(rung):
    rung.reminder_snooze()
    assert rung.reminder_cancel(text="alarm") == "Canceled the alarm at 10:11 today: gym."
    assert rung.reminder_list() == SERIES


def test_stopping_the_timer_that_rings_leaves_the_one_that_runs(tools):
    with pytest.raises(NothingFound):
        tools.alert_dismiss()
    tools.timer_start(seconds=60, name="tea")
    tools.timer_start(seconds=600, name="pasta")
    tools.wait(60)
    tools.alerts()
    assert tools.timer_cancel() == "Turned off the tea timer."
    assert tools.timer_cancel() == "Canceled the pasta timer."


class Running:
    """The alerts of a running assistant on the test's clock, with what they emit and the sounds that they play."""

    def __init__(self, tools, monkeypatch):
        self.tools, self.bus, self.seen, self.sounds = tools, events.EventBus(), [], asyncio.Queue()
        self.feedback = Feedback(replace(tools.context.settings, notifications=False), self.bus.emit)
        self.schedule = Schedule(tools.context.database)
        self.alerts = Alerts(self.schedule, self.bus, lambda: tools.now)
        self.bus.subscribe(self.seen.append)
        self.bus.subscribe(self.feedback.on_event)
        monkeypatch.setattr(speaker.Playback, "play", lambda sound: self.sounds.put(sound.samples))
        monkeypatch.setattr("assistant.feedback.feedback._BETWEEN_RINGS_SECONDS", 0.01)

    async def after(self, seconds):
        self.tools.wait(seconds)
        self.seen.clear()
        await self.alerts.check()
        return [getattr(event, "text", event.type) for event in self.seen]


@pytest.fixture
def running(tools, monkeypatch):
    tools.timer_start(seconds=60, name="tea")
    tools.reminder_add(text="alarm", at="2030-03-04T11:00", repeat="FREQ=DAILY")
    return Running(tools, monkeypatch)


@pytest.mark.parametrize("how", ["alert_dismiss", "reminder_snooze", "timer_cancel", "a minute"])
async def test_it_rings_until_it_is_answered_or_for_a_minute(running, how):
    assert await running.after(60) == ["The tea timer is done."]
    for _ in range(3):
        await running.sounds.get()
    assert await running.after(59) == []
    if how != "a minute":
        await in_thread(running.tools.result, how)
    assert await running.after(how == "a minute") == ["alert_ended"]
    await running.feedback.idle()


async def test_a_stop_word_silences_it(running):
    running.tools.wait(60)
    task = asyncio.create_task(running.alerts.run())
    await running.sounds.get()
    assert running.feedback.silence()
    await running.feedback.idle()
    assert not running.feedback.silence()
    task.cancel()
    await in_thread(running.tools.timer_start, seconds=600, name="pasta")
    running.tools.wait(10)
    assert await in_thread(running.tools.timer_cancel) == "Canceled the pasta timer."


@pytest.mark.parametrize("reopened", [False, True])
async def test_on_a_full_disk_each_rings_once_and_can_be_dismissed(running, reopened):
    if reopened:
        running.tools.context.database.close()
    with full_disk():
        heard = [await running.after(seconds) for seconds in (60, 1, 3539)]
        said = await in_thread(running.tools.reminder_cancel, text="alarm")
        heard += [await running.after(seconds) for seconds in (1, 86_399, 60)]
    ring, end = "Alarm: 11:00", "alert_ended"
    assert heard == [["The tea timer is done."], [], [end, ring], [end], [ring], [end]]
    assert said == "Turned off the alarm. It rings again at 11:00 tomorrow."
    assert [await running.after(seconds) for seconds in (1, 86_339, 60)] == [[], [ring], [end]]


def test_a_new_process_reads_on_a_full_disk(tools):
    tools.list_add(items=["milk"])
    tools.context.database.close()
    script = """if True:
        import pathlib, resource, sys
        from assistant.store.database import Database
        from assistant.store.lists import Lists
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        print(Lists(Database(pathlib.Path(sys.argv[1]))).all()[0].items[0].text)"""
    assert subprocess.check_output([sys.executable, "-c", script, tools.context.database.path], text=True) == "milk\n"


async def test_an_unexpected_error_is_told_once_and_alerts_go_on(running, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(Schedule, "claim_due", lambda *_: 1 / 0)
        (told,) = await running.after(60)
        assert "ZeroDivisionError" in told
        assert await running.after(1) == []
    assert await running.after(1) == ["The tea timer is done."]
    running.feedback.silence()


def test_the_clock_follows_a_change_of_zone(monkeypatch):
    with monkeypatch.context() as moved:
        for zone, hours in (("Asia/Tokyo", 9), ("Asia/Dubai", 4)):
            moved.setenv("TZ", zone)
            assert local_now().utcoffset().total_seconds() == hours * 3600
    local_now()
