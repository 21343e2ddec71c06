CREATE TABLE workplaces (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    PRIMARY KEY (session_id, path)
) WITHOUT ROWID;
