import pytest

from assistant.calendars.subscriptions import refresh, subscribe
from support.calendars import calendar, event

BERLIN = "TZID=Europe/Berlin"
REVIEW = event("Review", f"DTSTART;{BERLIN}:20300305T150000", "DURATION:PT1H")
STANDUP = event("Standup", f"DTSTART;{BERLIN}:20300101T013000", "RRULE:FREQ=DAILY;UNTIL=20300401T000000Z")


def rings(tools):
    data = tools.result("agenda", day="2030-03-04", until="2030-03-20").data
    return [each["start"][8:16] for each in data if each["kind"] == "reminder"]


def changed_turn(day, *lines):
    return event("Standup", f"RECURRENCE-ID:203003{day}T003000Z", *lines)


@pytest.fixture
def publish(tools, tmp_path):
    """Writes the calendar, and has it read."""
    path = tmp_path / "work.ics"
    path.write_text(calendar(REVIEW, STANDUP), newline="")
    subscribe(tools.context.database, str(path), tools.now)

    def publish(*events):
        path.write_text(calendar(*events), newline="")
        refresh(tools.context.database, tools.now, bool)

    return publish


@pytest.mark.parametrize(
    ("name", "events", "ring"),
    [("review", [event("Renamed", f"DTSTART;{BERLIN}:20300307T110000", uid="Review")], "07T10:50"),
     ("review", [event("Review", "DTSTART;VALUE=DATE:20300308")], "08T08:50"),
     ("review", [event("Review", f"DTSTART;{BERLIN}:20300307T110000", uid="another")], "05T14:50"),
     ("standup", [STANDUP, changed_turn("05", f"DTSTART;{BERLIN}:20300307T160000")], "07T15:50"),
     ("standup", [STANDUP.replace("T013000", "T003000")], "05T00:20"),
     ("standup", [STANDUP, changed_turn("06", f"DTSTART;{BERLIN}:20300305T020000")], "05T01:20"),
     ("standup", [STANDUP, changed_turn("05", "DTSTART:20300305T003000Z", "STATUS:CANCELLED")], "05T01:20")],
    ids=["moved and renamed", "made a whole day", "a namesake", "its turn", "its series", "another turn", "canceled"],
)  # fmt: skip
def test_a_reminder_follows_its_own_turn_in_a_calendar(tools, publish, name, events, ring):
    tools.reminder_add(text="get ready", at=f"event:{name}", early_seconds=600)
    publish(*events)
    assert rings(tools) == [ring]


def test_it_rings_at_once_if_the_event_is_now_too_near(tools, publish):
    tools.reminder_add(text="get ready", at="event:review", early_seconds=600)
    publish(REVIEW.replace("0305T1500", "0304T1005"))
    assert tools.alerts() == ["Reminder: get ready (Review)"]
    publish(REVIEW)
    assert rings(tools) == []


def test_one_that_the_user_moved_stays(tools, publish):
    tools.reminder_add(text="get ready", at="event:review", early_seconds=600)
    tools.reminder_move(to="09:00", text="get ready")
    publish(REVIEW.replace("T15", "T17"))
    assert rings(tools) == ["05T09:00"]


def test_it_follows_an_own_event_and_one_undo_takes_both_back(tools):
    tools.event_add(title="dentist", at="2030-03-05T14:00")
    tools.reminder_add(text="leave", at="event:dentist", early_seconds=1800)
    tools.reminder_move(to="2030-03-07T11:00", text="dentist")
    assert rings(tools) == ["07T10:30"]
    tools.undo()
    assert rings(tools) == ["05T13:30"]


def test_it_follows_its_turn_of_an_own_series(tools):
    tools.event_add(title="retro", at="2030-03-05T11:00", repeat="FREQ=DAILY;COUNT=5")
    tools.reminder_add(text="print", at="event:retro", early_seconds=600)
    tools.reminder_move(to="16:00", text="retro", at="2030-03-06", once=True)
    assert rings(tools) == ["05T10:50"]
    tools.reminder_move(to="12:00", text="retro", at="2030-03-07")
    assert rings(tools) == ["05T11:50"]
    tools.reminder_move(to="2030-03-12", text="retro", at="2030-03-05")
    assert rings(tools) == ["12T11:50"]
    tools.reminder_move(to="+3600", text="retro", at="2030-03-12")
    assert rings(tools) == ["12T12:50"]


def test_the_reminder_that_has_an_events_title_is_told_apart_from_it(tools):
    tools.event_add(title="dentist", at="2030-03-05T14:00")
    tools.reminder_add(text="dentist", at="event:dentist", early_seconds=1800)
    tools.reminder_move(to="16:00", text="dentist")
    assert rings(tools) == ["05T15:30"]
    assert "16:00–17:00 dentist" in tools.agenda(day="2030-03-05")
