ALTER TABLE journal_reads ADD COLUMN open_at INTEGER;

CREATE TABLE refusals (
    event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    first_call INTEGER NOT NULL,
    times INTEGER NOT NULL,
    alone INTEGER NOT NULL,
    most_in_a_call INTEGER NOT NULL
);

CREATE INDEX recalls_by_session ON recalls (session);

-- These users agreed to a model before it was shown instruction files.
INSERT INTO meta SELECT 'calls before consent', '1' WHERE EXISTS (SELECT 1 FROM calls);
