-- The prompts and failures that the language model has had its turn at.
CREATE TABLE journal_reads (
    event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    tokens INTEGER NOT NULL  -- what the event took of a call; 0 if it was passed over and never sent
);
INSERT OR IGNORE INTO journal_reads
SELECT events.id, 1 FROM requests JOIN events ON events.session_id = requests.session_id
WHERE state = 'answered' AND events.id BETWEEN first_event AND last_event
  AND (kind = 'prompt' OR outcome IN ('failed', 'hidden'));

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
INSERT INTO calls
SELECT id, (SELECT project_id FROM sessions WHERE id = session_id), at, state, input_tokens, output_tokens, dollars, error
FROM requests;
DROP TABLE requests;

-- The guard that the language model proposes for an entry. Only the user can switch it on.
CREATE TABLE proposed_guards (
    memory_id INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    kind TEXT NOT NULL,
    patterns TEXT NOT NULL,
    step TEXT NOT NULL
);
