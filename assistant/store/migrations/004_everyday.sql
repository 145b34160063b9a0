CREATE TABLE lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    used_at REAL NOT NULL
);

CREATE TABLE list_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    list_id INTEGER NOT NULL REFERENCES lists,
    text TEXT NOT NULL
);
CREATE INDEX list_items_by_list ON list_items (list_id);

-- "terms" is the text as it is searched, with Chinese split up. A note is never edited.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    terms TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE VIRTUAL TABLE notes_fts USING fts5 (terms, content = notes, content_rowid = id, tokenize = 'porter unicode61');
CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    INSERT INTO notes_fts (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER note_removed AFTER DELETE ON notes BEGIN
    INSERT INTO notes_fts (notes_fts, rowid, terms) VALUES ('delete', old.id, old.terms);
END;

-- The last forecast for each city as it was asked for, as JSON.
CREATE TABLE forecasts (
    city TEXT PRIMARY KEY,
    fetched_at REAL NOT NULL,
    forecast TEXT NOT NULL
);
