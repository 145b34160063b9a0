-- At most one row: when "do not disturb for an hour" ends.
CREATE TABLE timed_quiet (ends_at REAL NOT NULL);
