-- The indexes now hold stems. Opening the store fills them again.
DROP TABLE event_index;
DROP TABLE memory_index;
CREATE VIRTUAL TABLE event_index USING fts5(text, content = '', tokenize = 'unicode61');
CREATE VIRTUAL TABLE memory_index USING fts5(text, tokenize = 'unicode61');
INSERT OR REPLACE INTO meta VALUES ('indexes', 'empty');
