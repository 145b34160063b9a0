"""Keeps the copies of calendars fresh while an assistant runs."""

import asyncio
from collections.abc import Callable
from datetime import datetime

from assistant.events import Emit, Error
from assistant.store.calendars import Calendars
from assistant.store.database import Database
from assistant.threads import in_thread

_LOOK_SECONDS = 60


async def keep_calendars_fresh(database: Database, now: Callable[[], datetime], emit: Emit) -> None:
    reported = set()
    while True:
        try:
            await in_thread(_refresh_due, database, now())
        except Exception as error:  # Told once, and tried again.
            if str(error) not in reported:
                reported.add(str(error))
                emit(Error(str(error)))
        await asyncio.sleep(_LOOK_SECONDS)


def _refresh_due(database: Database, now: datetime) -> None:
    if Calendars(database).all():
        from assistant.calendars.subscriptions import is_due, refresh

        refresh(database, now, lambda calendar: is_due(calendar, now))
