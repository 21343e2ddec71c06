-- Why a prompt can be at most a suggestion: 'rewound' or 'scripted'. Empty for the person's own, standing words.
ALTER TABLE events ADD COLUMN doubt TEXT NOT NULL DEFAULT '';

-- When the language model's entry is needed: session, file, command, error or topic. Null for other memories.
ALTER TABLE memories ADD COLUMN moment TEXT;

-- Why the memory is only a suggestion. Empty once it is confirmed.
ALTER TABLE memories ADD COLUMN held_because TEXT NOT NULL DEFAULT '';

-- Two current memories that may contradict each other. Recall states the newer first, and review lists the pair.
CREATE TABLE conflicts (
    newer_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    older_id INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    reason TEXT NOT NULL,
    PRIMARY KEY (newer_id, older_id)
) WITHOUT ROWID;
CREATE INDEX conflicts_by_older ON conflicts (older_id);

-- Sentences and failures that may be occurrences of a lesson. Mining groups these, and reads no event to do so.
DROP TABLE candidates;
CREATE TABLE candidates (
    event_id INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    rank INTEGER NOT NULL,  -- orders the candidates of a session
    text TEXT NOT NULL,
    features BLOB NOT NULL,  -- 16-bit floats, named in mining/offline/features.py
    summary TEXT NOT NULL,  -- what a memory that quotes this one would say
    held_because TEXT NOT NULL,  -- why that could only be a suggestion
    topic TEXT NOT NULL,  -- this, the signature and the remedy are empty unless the event is a failure
    signature TEXT NOT NULL,
    remedy TEXT NOT NULL,
    PRIMARY KEY (event_id, rank)
) WITHOUT ROWID;
