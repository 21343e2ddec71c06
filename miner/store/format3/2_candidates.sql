-- The next pass finds the candidates again. schema.sql explains the tables.

DROP TABLE candidates;
ALTER TABLE projects DROP COLUMN changed;

CREATE TABLE groups (
    id INTEGER PRIMARY KEY,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    memory_id INTEGER UNIQUE REFERENCES memories ON DELETE SET NULL,
    changed INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX groups_to_write ON groups (id) WHERE changed;

CREATE TABLE candidates (
    id INTEGER PRIMARY KEY,
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    group_id INTEGER REFERENCES groups ON DELETE SET NULL,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    summary TEXT NOT NULL,
    hold TEXT NOT NULL,
    features BLOB NOT NULL,
    topic TEXT NOT NULL,
    signature TEXT NOT NULL,
    remedy TEXT NOT NULL,
    reply TEXT NOT NULL,
    stored INTEGER NOT NULL DEFAULT 0,
    sittings INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX candidates_by_event ON candidates (event_id);
CREATE INDEX candidates_by_group ON candidates (group_id);
CREATE TRIGGER candidate_removed AFTER DELETE ON candidates BEGIN
    UPDATE groups SET changed = 1 WHERE id = old.group_id;
END;

CREATE TABLE candidate_keys (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    hash INTEGER NOT NULL,
    at TEXT NOT NULL,
    candidate_id INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
    PRIMARY KEY (project_id, hash, at, candidate_id)
) WITHOUT ROWID;
CREATE INDEX keys_by_candidate ON candidate_keys (candidate_id);
