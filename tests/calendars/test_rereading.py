import pytest

from assistant.calendars.expander import expand
from assistant.calendars.reading import look_at
from assistant.calendars.subscriptions import refresh, subscribe
from assistant.store.calendars import Calendars
from support.calendars import calendar, event

ZONE = "BEGIN:VTIMEZONE\nTZID:Office\nBEGIN:STANDARD\nDTSTART:19700101T000000\nTZOFFSETFROM:+0100\nTZOFFSETTO:+0100"
ZONE += "\nEND:STANDARD\nEND:VTIMEZONE"
ALARM = "BEGIN:VALARM\nUID:bell\nACTION:DISPLAY\nTRIGGER:-PT5M\nEND:VALARM"
LUNCH = event("Lunch", "DTSTAMP:20300101T000000Z", "DTSTART;TZID=Office:20300305T120000", ALARM)
RETRO = event("Retro", "DTSTART:20300305T150000Z", "RRULE:FREQ=DAILY;COUNT=3")
MOVED = event("Retro", "RECURRENCE-ID:20300306T150000Z", "DTSTART:20300306T170000Z")
FIRST = [ZONE, LUNCH, RETRO, MOVED]


def rows(database):
    return sorted(row for each in Calendars(database).rows_by_digest(1).values() for row in each)


@pytest.mark.parametrize(
    ("parts", "kept"),
    [([ZONE, RETRO, LUNCH.replace("20300101", "20300102")], {"Lunch"}),
     ([ZONE, LUNCH.replace("T12", "T13"), RETRO, MOVED], {"Retro"}),
     ([ZONE, RETRO, MOVED, event("New", "DTSTART:20300309T150000Z")], {"Retro"}),
     ([ZONE.replace("+0100", "+0300"), LUNCH, RETRO, MOVED], set()),
     ([ZONE, LUNCH, RETRO, MOVED.replace("BEGIN:VEVENT", "begin:vevent")], set())],
    ids=["a turn put back", "one moved", "one for another", "the zone", "an unusual form"],
)  # fmt: skip
def test_only_what_changed_is_read_again_and_the_copy_is_that_of_a_whole_reading(
    tools, database, tmp_path, parts, kept
):
    (path := tmp_path / "work.ics").write_text(calendar(*FIRST), newline="")
    subscribe(database, str(path), tools.now)
    with database.write() as connection:
        connection.execute("UPDATE calendar_events SET location = 'from the first reading'")
    path.write_text(calendar(*parts), newline="")
    refresh(database, tools.now, bool)
    with database.write() as connection:
        marked = connection.execute("SELECT title FROM calendar_events WHERE location != ''").fetchall()
        connection.execute("UPDATE calendar_events SET location = ''")
    assert {title for (title,) in marked} == kept
    in_part = rows(database)
    subscribe(database, str(path), tools.now)
    assert in_part == rows(database)


def test_the_lines_that_are_left_out_for_speed_change_nothing(tmp_path):
    guest = "ATTENDEE;PARTSTAT={}:mailto:{}@example.com".format
    events = [
        ("Declined", guest("ACCEPTED", "other"), guest("DECLINED", "me")),
        ("Accepted", guest("DECLINED", "other"), guest("ACCEPTED", "me"), "DESCRIPTION:No link", "CLASS:PUBLIC"),
        ("Described", "DESCRIPTION:Join at https://zoom.us/j/1", "X-MICROSOFT-CDO-IMPORTANCE:1", ALARM),
        ("Linked", "X-GOOGLE-CONFERENCE:https://meet.google.com/abc", "CREATED:20300101T000000Z"),
    ]
    text = calendar("X-WR-CALNAME:me@example.com", *(event(*each, "DTSTART:20300305T150000Z") for each in events))
    (path := tmp_path / "work.ics").write_text(text, newline="")
    _, read = look_at(str(path), 2030)
    whole = expand({"work": text}, 2030, 2030, 9)["events"]
    assert [row[:-1] for row in read({}).events] == [row[:-1] for row in whole]
    assert [(row[5], bool(row[7])) for row in whole] == [("Accepted", False), ("Described", True), ("Linked", True)]
