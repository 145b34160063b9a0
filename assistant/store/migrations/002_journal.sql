-- One row for each row that a change touched; "before" is null where the change inserted it.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    label TEXT NOT NULL,
    table_name TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    before TEXT
);
