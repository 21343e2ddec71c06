-- The record: what happened in the transcripts. Times are UTC, as 2026-03-04T10:12:09.123Z.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    changed INTEGER NOT NULL DEFAULT 0  -- its memories are due to be rebuilt
);

CREATE TABLE folders (
    path TEXT PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE
);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    name TEXT NOT NULL,  -- the agent's own session id
    subagent TEXT NOT NULL DEFAULT '',
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    started_at TEXT NOT NULL,
    ended_at TEXT NOT NULL,
    scripted INTEGER NOT NULL DEFAULT 0,
    changed INTEGER NOT NULL DEFAULT 1,  -- grows with each write; 0 once its triggers are current
    UNIQUE (agent, name, subagent)
);
CREATE INDEX sessions_by_project ON sessions (project_id);

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- the same on every machine and in every copy of the transcript
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- orders the events of a session
    kind TEXT NOT NULL,
    at TEXT NOT NULL,
    text TEXT NOT NULL DEFAULT '',
    via TEXT NOT NULL DEFAULT '',
    tool TEXT NOT NULL DEFAULT '',
    command TEXT NOT NULL DEFAULT '',
    paths TEXT NOT NULL DEFAULT '',  -- one a line
    outcome TEXT NOT NULL DEFAULT '',
    seconds REAL NOT NULL DEFAULT 0,  -- from a call to its result
    redactor INTEGER NOT NULL
);
CREATE INDEX events_by_session ON events (session_id, position);

CREATE TABLE sightings (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    line INTEGER NOT NULL,  -- for a failed call, the line of its result
    PRIMARY KEY (event_id, file_id)
) WITHOUT ROWID;

-- Each event's one best place: a file that still holds it, if there is one.
CREATE VIEW places AS
SELECT event_id, path, line FROM sightings JOIN files ON files.id = file_id
WHERE file_id = (SELECT min(file_id) FROM sightings AS other WHERE other.event_id = sightings.event_id);
