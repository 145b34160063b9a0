-- Counts the changes to a searched table that a cached copy cannot follow by appending.
CREATE TABLE index_revisions (name TEXT PRIMARY KEY, revision INTEGER NOT NULL DEFAULT 0);

-- A memory's text never changes: a correction is a new row that supersedes it.
CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    terms TEXT NOT NULL,
    topic TEXT NOT NULL,
    -- Empty unless the memory is a turn of an imported conversation.
    speaker TEXT NOT NULL,
    -- Added to its score in every search.
    prior REAL NOT NULL,
    created_at REAL NOT NULL,
    superseded_by INTEGER REFERENCES memories ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX memories_by_topic ON memories (topic);
CREATE INDEX memories_superseded ON memories (superseded_by) WHERE superseded_by IS NOT NULL;

CREATE VIEW memories_entries AS SELECT id, text, speaker, prior FROM memories WHERE superseded_by IS NULL;
CREATE VIRTUAL TABLE memories_words USING fts5 (
    terms, content = memories, content_rowid = id, columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE memories_vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE REFERENCES memories ON DELETE CASCADE,
    vector BLOB NOT NULL
);
INSERT INTO index_revisions (name) VALUES ('memories');

CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO memories_words (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER memory_changed AFTER UPDATE ON memories BEGIN
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'memories';
END;
CREATE TRIGGER memory_removed AFTER DELETE ON memories BEGIN
    INSERT INTO memories_words (memories_words, rowid, terms) VALUES ('delete', old.id, old.terms);
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'memories';
END;
