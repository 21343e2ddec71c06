-- Turns each memory into the revisions that lead to it. schema.sql explains the tables.

CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    uid TEXT NOT NULL,
    group_id TEXT NOT NULL,
    at TEXT NOT NULL,
    author TEXT NOT NULL,
    state TEXT NOT NULL,
    other_id INTEGER REFERENCES memories ON DELETE SET NULL,
    text TEXT NOT NULL,
    hold TEXT NOT NULL,
    waits TEXT NOT NULL,
    kind TEXT NOT NULL,
    trigger TEXT,
    project_id INTEGER REFERENCES projects ON DELETE SET NULL,
    probability REAL NOT NULL,
    key TEXT,
    signature TEXT,
    moment TEXT,
    cue TEXT NOT NULL,
    steps TEXT NOT NULL,
    said_at TEXT NOT NULL,
    event_ids TEXT NOT NULL,
    UNIQUE (memory_id, uid)
);
CREATE INDEX lessons_by_other ON lessons (other_id) WHERE other_id IS NOT NULL;

CREATE TABLE citations (
    memory_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    chunk TEXT NOT NULL,
    PRIMARY KEY (memory_id, event_id)
) WITHOUT ROWID;
CREATE INDEX citations_by_event ON citations (event_id);
INSERT INTO citations SELECT * FROM sources;

-- Each memory as its scribe left it: where the user has acted, that is its row in `originals`.
CREATE TEMP TABLE proposed AS
SELECT id, uid, created_at, origin, trigger, key, signature, moment, first_seen, last_seen, touched_at, merged_into,
       iif(origin = 'mined', iif(coalesce(scribe, 'legacy') = 'legacy', 'offline', scribe), origin) AS author,
       coalesce(o.summary, m.summary) AS text, coalesce(o.probability, m.probability) AS probability,
       coalesce(o.status, m.status) AS status, iif(o.memory_id, o.superseded_by, m.superseded_by) AS successor,
       iif(m.scoped AND o.memory_id, o.project_id, m.project_id) AS project_id,
       CASE WHEN origin = 'user' THEN ''
            WHEN origin = 'agent' THEN 'agent'
            WHEN coalesce(o.confirmed, m.confirmed)
                THEN iif(touched_at IS NULL AND m.summary LIKE 'Repeated request: %', 'unreviewed', '')
            ELSE CASE coalesce(o.held_because, m.held_because)
                WHEN 'a teammate shared it' THEN 'shared'
                WHEN 'a teammate shared it, and it recommends a destructive step' THEN 'shared destructive'
                WHEN 'an earlier version of miner worded it' THEN 'earlier version'
                WHEN 'the language model is waiting to see whether it comes up again' THEN 'watched'
                WHEN 'it orders a step that cannot be undone' THEN 'destructive'
                WHEN 'it rests on words that were rewound, or that a program may have typed' THEN 'doubted'
                WHEN 'its sources do not bear its words out' THEN 'unsupported'
                ELSE 'unreviewed' END
       END AS hold
FROM memories AS m LEFT JOIN originals AS o ON o.memory_id = m.id;

-- The first revision, then a merge or a language model's retirement, then a reversal that the model was refused.
INSERT INTO lessons (memory_id, uid, group_id, at, author, state, other_id, text, hold, waits, kind, trigger, project_id,
                     probability, key, signature, moment, cue, steps, said_at, event_ids)
SELECT id, uid || ' ' || step || ' ' || last_seen, uid || ' ' || step, created_at, iif(step = 3, 'model', author), state,
       other_id, text, hold, iif(step = 3, 'uncited', ''), iif(trigger = 'recovery', 'fix', 'rule'), trigger, project_id,
       probability, key, signature, moment, '', '', iif(origin = 'user', first_seen, last_seen),
       (SELECT json_group_array(event_id) FROM sources WHERE memory_id = id AND step = 1)
FROM proposed JOIN (
    SELECT id, 1 AS step, iif(status = 'withdrawn', 'withdrawn', 'keep') AS state, NULL AS other_id FROM proposed
    UNION ALL SELECT id, 2, 'merged', merged_into FROM proposed WHERE status = 'merged'
    UNION ALL SELECT id, 2, 'retired', successor FROM proposed
              WHERE status = 'superseded' AND author IN ('model', 'import', 'retained')
    UNION ALL SELECT older_id, 3, 'retired', max(newer_id) FROM conflicts
              WHERE reason = 'the language model sees a reversal' GROUP BY older_id
) USING (id) ORDER BY id, step;

DROP TRIGGER acts_follow_a_merge;
ALTER TABLE acts ADD COLUMN revision_uid TEXT;
UPDATE acts SET revision_uid = (
    SELECT uid FROM lessons WHERE memory_id = acts.memory_id AND waits = '' ORDER BY id DESC LIMIT 1);

-- Format 1 counted agents' votes without recording them.
WITH RECURSIVE unrecorded (id, uid, at, remaining) AS (
    SELECT id, uid, created_at, votes - (SELECT coalesce(sum(vote), 0) FROM acts
                                         WHERE memory_id = memories.id AND kind = 'vote' AND undone_at IS NULL)
    FROM memories WHERE status != 'merged'
    UNION ALL SELECT id, uid, at, remaining - iif(remaining > 0, 1, -1) FROM unrecorded WHERE remaining != 0
)
INSERT OR IGNORE INTO acts (uid, group_id, memory_id, kind, at, origin, text, vote)
SELECT uid || ' vote ' || remaining, uid || ' vote ' || remaining, id, 'vote', at, 'agent', '', iif(remaining > 0, 1, -1)
FROM unrecorded WHERE remaining != 0;

ALTER TABLE ages ADD COLUMN faded INTEGER NOT NULL DEFAULT 0;
INSERT INTO ages SELECT id, 'ephemeral', 0, 0.25, '', 1 FROM memories WHERE status = 'archived'
ON CONFLICT DO UPDATE SET faded = 1;

-- A recall that gave only a memory's id told the agent nothing.
DELETE FROM recalls WHERE shown = 'name' AND id NOT IN (SELECT recall_id FROM acts WHERE recall_id IS NOT NULL);
ALTER TABLE recalls DROP COLUMN shown;

CREATE TABLE new_memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uid TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    kind TEXT NOT NULL DEFAULT 'rule',
    trigger TEXT,
    origin TEXT NOT NULL DEFAULT 'mined',
    scribe TEXT,
    status TEXT NOT NULL DEFAULT 'withdrawn',
    hold TEXT NOT NULL DEFAULT '',
    confirmed INTEGER GENERATED ALWAYS AS (hold = ''),
    withheld TEXT NOT NULL DEFAULT 'withdrawn',
    project_id INTEGER REFERENCES projects ON DELETE CASCADE,
    probability REAL NOT NULL DEFAULT 0,
    votes INTEGER NOT NULL DEFAULT 0,
    user_votes INTEGER NOT NULL DEFAULT 0,
    sessions INTEGER NOT NULL DEFAULT 0,
    kept INTEGER NOT NULL DEFAULT 0,
    pinned INTEGER NOT NULL DEFAULT 0,
    edited INTEGER NOT NULL DEFAULT 0,
    scoped INTEGER NOT NULL DEFAULT 0,
    key TEXT,
    signature TEXT,
    moment TEXT,
    cue TEXT NOT NULL DEFAULT '',
    steps TEXT NOT NULL DEFAULT '',
    superseded_by INTEGER REFERENCES memories ON DELETE SET NULL,
    merged_into INTEGER REFERENCES memories ON DELETE SET NULL,
    proposal_id INTEGER,
    first_seen TEXT NOT NULL DEFAULT '',
    last_seen TEXT NOT NULL DEFAULT '',
    touched_at TEXT
);
INSERT INTO sqlite_sequence SELECT 'new_memories', seq FROM sqlite_sequence WHERE name = 'memories';
INSERT INTO new_memories (id, uid, created_at, summary, kind, trigger, origin, scribe, status, hold, project_id,
                          probability, votes, user_votes, sessions, kept, pinned, edited, scoped, key, signature, moment,
                          superseded_by, merged_into, first_seen, last_seen, touched_at)
SELECT id, m.uid, m.created_at, summary, iif(m.trigger = 'recovery', 'fix', 'rule'), m.trigger, m.origin,
       iif(m.origin = 'mined', author, NULL), m.status, iif(confirmed AND m.touched_at IS NOT NULL, '', hold),
       m.project_id, m.probability, votes, user_votes, sessions,
       id IN (SELECT memory_id FROM acts WHERE kind IN ('add', 'edit', 'confirm', 'pin') AND undone_at IS NULL),
       pinned, edited, scoped, m.key, m.signature, m.moment, superseded_by, m.merged_into, m.first_seen, m.last_seen,
       m.touched_at
FROM memories AS m JOIN proposed USING (id);
UPDATE new_memories SET withheld = CASE WHEN status != 'active' THEN status WHEN hold != '' THEN 'suggestion'
                                        WHEN user_votes < 0 AND NOT pinned THEN 'voted down' ELSE '' END;
DROP TABLE proposed;
DROP TABLE originals;
DROP TABLE memories;
ALTER TABLE new_memories RENAME TO memories;
CREATE INDEX memories_by_project ON memories (project_id, status);
CREATE INDEX memories_by_key ON memories (key) WHERE key IS NOT NULL;
CREATE INDEX memories_by_signature ON memories (signature) WHERE signature IS NOT NULL;
CREATE INDEX routines ON memories (project_id) WHERE kind = 'routine';
CREATE INDEX memories_by_successor ON memories (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX memories_by_survivor ON memories (merged_into) WHERE merged_into IS NOT NULL;
CREATE TRIGGER memory_leaves_index AFTER DELETE ON memories BEGIN
    DELETE FROM memory_index WHERE rowid = old.id;
END;
CREATE TRIGGER revision_on_update AFTER UPDATE OF summary, status, project_id ON memories BEGIN
    UPDATE revision SET number = number + 1;
END;
CREATE TRIGGER revision_on_delete AFTER DELETE ON memories BEGIN
    UPDATE revision SET number = number + 1;
END;
CREATE TRIGGER recalls_follow_a_merge AFTER UPDATE OF merged_into ON memories WHEN new.merged_into IS NOT NULL BEGIN
    UPDATE OR IGNORE recalls SET memory_id = new.merged_into WHERE memory_id = old.id;
END;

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
-- The rows above are as the last release left them. The next pass or act derives them by today's rules.
INSERT INTO underived SELECT id FROM memories;

DROP TABLE IF EXISTS _sqlite_migrations;
