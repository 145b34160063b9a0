-- "source" is an absolute path, or an address, which is a secret. "version" tells whether it has changed.
-- "read_at" is when the copy was last known to be current, and "problem" why the check at "checked_at" failed.
CREATE TABLE calendars (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    version TEXT NOT NULL DEFAULT '',
    read_at REAL NOT NULL DEFAULT 0,
    checked_at REAL NOT NULL DEFAULT 0,
    problem TEXT NOT NULL DEFAULT '',
    events INTEGER NOT NULL DEFAULT 0,
    skipped TEXT NOT NULL DEFAULT '[]'
);

-- One row for each turn of an event. A floating time is on the local clock, and is stored as if that were UTC.
CREATE TABLE calendar_events (
    calendar_id INTEGER NOT NULL REFERENCES calendars ON DELETE CASCADE,
    starts_at REAL NOT NULL,
    ends_at REAL NOT NULL,
    floating INTEGER NOT NULL,
    all_day INTEGER NOT NULL,
    busy INTEGER NOT NULL,
    title TEXT NOT NULL,
    location TEXT NOT NULL,
    link TEXT NOT NULL
);
CREATE INDEX calendar_events_by_start ON calendar_events (starts_at);
CREATE INDEX long_calendar_events ON calendar_events (ends_at) WHERE ends_at - starts_at > 86400;

-- The title of the calendar's event that a reminder is for. It is outside text, so only the alert shows it.
ALTER TABLE reminders ADD COLUMN about TEXT NOT NULL DEFAULT '';
