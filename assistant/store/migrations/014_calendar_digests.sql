-- Of the text that the event was read from. While that stays the same, it is not read again.
ALTER TABLE calendar_events ADD COLUMN digest TEXT NOT NULL DEFAULT '';
