-- Deriving a memory now masks the values that look secret in what was mined.
INSERT INTO underived SELECT id FROM memories;
