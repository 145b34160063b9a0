-- Names a turn of an event, and stays the same when the turn moves. Calendars are read again to fill it in.
ALTER TABLE calendar_events ADD COLUMN identity TEXT NOT NULL DEFAULT '';
CREATE INDEX calendar_events_by_identity ON calendar_events (identity);
UPDATE calendars SET version = '';

-- The event that a reminder moves with, and how long before it the reminder rings.
ALTER TABLE reminders ADD COLUMN follows TEXT NOT NULL DEFAULT '';
ALTER TABLE reminders ADD COLUMN early_seconds REAL NOT NULL DEFAULT 0;

-- The result holds text that the user did not write.
ALTER TABLE steps ADD COLUMN outside_text INTEGER NOT NULL DEFAULT 0;
