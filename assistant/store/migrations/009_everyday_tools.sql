-- A label is now the name of a reply, with its values as JSON. Where "label_values" is null, it is plain text.
ALTER TABLE journal ADD COLUMN label_values TEXT;
ALTER TABLE journal ADD COLUMN trace_id TEXT NOT NULL DEFAULT '';

-- The zone whose clock "anchor" and "skipped" are on; empty for the local one, wherever that is.
ALTER TABLE reminders ADD COLUMN zone TEXT NOT NULL DEFAULT '';
-- Set where the reminder follows the local clock: it rings when that shows "due_at" plus these seconds.
ALTER TABLE reminders ADD COLUMN utc_offset INTEGER;
-- Pairs of times, as JSON, between which a series has no turn.
ALTER TABLE reminders ADD COLUMN skipped TEXT NOT NULL DEFAULT '[]';
-- An event has a length, and never rings.
ALTER TABLE reminders ADD COLUMN length_seconds REAL;
ALTER TABLE reminders ADD COLUMN all_day INTEGER NOT NULL DEFAULT 0;

UPDATE reminders SET utc_offset = strftime('%s', due_at, 'unixepoch', 'localtime') - strftime('%s', due_at, 'unixepoch')
WHERE repeat != '' OR text LIKE 'alarm' OR text LIKE 'alarm:%' OR text = '闹钟' OR text GLOB '闹钟[:：]*';
-- The machine may have moved since. The anchor still has the time of day that was asked for, so take the nearest such.
UPDATE reminders
SET utc_offset = utc_offset + ((strftime('%s', anchor) - CAST(due_at AS INTEGER) - utc_offset) % 86400 + 129600) % 86400 - 43200
WHERE repeat NOT LIKE '%HOUR%' AND repeat NOT LIKE '%MINUTE%';

ALTER TABLE rung ADD COLUMN snoozed INTEGER NOT NULL DEFAULT 0;

-- At most one row. It shows "seconds", plus the time since "started_at" unless it is stopped.
CREATE TABLE stopwatch (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    seconds REAL NOT NULL,
    started_at REAL,
    lap_from_seconds REAL NOT NULL
);

-- Items are in the order of "position", or of "id" where they were never moved.
ALTER TABLE list_items ADD COLUMN position INTEGER;
ALTER TABLE list_items ADD COLUMN done_at REAL;

CREATE TRIGGER note_changed AFTER UPDATE ON notes BEGIN
    INSERT INTO notes_fts (notes_fts, rowid, terms) VALUES ('delete', old.id, old.terms);
    INSERT INTO notes_fts (rowid, terms) VALUES (new.id, new.terms);
END;
