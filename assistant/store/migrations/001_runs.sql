CREATE TABLE runs (
    trace_id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL,
    language TEXT NOT NULL,
    addressed INTEGER NOT NULL,
    decider TEXT NOT NULL,
    process_id INTEGER NOT NULL,
    started_at REAL NOT NULL,
    seconds REAL NOT NULL,
    outcome TEXT NOT NULL,
    answer TEXT NOT NULL,
    memories TEXT NOT NULL,
    requests TEXT NOT NULL
);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_by_conversation ON runs (conversation, started_at);
CREATE INDEX runs_unfinished ON runs (outcome) WHERE outcome = 'running';

CREATE TABLE steps (
    id TEXT PRIMARY KEY,
    trace_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    parent TEXT NOT NULL,
    call_id TEXT NOT NULL,
    round INTEGER NOT NULL,
    tool TEXT NOT NULL,
    args TEXT NOT NULL,
    status TEXT NOT NULL,
    approved INTEGER NOT NULL,
    result TEXT NOT NULL,
    data TEXT NOT NULL,
    sources TEXT NOT NULL,
    partial INTEGER NOT NULL,
    updated_at REAL NOT NULL,
    seconds REAL NOT NULL
);
CREATE INDEX steps_by_run ON steps (trace_id);
CREATE INDEX steps_waiting ON steps (updated_at) WHERE status = 'waiting';
