-- A language model or an import named the entity, so the link cannot be worked out again from the memory.
ALTER TABLE links ADD COLUMN given INTEGER NOT NULL DEFAULT 0;
UPDATE links SET given = 1 WHERE memory_id IN (SELECT id FROM memories WHERE scribe IN ('model', 'import'));

-- The file was being changed when the lesson was taught.
ALTER TABLE links ADD COLUMN edited INTEGER NOT NULL DEFAULT 0;

-- For a file that the summary names: the paths in the repository, now or earlier, that the name fits. One a line.
ALTER TABLE links ADD COLUMN paths TEXT NOT NULL DEFAULT '';

-- When that file was first found to have left the repository. Review asks about it until the user has acted since.
ALTER TABLE links ADD COLUMN missing_at TEXT;
