-- A session that worked in several projects has one row for each, numbered by `part` from 0.
CREATE TABLE new_sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    name TEXT NOT NULL,  -- the agent's own session id
    subagent TEXT NOT NULL DEFAULT '',
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    started_at TEXT NOT NULL,
    ended_at TEXT NOT NULL,
    scripted INTEGER NOT NULL DEFAULT 0,
    changed INTEGER NOT NULL DEFAULT 1,  -- grows with each write; 0 once its triggers are current
    part INTEGER NOT NULL DEFAULT 0,
    UNIQUE (agent, name, subagent, part)
);
INSERT INTO sqlite_sequence SELECT 'new_sessions', seq FROM sqlite_sequence WHERE name = 'sessions';
INSERT INTO new_sessions
SELECT id, agent, name, subagent, project_id, started_at, ended_at, scripted, changed, 0 FROM sessions;
DROP TABLE sessions;
ALTER TABLE new_sessions RENAME TO sessions;
CREATE INDEX sessions_by_project ON sessions (project_id);

-- Digests of the sessions that have been in an excluded project. Emptied when the exclusions change.
CREATE TABLE excluded_sessions (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- An older version read this file, so the next read corrects its stored events.
ALTER TABLE files ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
