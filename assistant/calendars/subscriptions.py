"""Adding calendars, and keeping their copies fresh."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from assistant.calendars.following import follow_calendars
from assistant.calendars.reading import is_address, look_at
from assistant.errors import AssistantError, CannotWrite, TemporaryError
from assistant.store.calendars import Calendar, Calendars
from assistant.store.database import Database

ADDRESS_SECONDS = 15 * 60

_FAILED = "failed "


def source_of(given: str) -> str:
    """As it is stored: an address, or an absolute path."""
    given = given.strip()
    return given if is_address(given) else str(Path(given).expanduser().resolve())


def subscribe(database: Database, source: str, now: datetime, name: str = "") -> Calendar:
    """Reads it first, so that what cannot be read is not added. Adding one again refreshes it."""
    version, read = look_at(source, now.year)
    copy, calendars = read({}), Calendars(database)
    with database.write():
        calendar_id = calendars.add(source, name, copy.name)
        calendars.save(calendar_id, copy.events, copy.skipped)
        calendars.mark_checked(calendar_id, now.timestamp(), version, "")
        follow_calendars(database, now)
    return next(each for each in calendars.all() if each.id == calendar_id)


def refresh(database: Database, now: datetime, wanted: Callable[[Calendar], bool], *, retry: bool = False) -> None:
    """Where a calendar cannot be read, its last copy stays and the reason is noted.

    A version that has failed is not read again, which could take minutes each time, unless it is to `retry`.
    """
    calendars = Calendars(database)
    for calendar in filter(wanted, calendars.all()):
        with suppress(CannotWrite):
            version, problem = calendar.version, ""
            try:
                version, read = look_at(calendar.source, now.year)
                if _FAILED + version == calendar.version and not retry:
                    version, problem = calendar.version, calendar.problem
                elif version != calendar.version:
                    version, current = _FAILED + version, version
                    copy = read(calendars.rows_by_digest(calendar.id))
                    calendars.save(calendar.id, copy.events, copy.skipped)
                    version = current
            except (CannotWrite, TemporaryError):  # The database's trouble, not the calendar's.
                continue
            except AssistantError as error:
                problem = str(error)
            if (version, problem) != (calendar.version, calendar.problem) or _waited(calendar, now):
                calendars.mark_checked(calendar.id, now.timestamp(), version, problem)
    with suppress(CannotWrite):
        follow_calendars(database, now)


def is_due(calendar: Calendar, now: datetime) -> bool:
    """Files are looked at each time, and a server is asked now and then."""
    return _waited(calendar, now) or not is_address(calendar.source)


def _waited(calendar: Calendar, now: datetime) -> bool:
    return abs(now.timestamp() - calendar.checked_at) >= ADDRESS_SECONDS
