-- Today's schema. A new store is made from this file, and a test compares it with what the migrations give.
-- Times are UTC text, such as 2026-03-04T10:12:09.123Z.

-- ===== The transcripts: what happened. It cannot be rebuilt once the files are gone. =====

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE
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
    gone INTEGER NOT NULL DEFAULT 0,
    outdated INTEGER NOT NULL DEFAULT 0  -- an older version read it, so the next read corrects its stored events
);

-- The first hundred skipped lines of each file.
CREATE TABLE problems (
    file_id INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    line INTEGER NOT NULL,  -- 0: the file as a whole
    reason TEXT NOT NULL,
    PRIMARY KEY (file_id, line)
) WITHOUT ROWID;

-- Digests of what was purged, which is never stored again.
CREATE TABLE tombstones (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- Digests of the sessions that have been in an excluded project. Emptied when the exclusions change.
CREATE TABLE excluded_sessions (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- A subagent's conversation is a session of its own. One that worked in several projects has a row for each.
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
    part INTEGER NOT NULL DEFAULT 0,  -- numbers the rows of one session
    UNIQUE (agent, name, subagent, part)
);
CREATE INDEX sessions_by_project ON sessions (project_id);

-- The folders that a session ran in, so that one can be excluded afterwards.
CREATE TABLE workplaces (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    path TEXT NOT NULL,
    PRIMARY KEY (session_id, path)
) WITHOUT ROWID;

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- the same on every machine and in every copy of the transcript
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- orders the events of a session
    kind TEXT NOT NULL,  -- prompt, reply, call, interrupt, plan or tasks
    at TEXT NOT NULL,
    text TEXT NOT NULL DEFAULT '',
    via TEXT NOT NULL DEFAULT '',
    tool TEXT NOT NULL DEFAULT '',
    command TEXT NOT NULL DEFAULT '',
    paths TEXT NOT NULL DEFAULT '',  -- one a line
    outcome TEXT NOT NULL DEFAULT '',
    seconds REAL NOT NULL DEFAULT 0,  -- from a call to its result
    redactor INTEGER NOT NULL,  -- the version of the rules that redacted it
    doubt TEXT NOT NULL DEFAULT ''  -- why a prompt may not be the person's standing words: rewound or scripted
);
CREATE INDEX events_by_session ON events (session_id, position);
CREATE INDEX events_by_redactor ON events (redactor);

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

-- ===== Lessons and acts: the two records from which the memories are derived. =====

-- Each revision of what a scribe, an agent, an import or the user proposed. Rows are appended. Only a purge, a new
-- redaction rule or a merge of projects changes one.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    uid TEXT NOT NULL,  -- names the revision across machines
    group_id TEXT NOT NULL,  -- shared by the revisions of one change, such as a merge, which are taken back together
    at TEXT NOT NULL,
    author TEXT NOT NULL,  -- offline, model, retained (its conversations have expired), import, agent or user
    state TEXT NOT NULL,  -- keep, retired, merged or withdrawn
    other_id INTEGER REFERENCES memories ON DELETE SET NULL,  -- what replaced it, or what it was merged into
    text TEXT NOT NULL,  -- empty once a purge has erased it
    hold TEXT NOT NULL,  -- why the lesson is only a suggestion: a code of model.Hold, or empty
    waits TEXT NOT NULL,  -- why this revision is not applied until the user accepts it: the same codes
    kind TEXT NOT NULL,  -- rule, fix or routine
    trigger TEXT,
    project_id INTEGER REFERENCES projects ON DELETE SET NULL,  -- null: global
    probability REAL NOT NULL,
    key TEXT,  -- project:kind:slug; a later memory with the same key supersedes this one
    signature TEXT,  -- for a fix: the error, normalised
    moment TEXT,  -- for a journal entry, when it is needed: session, file, command, error or topic
    cue TEXT NOT NULL,  -- for a routine: the words with which the person asks for it
    steps TEXT NOT NULL,  -- for a routine: one a line
    said_at TEXT NOT NULL,  -- the time of the latest words that it rests on, or empty
    event_ids TEXT NOT NULL,  -- a JSON array of the events that were cited for this revision
    UNIQUE (memory_id, uid)
);
CREATE INDEX lessons_by_other ON lessons (other_id) WHERE other_id IS NOT NULL;

-- Each occurrence of a lesson, with the words that it quotes.
CREATE TABLE citations (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    chunk TEXT NOT NULL,
    PRIMARY KEY (memory_id, event_id)
) WITHOUT ROWID;
CREATE INDEX citations_by_event ON citations (event_id);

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
    text TEXT NOT NULL,  -- the words of an add or an edit, or a guard's check
    vote INTEGER NOT NULL,
    scope_id INTEGER REFERENCES projects ON DELETE CASCADE,  -- where a scope act moved it; null: global
    other_id INTEGER REFERENCES memories ON DELETE CASCADE,  -- the memory that replaced it, or was kept beside it
    recall_id INTEGER REFERENCES recalls ON DELETE CASCADE,  -- the recall that was voted on
    undone_at TEXT,
    revision_uid TEXT  -- the revision that the user saw, or chose
);
CREATE INDEX acts_by_memory ON acts (memory_id);
CREATE INDEX acts_by_other ON acts (other_id) WHERE other_id IS NOT NULL;
CREATE INDEX acts_by_recall ON acts (recall_id) WHERE recall_id IS NOT NULL;

-- ===== Memories. Only memory/derive.py writes `memories`, `sources` and `conflicts`. =====

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- given with the lesson's first revision, and never used twice
    uid TEXT NOT NULL UNIQUE,  -- names the memory across machines
    created_at TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    kind TEXT NOT NULL DEFAULT 'rule',
    trigger TEXT,
    origin TEXT NOT NULL DEFAULT 'mined',  -- mined, user or agent
    scribe TEXT,  -- for a mined one, the author of its revision
    status TEXT NOT NULL DEFAULT 'withdrawn',  -- active, superseded, archived, forgotten, withdrawn or merged
    hold TEXT NOT NULL DEFAULT '',
    confirmed INTEGER GENERATED ALWAYS AS (hold = ''),
    withheld TEXT NOT NULL DEFAULT 'withdrawn',  -- why agents are not told it: a code of model.Withheld, or empty
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,  -- null: global
    probability REAL NOT NULL DEFAULT 0,
    votes INTEGER NOT NULL DEFAULT 0,  -- confidence is the probability plus 0.05 for each
    user_votes INTEGER NOT NULL DEFAULT 0,  -- the user's share of them; the rest are agents'
    sessions INTEGER NOT NULL DEFAULT 0,  -- independent sittings in which the lesson came up
    kept INTEGER NOT NULL DEFAULT 0,  -- the user added, confirmed, reworded or pinned it
    pinned INTEGER NOT NULL DEFAULT 0,
    edited INTEGER NOT NULL DEFAULT 0,  -- the user wrote the summary
    scoped INTEGER NOT NULL DEFAULT 0,  -- the user chose the project
    key TEXT,
    signature TEXT,
    moment TEXT,
    cue TEXT NOT NULL DEFAULT '',
    steps TEXT NOT NULL DEFAULT '',
    superseded_by INTEGER REFERENCES memories ON DELETE SET NULL,
    merged_into INTEGER REFERENCES memories ON DELETE SET NULL,
    proposal_id INTEGER,  -- the row of `lessons` that waits for review
    first_seen TEXT NOT NULL DEFAULT '',
    last_seen TEXT NOT NULL DEFAULT '',
    touched_at TEXT  -- the user's latest act on it
);
CREATE INDEX memories_by_project ON memories (project_id, status);
CREATE INDEX memories_by_key ON memories (key) WHERE key IS NOT NULL;
CREATE INDEX memories_by_signature ON memories (signature) WHERE signature IS NOT NULL;
CREATE INDEX routines ON memories (project_id) WHERE kind = 'routine';
CREATE INDEX memories_by_successor ON memories (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX memories_by_survivor ON memories (merged_into) WHERE merged_into IS NOT NULL;
CREATE TRIGGER memory_leaves_index AFTER DELETE ON memories BEGIN
    DELETE FROM memory_index WHERE rowid = old.id;
END;

-- A memory's citations, with those of the lessons that were merged into it.
CREATE TABLE sources (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    chunk TEXT NOT NULL,
    PRIMARY KEY (memory_id, event_id)
) WITHOUT ROWID;
CREATE INDEX sources_by_event ON sources (event_id);

-- Two current memories that may contradict each other. Recall states the newer first, and review lists the pair.
CREATE TABLE conflicts (
    newer_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    older_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    reason TEXT NOT NULL,
    PRIMARY KEY (newer_id, older_id)
) WITHOUT ROWID;
CREATE INDEX conflicts_by_older ON conflicts (older_id);

-- Worked out by each pass. Days are days on which the memory's project was worked on.
CREATE TABLE ages (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    tier TEXT NOT NULL,  -- durable, active or ephemeral
    quiet_days INTEGER NOT NULL,  -- since the lesson last came up
    strength REAL NOT NULL,  -- 1 when fresh
    evidence TEXT NOT NULL,  -- what the age rests on; a faded memory comes back only when this changes
    faded INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE entities (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,  -- person, project, file or tool
    name TEXT NOT NULL,
    UNIQUE (name, kind)
);

CREATE TABLE links (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    entity_id INTEGER NOT NULL REFERENCES entities ON DELETE CASCADE,
    given INTEGER NOT NULL DEFAULT 0,  -- a language model or an import named it, so it cannot be worked out again
    edited INTEGER NOT NULL DEFAULT 0,  -- the file was being changed when the lesson was taught
    paths TEXT NOT NULL DEFAULT '',  -- the paths in the repository, now or earlier, that a file's name fits; one a line
    missing_at TEXT,  -- when that file was first found to have left the repository
    PRIMARY KEY (memory_id, entity_id)
) WITHOUT ROWID;
CREATE INDEX links_by_entity ON links (entity_id);

-- ===== Mining. The first three tables are rebuilt from the events. =====

CREATE TABLE triggers (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    kind TEXT NOT NULL,
    score REAL NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (event_id, kind)
) WITHOUT ROWID;

-- Candidates of one project that may be one lesson. A group that was never listed has no memory.
CREATE TABLE groups (
    id INTEGER PRIMARY KEY,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    memory_id INTEGER UNIQUE REFERENCES memories ON DELETE SET NULL,
    changed INTEGER NOT NULL DEFAULT 1  -- it has gained or lost a candidate since its lesson was written
);
CREATE INDEX groups_to_write ON groups (id) WHERE changed;

-- Sentences and failures that may be occurrences of a lesson.
CREATE TABLE candidates (
    id INTEGER PRIMARY KEY,
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    group_id INTEGER REFERENCES groups ON DELETE SET NULL,
    role TEXT NOT NULL,  -- a stated rule, any other remark, a complaint that may be a relapse, or a failure
    text TEXT NOT NULL,  -- what is compared: the person's words, or the failing command with its error
    summary TEXT NOT NULL,  -- what a memory would say; empty if it cannot be quoted
    hold TEXT NOT NULL,  -- why that could only be a suggestion
    features BLOB NOT NULL,  -- JSON: named numbers for the judge
    topic TEXT NOT NULL,  -- what failures with one lesson share
    signature TEXT NOT NULL,  -- a failure's error, normalised
    remedy TEXT NOT NULL,  -- names the change that followed a failure
    reply TEXT NOT NULL,  -- how the agent's answer to a complaint begins
    stored INTEGER NOT NULL DEFAULT 0,  -- its group's lesson cites it
    sittings INTEGER NOT NULL DEFAULT 0  -- of its group, if it is a repeat
);
CREATE INDEX candidates_by_event ON candidates (event_id);
CREATE INDEX candidates_by_group ON candidates (group_id);
CREATE TRIGGER candidate_removed AFTER DELETE ON candidates BEGIN
    UPDATE groups SET changed = 1 WHERE id = old.group_id;
END;

-- Finds a candidate by the hash of one of its terms, of all of them, or of its topic.
CREATE TABLE candidate_keys (
    project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    hash INTEGER NOT NULL,
    at TEXT NOT NULL,
    candidate_id INTEGER NOT NULL REFERENCES candidates ON DELETE CASCADE,
    PRIMARY KEY (project_id, hash, at, candidate_id)
) WITHOUT ROWID;
CREATE INDEX keys_by_candidate ON candidate_keys (candidate_id);

-- What each scribe made of a prompt or failure. The language model's verdicts are not rebuilt.
CREATE TABLE verdicts (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    scribe TEXT NOT NULL,  -- offline or model
    verdict TEXT NOT NULL,  -- STORE or SKIP
    tier TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (event_id, scribe)
) WITHOUT ROWID;

-- The prompts and failures that the language model has had its turn at.
CREATE TABLE journal_reads (
    event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    tokens INTEGER NOT NULL,  -- what the event took of a call; 0 if it was passed over and never sent
    open_at INTEGER  -- for a failure that had no cure yet: the latest event at that time
);

-- The unread events that were in a call which the model refused, or answered with nothing of use.
CREATE TABLE refusals (
    event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    first_call INTEGER NOT NULL,
    times INTEGER NOT NULL,
    alone INTEGER NOT NULL,  -- how often it was the call's only event
    most_in_a_call INTEGER NOT NULL  -- how many events its next call may hold
);

-- Each call to a language model. A row outlives its project, since the caps count it.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER REFERENCES projects ON DELETE SET NULL,
    at TEXT NOT NULL,
    state TEXT NOT NULL,  -- sent, answered or failed
    input_tokens INTEGER NOT NULL,  -- the most that it can cost, until the answer gives the real numbers
    output_tokens INTEGER NOT NULL,
    dollars REAL NOT NULL,
    error TEXT NOT NULL DEFAULT ''
);

-- ===== What went back to agents, and what they did. =====

CREATE TABLE recalls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,  -- where the agent was working
    session TEXT NOT NULL,  -- the agent's own session id
    subagent TEXT NOT NULL,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,  -- start, prompt, file, command, failure or guard
    cue TEXT NOT NULL,  -- the memory's own words that the cue shared, never the prompt or the command
    match REAL,  -- from 0 to 1; null at session start and for a guard
    vote INTEGER NOT NULL DEFAULT 0,  -- on this memory for this cue: -1, 0 or 1
    UNIQUE (memory_id, at, session, subagent)
);
CREATE INDEX recalls_by_session ON recalls (session);
CREATE INDEX recalls_voted ON recalls (memory_id) WHERE vote != 0;
CREATE TRIGGER recalls_follow_a_merge AFTER UPDATE OF merged_into ON memories WHEN new.merged_into IS NOT NULL BEGIN
    UPDATE OR IGNORE recalls SET memory_id = new.merged_into WHERE memory_id = old.id;
END;

CREATE TABLE guards (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    kind TEXT NOT NULL,  -- command, edit, read, text, tool, step or finish
    patterns TEXT NOT NULL,  -- one a line: the commands or paths that are stopped
    step TEXT NOT NULL,  -- for a step guard: the command that must have run since the last edit
    active INTEGER NOT NULL
);

-- The guard that the language model proposes for an entry. Only the user can switch it on.
CREATE TABLE proposed_guards (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    kind TEXT NOT NULL,
    patterns TEXT NOT NULL,
    step TEXT NOT NULL
);

-- The files that `miner export` wrote Markdown into, and which memories the user chose for each.
CREATE TABLE instruction_files (
    path TEXT PRIMARY KEY,
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    memory_ids TEXT NOT NULL,  -- a JSON array
    pinned INTEGER NOT NULL,
    no_global INTEGER NOT NULL
) WITHOUT ROWID;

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

-- ===== Indexes. Any row can be dropped and computed again. =====

-- rowid is the event's or the memory's id, and text is `index_text` of its words.
CREATE VIRTUAL TABLE event_index USING fts5(text, content = '', tokenize = 'unicode61');
CREATE VIRTUAL TABLE memory_index USING fts5(text, tokenize = 'unicode61');

CREATE TABLE vectors (
    digest BLOB PRIMARY KEY,  -- of the model's name and the text
    model TEXT NOT NULL,
    vector BLOB NOT NULL
);

-- ===== What keeps the derived rows current. =====

-- The memories whose records have changed since they were derived. The triggers below keep it.
CREATE TABLE underived (memory_id INTEGER NOT NULL);
CREATE TRIGGER lesson_added AFTER INSERT ON lessons BEGIN
    INSERT INTO underived VALUES (new.memory_id);
END;
CREATE TRIGGER lesson_changed AFTER UPDATE ON lessons BEGIN
    INSERT INTO underived VALUES (new.memory_id);
END;
CREATE TRIGGER citation_added AFTER INSERT ON citations BEGIN
    INSERT INTO underived VALUES (new.memory_id);
END;
CREATE TRIGGER citation_removed AFTER DELETE ON citations BEGIN
    INSERT INTO underived VALUES (old.memory_id);
END;
CREATE TRIGGER act_added AFTER INSERT ON acts BEGIN
    INSERT INTO underived VALUES (new.memory_id);
END;
CREATE TRIGGER act_changed AFTER UPDATE ON acts BEGIN
    INSERT INTO underived VALUES (new.memory_id);
END;
CREATE TRIGGER act_removed AFTER DELETE ON acts BEGIN
    INSERT INTO underived VALUES (old.memory_id);
END;
CREATE TRIGGER age_added AFTER INSERT ON ages WHEN new.faded BEGIN
    INSERT INTO underived VALUES (new.memory_id);
END;
CREATE TRIGGER age_changed AFTER UPDATE OF faded ON ages WHEN new.faded != old.faded BEGIN
    INSERT INTO underived VALUES (new.memory_id);
END;
CREATE TRIGGER doubt_changed AFTER UPDATE OF doubt ON events WHEN new.doubt != old.doubt BEGIN
    INSERT INTO underived SELECT memory_id FROM citations WHERE event_id = new.id
    UNION SELECT memory_id FROM lessons, json_each(event_ids) WHERE author = 'model' AND value = new.id;
END;
CREATE TRIGGER event_read AFTER INSERT ON journal_reads BEGIN
    INSERT INTO underived SELECT memory_id FROM citations WHERE event_id = new.event_id;
END;
CREATE TRIGGER event_unread AFTER DELETE ON journal_reads BEGIN
    INSERT INTO underived SELECT memory_id FROM citations WHERE event_id = old.event_id;
END;
CREATE TRIGGER memory_removed BEFORE DELETE ON memories BEGIN
    INSERT INTO underived SELECT id FROM memories WHERE superseded_by = old.id OR merged_into = old.id
    UNION SELECT old.merged_into WHERE old.merged_into IS NOT NULL;
END;

-- Counts the changes to memories, so that the daemon knows when its vectors are out of date.
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);
CREATE TRIGGER revision_on_update AFTER UPDATE OF summary, status, project_id ON memories BEGIN
    UPDATE revision SET number = number + 1;
END;
CREATE TRIGGER revision_on_delete AFTER DELETE ON memories BEGIN
    UPDATE revision SET number = number + 1;
END;
