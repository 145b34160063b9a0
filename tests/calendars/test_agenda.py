from zoneinfo import ZoneInfo

import pytest

from assistant.calendars.reading import look_at
from assistant.errors import AssistantError
from assistant.store.calendars import Calendars
from assistant.tools.definition import NothingFound
from support.calendars import calendar, event

BERLIN = "TZID=W. Europe Standard Time"
WORK = calendar(
    "X-WR-CALNAME:ann@example.com",
    event("Standup", f"DTSTART;{BERLIN}:20290101T094500", "DURATION:PT30M", "RRULE:FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR",
          f"EXDATE;{BERLIN}:20300305T094500", "DESCRIPTION:Notes: https://example.com/x\\nhttps://acme.zoom.us/j/1."),
    event("Late standup", f"RECURRENCE-ID;{BERLIN}:20300306T094500", "DTSTART:20300306T110000Z", "DURATION:PT15M",
          uid="Standup"),
    event("Standup", f"RECURRENCE-ID;{BERLIN}:20300307T094500", f"DTSTART;{BERLIN}:20300307T094500",
          "STATUS:CANCELLED"),
    event("Design review", "DTSTART;TZID=America/New_York:20300304T090000", "DURATION:PT1H", "LOCATION:Room 4",
          "RRULE:FREQ=WEEKLY", "X-GOOGLE-CONFERENCE:https://meet.google.com/abc"),
    event("Mia's birthday", "DTSTART;VALUE=DATE:20200304", "RRULE:FREQ=YEARLY"),
    event("Lunch", "DTSTART:20300304T120000", "DTEND:20300304T130000", "TRANSP:TRANSPARENT", "URL:file:///etc/x"),
    event("Sales pitch", "DTSTART:20300304T160000Z", "ATTENDEE;PARTSTAT=DECLINED:mailto:Ann@example.com"),
    event("Sabbatical", "DTSTART;VALUE=DATE:20300601", "DTEND;VALUE=DATE:20300901", "TRANSP:OPAQUE"),
)  # fmt: skip


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    path = tmp_path_factory.mktemp("calendar") / "work.ics"
    path.write_text(WORK, newline="")
    version, read = look_at(str(path), 2030)
    return str(path), version, read({})


@pytest.fixture
def day(tools, work):
    """Monday 4 March at 10:00 in Berlin, with the calendar above."""
    source, version, copy = work
    calendars = Calendars(tools.context.database)
    calendars.save(number := calendars.add(source, "", copy.name), copy.events, copy.skipped)
    calendars.mark_checked(number, tools.now.timestamp(), version, "")
    return tools


def test_a_day_combines_calendars_events_reminders_and_alarms(day):
    day.reminder_add(text="stretch", at="2030-03-04T11:00", repeat="FREQ=HOURLY")
    day.reminder_add(text="alarm", at="2030-03-04T18:00")
    assert day.event_add(title="1:1 with Tom", at="2030-03-04T15:30", until="16:15") == (
        "Added an event from 15:30 to 16:15 today: 1:1 with Tom. That overlaps 1 other event."
    )
    assert day.agenda().splitlines() == [
        "Today:", "All day: Mia's birthday", "09:45–10:15 Standup", "11:00 Reminder: stretch", "12:00–13:00 Lunch",
        "15:00–16:00 Design review (Room 4)", "15:30–16:15 1:1 with Tom", "18:00 Alarm",
    ]  # fmt: skip


def test_exceptions_and_daylight_saving(day):
    turns = day.result("agenda", day="2030-03-05", until="2030-03-11").data
    assert [(each["title"], each["start"][8:16]) for each in turns] == [
        ("Late standup", "06T12:00"), ("Standup", "08T09:45"), ("Standup", "11T09:45"), ("Design review", "11T14:00"),
    ]  # fmt: skip


def test_whole_days_and_floating_times_follow_the_clock(day):
    day.now = day.now.astimezone(ZoneInfo("America/New_York"))
    starts = {each["title"]: each["start"][8:16] for each in day.result("agenda").data}
    assert starts == {
        "Mia's birthday": "04T00:00",
        "Standup": "04T03:45",
        "Design review": "04T09:00",
        "Lunch": "04T12:00",
    }


@pytest.mark.parametrize(
    ("args", "answer"),
    [({"show": "next"}, "Now: Standup, until 10:15 today.\nNext: Lunch, from 12:00 to 13:00 today, in 2 hours."),
     ({"query": "the review meeting"}, "Next: Design review (Room 4), from 15:00 to 16:00 today, in 5 hours."),
     ({"query": "sabbatical"}, "Next: Sabbatical, from Saturday 1 June to Saturday 31 August."),
     ({"query": "dentist"}, "Nothing called dentist is coming up."),
     ({"day": "2030-03-09"}, "Nothing is on the agenda on Saturday 9 March."),
     ({"day": "2030-03-11", "query": "first meeting"}, "On Monday 11 March:\n09:45–10:15 Standup"),
     ({"at": "03:00 or 15:00", "show": "free"}, "No, you have Design review (Room 4), from 15:00 to 16:00 today."),
     ({"at": "2030-03-04T16:00", "show": "free"},
      "Yes, you are free at 16:00 today. You do have Mia's birthday, today."),
     ({"at": "2030-03-04T14:00", "until": "15:00", "show": "free"},
      "Yes, you are free from 14:00 to 15:00 today. You do have Mia's birthday, today. "
      "After that comes Design review (Room 4), from 15:00 to 16:00 today."),
     ({"at": "2030-07-07T12:00", "show": "free"},
      "No, you have Sabbatical, from Saturday 1 June to Saturday 31 August."),
     ({"show": "free"}, "Free today: 10:15–15:00 and 16:00–18:00."),
     ({"day": "2045-01-01"},
      "Nothing is on the agenda on Sunday 1 January 2045.\n"
      "Calendars are only read for 10 years before and after this one.")],
)  # fmt: skip
def test_questions(day, args, answer):
    assert day.agenda(**args) == answer


def test_in_chinese(day):
    day.change(language="zh").event_add(title="评审会", at="2030-03-05T14:00")
    assert day.agenda(day="2030-03-05") == "明天：\n14:00–15:00 评审会"
    assert day.agenda(query="下一个会议").endswith("接下来：Lunch，今天12:00到13:00，还有2小时。")


def test_a_reminder_before_a_meeting_keeps_outside_text_out_of_other_tools(day):
    day.wait(3 * 3600)
    result = day.result("reminder_add", text="next meeting", at="event:next meeting", early_seconds=600)
    assert result.text.startswith("Reminder at 14:50 today: next meeting. That is for Design review")
    assert result.outside_text
    assert "Design" not in day.reminder_list()
    day.wait(6600)
    assert day.alerts() == ["Reminder: next meeting (Design review)"]


def test_joining_opens_only_a_link_to_the_call(day, monkeypatch):
    opened = []
    monkeypatch.setattr("assistant.desktop.opening.show", opened.append)
    day.event_join()
    assert day.event_join(title="design review").endswith("at meet.google.com.")
    with pytest.raises(NothingFound, match=r"Lunch.* has no link"):
        day.event_join(title="my next meeting")
    assert opened == ["https://acme.zoom.us/j/1", "https://meet.google.com/abc"]


def test_own_events_are_moved_skipped_and_kept_but_never_ring(tools):
    tools.event_add(title="dentist", at="2030-03-04T14:00", until="+1800")
    tools.event_add(title="retro", at="2030-03-04T11:00", repeat="FREQ=DAILY;COUNT=3")
    tools.event_add(title="Lisbon", at="2030-03-06", until="2030-03-07")
    assert tools.reminder_move(to="+1800", text="the dentist thing").endswith("from 14:30 to 15:00 today: dentist.")
    tools.reminder_cancel(text="retro", at="2030-03-05", once=True)
    with pytest.raises(NothingFound):
        tools.reminder_cancel(all=True)
    tools.wait(5 * 86_400)
    assert tools.alerts() == []
    kept = tools.result("agenda", day="2030-03-04", until="2030-03-08").data
    assert [(each["title"], each["end"][8:16]) for each in kept] == [
        ("retro", "04T12:00"), ("dentist", "04T15:00"), ("Lisbon", "08T00:00"), ("retro", "06T12:00"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("args", "problem"),
    [({"at": "2030-03-05T11:00", "until": "2030-03-05T10:00"}, "ends before"),
     ({"at": "2030-03-01T11:00"}, "has passed"),
     ({"at": "soon"}, "not a date"), ({"at": "2030-03-05T11:00", "title": " "}, "needs a title")],
)  # fmt: skip
def test_an_event_that_makes_no_sense_is_refused(tools, args, problem):
    with pytest.raises(AssistantError, match=problem):
        tools.event_add(**{"title": "x"} | args)
