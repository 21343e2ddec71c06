-- What mining derives from the events, and what the user did to it.

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,  -- names the memory across machines
    summary TEXT NOT NULL,
    trigger TEXT,
    origin TEXT NOT NULL,  -- mined, user or agent
    scribe TEXT,  -- offline, model or import; a rebuild rewrites only the offline ones
    status TEXT NOT NULL DEFAULT 'active',
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,  -- null: global
    probability REAL NOT NULL,
    votes INTEGER NOT NULL DEFAULT 0,
    sessions INTEGER NOT NULL DEFAULT 0,  -- independent sittings in which the lesson came up
    pinned INTEGER NOT NULL DEFAULT 0,
    edited INTEGER NOT NULL DEFAULT 0,  -- the user wrote the summary
    scoped INTEGER NOT NULL DEFAULT 0,  -- the user chose the project
    confirmed INTEGER NOT NULL DEFAULT 1,  -- 0: hooks hold it back until the user confirms it
    key TEXT,  -- project:kind:slug; a later memory with the same key supersedes this one
    signature TEXT,  -- for a recovery: the error that it fixes, normalised
    superseded_by INTEGER REFERENCES memories ON DELETE SET NULL,
    merged_into INTEGER REFERENCES memories ON DELETE CASCADE,
    first_seen TEXT NOT NULL,
    last_seen TEXT NOT NULL,
    created_at TEXT NOT NULL,
    touched_at TEXT  -- the user's latest action on it
);
CREATE INDEX memories_by_project ON memories (project_id, status);
CREATE INDEX memories_by_key ON memories (key) WHERE key IS NOT NULL;
CREATE INDEX memories_by_successor ON memories (superseded_by) WHERE superseded_by IS NOT NULL;

-- rowid is the memory's id; text is core.text.index_text of its summary.
CREATE VIRTUAL TABLE memory_index USING fts5(text, tokenize = 'porter unicode61');
CREATE TRIGGER memory_leaves_index AFTER DELETE ON memories BEGIN
    DELETE FROM memory_index WHERE rowid = old.id;
END;

CREATE TABLE sources (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    chunk TEXT NOT NULL,
    PRIMARY KEY (memory_id, event_id)
) WITHOUT ROWID;
CREATE INDEX sources_by_event ON sources (event_id);

CREATE TABLE entities (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (name, kind)
);

CREATE TABLE links (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    entity_id INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
    PRIMARY KEY (memory_id, entity_id)
) WITHOUT ROWID;
CREATE INDEX links_by_entity ON links (entity_id);

CREATE TABLE triggers (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    kind TEXT NOT NULL,
    score REAL NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (event_id, kind)
) WITHOUT ROWID;

-- Sentences and failures that passed the first tiers. Mining groups these, and reads no event to do so.
CREATE TABLE candidates (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    rank INTEGER NOT NULL,  -- orders the candidates of a session
    text TEXT NOT NULL,
    features BLOB NOT NULL,  -- 16-bit floats, named in scribe/features.py
    topic TEXT NOT NULL,  -- this and the signature are empty unless the event is a failure
    signature TEXT NOT NULL,
    advice TEXT NOT NULL,  -- a failure's fix, or the command that a prompt rejected
    PRIMARY KEY (event_id, rank)
) WITHOUT ROWID;

-- What became of each prompt and failure.
CREATE TABLE verdicts (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    scribe TEXT NOT NULL,  -- offline or model
    verdict TEXT NOT NULL,  -- STORE or SKIP
    tier TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (event_id, scribe)
) WITHOUT ROWID;

-- Each time that a stretch of a session went to a language model. A row outlives its session, since the caps count it.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id INTEGER REFERENCES sessions ON DELETE SET NULL,
    first_event INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    at TEXT NOT NULL,
    state TEXT NOT NULL,  -- sent, answered or failed
    batch_id TEXT,
    input_tokens INTEGER NOT NULL,  -- the most that it can cost, until the answer gives the real numbers
    output_tokens INTEGER NOT NULL,
    dollars REAL NOT NULL,
    error TEXT NOT NULL DEFAULT ''
);
CREATE INDEX requests_by_session ON requests (session_id);

-- A cache: any row can be dropped and computed again.
CREATE TABLE vectors (
    digest BLOB PRIMARY KEY,  -- of the model's name and the text
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);
