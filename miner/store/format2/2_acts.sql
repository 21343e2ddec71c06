-- What the user did to a memory, and agents' votes. Undoing an act only marks it.
CREATE TABLE acts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,  -- names the act across machines
    group_id TEXT NOT NULL,  -- shared by the acts of one choice, which are undone together
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    kind TEXT NOT NULL,
    at TEXT NOT NULL,
    origin TEXT NOT NULL,  -- user or agent
    project_id INTEGER REFERENCES projects ON DELETE SET NULL,  -- the memory's project at that time
    text TEXT NOT NULL,  -- the words of an add or an edit, or a guard's kind, step and patterns on a line each
    vote INTEGER NOT NULL,
    scope_id INTEGER REFERENCES projects ON DELETE CASCADE,  -- where a scope act moved it; null: global
    other_id INTEGER REFERENCES memories ON DELETE CASCADE,  -- the memory that replaced it, or was kept beside it
    recall_id INTEGER REFERENCES recalls ON DELETE CASCADE,  -- the recall that was voted on
    undone_at TEXT
);
CREATE INDEX acts_by_memory ON acts (memory_id);
CREATE INDEX acts_by_other ON acts (other_id) WHERE other_id IS NOT NULL;
CREATE INDEX acts_by_recall ON acts (recall_id) WHERE recall_id IS NOT NULL;

-- A memory as it was before the user's first act. Its columns are these values with the acts applied in order.
CREATE TABLE originals (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    summary TEXT NOT NULL,
    probability REAL NOT NULL,
    confirmed INTEGER NOT NULL,
    held_because TEXT NOT NULL,
    status TEXT NOT NULL,
    superseded_by INTEGER REFERENCES memories ON DELETE SET NULL,
    project_id INTEGER REFERENCES projects ON DELETE SET NULL,
    pinned INTEGER NOT NULL,
    edited INTEGER NOT NULL,
    scoped INTEGER NOT NULL
);

-- The part of `votes` that the user cast. The rest are agents'.
ALTER TABLE memories ADD COLUMN user_votes INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER acts_follow_a_merge AFTER UPDATE OF merged_into ON memories WHEN new.merged_into IS NOT NULL BEGIN
    UPDATE acts SET memory_id = new.merged_into WHERE memory_id = old.id;
END;
