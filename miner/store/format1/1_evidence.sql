-- The record: what happened in the transcripts. Times are UTC, as 2026-03-04T10:12:09.123Z.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    changed INTEGER NOT NULL DEFAULT 0  -- its memories are due to be rebuilt
);

CREATE TABLE folders (
    path TEXT PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    kind TEXT NOT NULL DEFAULT 'plain',  -- git, worktree, versioned (only a transcript says so), workspaces or plain
    remote TEXT NOT NULL DEFAULT '',  -- host/owner/name of its origin
    birth TEXT NOT NULL DEFAULT ''  -- the first commit in its reflog, which follows a rename
) WITHOUT ROWID;

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    digest TEXT UNIQUE,  -- of its path on this machine; null for a file that only an import named
    path TEXT NOT NULL DEFAULT '',  -- empty while nothing of the file is stored
    stamp TEXT NOT NULL DEFAULT '',  -- its inode, size and time when it was last read to the end
    cursor TEXT NOT NULL DEFAULT '',  -- where reading goes on; never holds transcript text
    skipped INTEGER NOT NULL DEFAULT 0,  -- lines that could not be read
    withheld INTEGER NOT NULL DEFAULT 0,  -- some of it is excluded or purged
    gone INTEGER NOT NULL DEFAULT 0
);

-- The first hundred skipped lines of each file.
CREATE TABLE problems (
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    line INTEGER NOT NULL,  -- 0: the file as a whole
    reason TEXT NOT NULL,
    PRIMARY KEY (file_id, line)
) WITHOUT ROWID;

-- Digests of the purged folders, sessions and events, which are never stored again.
CREATE TABLE tombstones (digest TEXT PRIMARY KEY) WITHOUT ROWID;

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
CREATE INDEX events_by_redactor ON events (redactor);

-- rowid is the event's id; text is core.text.index_text of its command and text. It keeps no copy of either.
CREATE VIRTUAL TABLE event_index USING fts5(text, content = '', tokenize = 'porter unicode61');

CREATE TABLE sightings (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    line INTEGER NOT NULL,  -- for a failed call, the line of its result
    stale INTEGER NOT NULL DEFAULT 0,  -- the file was rewritten without it
    PRIMARY KEY (event_id, file_id)
) WITHOUT ROWID;
CREATE INDEX sightings_by_file ON sightings (file_id);

-- Each event's one best place: a file that still holds it, if there is one.
CREATE VIEW places AS
SELECT event_id, path, line FROM sightings JOIN files ON files.id = file_id
WHERE file_id = (
    SELECT other.file_id FROM sightings AS other JOIN files AS its ON its.id = other.file_id
    WHERE other.event_id = sightings.event_id ORDER BY other.stale OR its.gone, its.id LIMIT 1
);
