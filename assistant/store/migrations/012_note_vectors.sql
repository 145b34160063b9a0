-- Notes are searched by meaning too, as memories are.
CREATE VIEW notes_entries AS SELECT id, text, '' AS speaker, 0 AS prior FROM notes;
CREATE TABLE notes_vectors (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL UNIQUE REFERENCES notes ON DELETE CASCADE,
    vector BLOB NOT NULL
);
INSERT INTO index_revisions (name) VALUES ('notes');

-- "Undo" brings a note back under its old id, so even an insertion is more than appending.
CREATE TRIGGER note_index_added AFTER INSERT ON notes BEGIN
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'notes';
END;
CREATE TRIGGER note_index_changed AFTER UPDATE ON notes BEGIN
    DELETE FROM notes_vectors WHERE id = old.id;
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'notes';
END;
CREATE TRIGGER note_index_removed AFTER DELETE ON notes BEGIN
    UPDATE index_revisions SET revision = revision + 1 WHERE name = 'notes';
END;
