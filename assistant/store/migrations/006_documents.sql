CREATE TABLE folders (path TEXT PRIMARY KEY);

-- "stamp" tells whether the file has changed; "problem" says why it has no passages.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    problem TEXT NOT NULL
);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    heading TEXT NOT NULL,
    -- The file's name and the headings above the passage, which are searched with it.
    context TEXT NOT NULL,
    text TEXT NOT NULL,
    terms TEXT NOT NULL
);
CREATE INDEX passages_by_document ON passages (document);

CREATE VIEW passages_entries AS SELECT id, context || '. ' || text AS text, '' AS speaker, 0 AS prior FROM passages;
CREATE VIRTUAL TABLE passages_words USING fts5 (
    terms, content = passages, content_rowid = id, columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE passages_vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE REFERENCES passages ON DELETE CASCADE,
    vector BLOB NOT NULL
);
INSERT INTO index_revisions (name) VALUES ('passages');

CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO passages_words (rowid, terms) VALUES (new.id, new.terms);
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    INSERT INTO passages_words (passages_words, rowid, terms) VALUES ('delete', old.id, old.terms);
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'passages';
END;
