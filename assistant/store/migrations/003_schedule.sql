-- Instants are Unix times, so sleep and daylight saving move nothing. A timer has either due_at or paused_seconds.
CREATE TABLE timers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    seconds REAL NOT NULL,
    due_at REAL,
    paused_seconds REAL,
    language TEXT NOT NULL
);

-- "repeat" is an RRULE body that counts from "anchor", a time on the wall clock.
CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    due_at REAL NOT NULL,
    repeat TEXT NOT NULL,
    anchor TEXT NOT NULL,
    language TEXT NOT NULL
);
CREATE INDEX reminders_by_time ON reminders (due_at);
