-- What came back to an agent, and what agents and guards did.

CREATE TABLE recalls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,  -- where the agent was working
    session TEXT NOT NULL,  -- the agent's own session id
    subagent TEXT NOT NULL,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,  -- start, prompt, file, command, failure or guard
    cue TEXT NOT NULL,  -- the memory's own words that the cue shared, never the prompt or the command
    shown TEXT NOT NULL,  -- full, line or name
    match REAL,  -- from 0 to 1; null at session start and for a guard
    vote INTEGER NOT NULL DEFAULT 0,  -- on this memory for this cue: -1, 0 or 1
    UNIQUE (memory_id, at, session, subagent)
);
CREATE INDEX recalls_voted ON recalls (memory_id) WHERE vote != 0;

CREATE INDEX memories_by_signature ON memories (signature) WHERE signature IS NOT NULL;

-- Derived by each pass. Days are days on which the memory's project was worked on.
CREATE TABLE ages (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    tier TEXT NOT NULL,  -- durable, active or ephemeral
    quiet_days INTEGER NOT NULL,  -- since the lesson last came up
    strength REAL NOT NULL,  -- 1 when fresh; the memory is archived once it has faded
    evidence TEXT NOT NULL  -- what the age rests on; an archived memory comes back only when this changes
);

CREATE TABLE guards (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- command, edit, read or step
    patterns TEXT NOT NULL,  -- one a line: the commands or paths that are stopped
    step TEXT NOT NULL,  -- for a step guard: the command that must have run since the last edit
    active INTEGER NOT NULL
);

CREATE TRIGGER recalls_follow_a_merge AFTER UPDATE OF merged_into ON memories WHEN new.merged_into IS NOT NULL BEGIN
    UPDATE OR IGNORE recalls SET memory_id = new.merged_into WHERE memory_id = old.id;
    UPDATE OR IGNORE guards SET memory_id = new.merged_into WHERE memory_id = old.id;
END;

-- The files that an agent keeps through the memory tool. Each paragraph is also a memory.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    UNIQUE (project_id, path)
);

CREATE TABLE note_parts (
    note_id INTEGER NOT NULL REFERENCES notes ON DELETE CASCADE,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    PRIMARY KEY (memory_id, note_id)
) WITHOUT ROWID;

CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at TEXT NOT NULL,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    surface TEXT NOT NULL,  -- memory tool or mcp
    operation TEXT NOT NULL,
    target TEXT NOT NULL,
    ok INTEGER NOT NULL,
    detail TEXT NOT NULL
);

-- Counts the changes to memories, so that the daemon knows when its vectors are out of date.
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);
CREATE TRIGGER revision_on_insert AFTER INSERT ON memories BEGIN
    UPDATE revision SET number = number + 1;
END;
CREATE TRIGGER revision_on_update AFTER UPDATE OF summary, status, project_id ON memories BEGIN
    UPDATE revision SET number = number + 1;
END;
CREATE TRIGGER revision_on_delete AFTER DELETE ON memories BEGIN
    UPDATE revision SET number = number + 1;
END;
