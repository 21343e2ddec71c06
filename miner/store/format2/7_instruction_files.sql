-- The files that `miner export` wrote Markdown into, and which memories the user chose for each.
CREATE TABLE instruction_files (
    path TEXT PRIMARY KEY,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    memory_ids TEXT NOT NULL,  -- a JSON array
    pinned INTEGER NOT NULL,
    no_global INTEGER NOT NULL
) WITHOUT ROWID;
