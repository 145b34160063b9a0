import asyncio
import json

import pytest

from assistant.calendars import reading
from assistant.calendars.subscriptions import subscribe
from assistant.errors import AssistantError
from assistant.service.calendars import keep_calendars_fresh
from assistant.store.calendars import Calendars
from assistant.threads import in_thread
from support.calendars import calendar, calendar_server, event
from support.rigs import wait_for

AT_NOON = "DTSTART:20300304T110000Z"
ZONE = """BEGIN:VTIMEZONE\nTZID:Customized Time Zone\nBEGIN:STANDARD\nDTSTART:16010101T000000
TZOFFSETFROM:{0}\nTZOFFSETTO:{0}\nEND:STANDARD\nEND:VTIMEZONE"""


def titles(tools):
    return [each["title"] for each in tools.result("agenda").data]


def test_a_folder_as_programs_save_it(tools, tmp_path):
    (folder := tmp_path / "calendars" / "sub").mkdir(parents=True)
    folded = calendar(event("周会", AT_NOON)).encode().replace("周".encode(), b"\xe5\x91\r\n \xa8")
    own_zone = event("{}", "DTSTART;TZID=Customized Time Zone:20300304T150000")
    files = {
        "folded.ics": folded,
        "windows.ICS": calendar(event("Café", AT_NOON)).encode("utf-16"),
        "twice.ics": (calendar(event("Café", AT_NOON)) * 2).replace("\r\n", " \n").encode("utf-8-sig"),
        "east.ics": calendar(ZONE.format("+0200"), own_zone.format("East", "East")).encode(),
        "west.ics": calendar(ZONE.format("-0200"), own_zone.format("West", "West")).encode(),
        "cut.ics": calendar(event("Cut", AT_NOON)).encode()[:-20],
        "odd.ics": calendar(
            event("No date"), event("Bad date", "DTSTART:soon"),
            event("Bad zone", "DTSTART;TZID=Narnia:20300304T120000"),
            event("Endless", AT_NOON, "RRULE:FREQ=DAILY;INTERVAL=0"), event("Dense", AT_NOON, "RRULE:FREQ=SECONDLY"),
            event("\x1b[2JFine", AT_NOON),
        ).encode(),
    }  # fmt: skip
    for name, data in files.items():
        (folder / name).write_bytes(data)
    added = subscribe(tools.context.database, str(folder.parent), tools.now)
    assert added.skipped == [str(folder / "cut.ics"), "No date", "Bad date", "Bad zone", "Endless", "Dense"]
    assert sorted(tools.agenda().splitlines()[1:]) == [
        "12:00 Café", "12:00 周会", "12:00 \ufffd[2JFine", "14:00 East", "18:00 West",
    ]  # fmt: skip


def test_a_changed_file_shows_at_once_and_a_lost_one_leaves_its_copy(tools, tmp_path):
    (path := tmp_path / "home.ics").write_text(calendar(event("Old", AT_NOON)))
    subscribe(tools.context.database, str(path), tools.now)
    path.write_text(calendar(event("Newer", AT_NOON)))
    assert titles(tools) == ["Newer"]
    path.unlink()
    tools.wait(3 * 3600)
    assert tools.agenda().endswith(
        "Newer\nThe calendar home is as it was 3 hours ago: it could not be refreshed since."
    )


def test_a_broken_version_is_read_once(tools, tmp_path, monkeypatch):
    (path := tmp_path / "home.ics").write_text(calendar(event("Old", AT_NOON)))
    subscribe(tools.context.database, str(path), tools.now)
    path.write_text("BEGIN:VCALENDAR")
    assert "Old\nThe calendar home is as it was" in tools.agenda()
    with monkeypatch.context() as counted:
        counted.setattr(reading, "_expanded", lambda *_: pytest.fail("read again"))
        assert "Old\nThe calendar home is as it was" in tools.agenda()
    path.write_text(calendar(event("Mended", AT_NOON)))
    assert tools.agenda() == "Today:\n12:00 Mended"


async def test_an_address_is_refreshed_in_the_background_and_works_offline(tools):
    database = tools.context.database
    with calendar_server(calendar(event("Old", AT_NOON))) as server:
        subscribe(database, server.url, tools.now)
        server.text = calendar(event("New", AT_NOON))
        tools.wait(900)
        assert (await in_thread(titles, tools), server.requests) == (["Old"], 1)
        task = asyncio.create_task(keep_calendars_fresh(database, lambda: tools.now, print))
        await in_thread(wait_for, lambda: Calendars(database).all()[0].read_at == tools.now.timestamp(), "the refresh")
        task.cancel()
        # With no assistant running, the question itself asks the server. A sign-in page is no calendar.
        server.text = "<html>Sign in</html>"
        tools.change(will_ring=lambda: False).wait(900)
        for _ in range(2):
            assert "New\nThe calendar 127.0.0.1 is as it was 15 minutes ago" in await in_thread(tools.agenda)
        assert server.requests == 3


def test_the_address_is_never_shown_and_goes_with_its_calendar(cli, settings):
    with calendar_server(calendar("X-WR-CALNAME:Work", event("Offsite", AT_NOON))) as server:
        said = [cli("calendar", "add", server.url)]
        server.status = 404
        said += [cli("calendar", "refresh"), cli("calendar", "list", "--json"), cli("calendar", "remove", "work")]
    said.append(cli("calendar", "add", server.url))
    assert [each.returncode for each in said] == [0, 1, 0, 0, 1]
    assert "answered 404" in said[1].stdout
    assert "Cannot reach 127.0.0.1" in said[-1].stderr
    assert not any(server.secret in each.stdout + each.stderr for each in said)
    stored = b"".join(file.read_bytes() for file in settings.home.iterdir() if file.is_file())
    assert server.secret.encode() not in stored
    assert b"Offsite" not in stored


@pytest.mark.parametrize(
    ("limit", "value", "problem"),
    [("MAX_BYTES", 10, "larger than"), ("MAX_EVENTS", 100, "more than 100 events"), ("_EXPAND_SECONDS", 0.001, "took")],
)
def test_past_a_limit_nothing_is_added(tools, tmp_path, monkeypatch, limit, value, problem):
    (path := tmp_path / "big.ics").write_text(calendar(event("Daily", AT_NOON, "RRULE:FREQ=DAILY")))
    monkeypatch.setattr(reading, limit, value)
    with pytest.raises(AssistantError, match=problem):
        subscribe(tools.context.database, str(path), tools.now)
    assert Calendars(tools.context.database).all() == []


def test_a_rule_by_the_minute_is_read_only_if_it_ends_soon(tools, database, tmp_path):
    rules = {"Drill": "UNTIL=20300305T091000Z", "Years": "UNTIL=20390101T000000Z", "Count": "COUNT=9000000"}
    events = [event(title, "DTSTART:20300305T090000Z", f"RRULE:FREQ=MINUTELY;{end}") for title, end in rules.items()]
    (path := tmp_path / "dense.ics").write_text(calendar(*events), newline="")
    added = subscribe(database, str(path), tools.now)
    assert (added.events, added.skipped) == (11, ["Years", "Count"])


def test_an_event_that_repeats_is_counted_once(cli, tmp_path):
    moved = event("Retro", "RECURRENCE-ID:20300306T150000Z", "DTSTART:20300307T170000Z")
    retro = event("Retro", "DTSTART:20300305T150000Z", "RRULE:FREQ=DAILY;COUNT=5")
    (path := tmp_path / "work.ics").write_text(calendar(event("Lunch", AT_NOON), retro, moved), newline="")
    assert cli("calendar", "add", path).stdout == "Added work (events: 2, or 6 with their repeats).\n"
    assert "(events: 2, or 6 with their repeats; copy of" in cli("calendar", "list").stdout
    [listed] = json.loads(cli("calendar", "list", "--json").stdout)
    assert (listed["events"], listed["occurrences"]) == (2, 6)
