-- What rang last, for as long as it can be snoozed or restarted. "seconds" is a timer's length; a reminder has none.
CREATE TABLE rung (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    seconds REAL,
    rang_at REAL NOT NULL
);

-- At most one row: when the sound comes back after "mute for an hour".
CREATE TABLE timed_mute (ends_at REAL NOT NULL);
