"""Adding calendars, and keeping their copies fresh."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from assistant.calendars.reading import is_address, read_if_changed
from assistant.errors import AssistantError, CannotWrite
from assistant.store.calendars import Calendar, Calendars
from assistant.store.database import Database

ADDRESS_SECONDS = 15 * 60


def source_of(given: str) -> str:
    """As it is stored: an address, or an absolute path."""
    given = given.strip()
    return given if is_address(given) else str(Path(given).expanduser().resolve())


def subscribe(database: Database, source: str, now: datetime, name: str = "") -> Calendar:
    """Reads it first, so that what cannot be read is not added. Adding one again refreshes it."""
    version, copy = read_if_changed(source, "", now.year)
    assert copy
    calendars = Calendars(database)
    with database.write():
        calendar_id = calendars.add(source, name, copy.name)
        calendars.save(calendar_id, version, copy.events, copy.skipped)
        calendars.mark_checked(calendar_id, now.timestamp(), "")
    return next(each for each in calendars.all() if each.id == calendar_id)


def refresh(database: Database, now: datetime, wanted: Callable[[Calendar], bool]) -> None:
    """Where a calendar cannot be read, its last copy stays and the reason is noted."""
    calendars = Calendars(database)
    for calendar in filter(wanted, calendars.all()):
        with suppress(CannotWrite):
            try:
                version, copy = read_if_changed(calendar.source, calendar.version, now.year)
            except AssistantError as error:
                if str(error) != calendar.problem or is_address(calendar.source):
                    calendars.mark_checked(calendar.id, now.timestamp(), str(error))
                continue
            if copy:
                calendars.save(calendar.id, version, copy.events, copy.skipped)
            if copy or calendar.problem or _waited(calendar, now):
                calendars.mark_checked(calendar.id, now.timestamp(), "")


def is_due(calendar: Calendar, now: datetime) -> bool:
    """Files are looked at each time, and a server is asked now and then."""
    return _waited(calendar, now) or not is_address(calendar.source)


def _waited(calendar: Calendar, now: datetime) -> bool:
    return abs(now.timestamp() - calendar.checked_at) >= ADDRESS_SECONDS
