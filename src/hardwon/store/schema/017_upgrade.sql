-- How far the rows that an earlier release wrote have been brought up to date. It has no row once they all are.
CREATE TABLE upgrade (step TEXT PRIMARY KEY, place TEXT NOT NULL);
INSERT INTO upgrade SELECT '', ''
WHERE EXISTS (SELECT 1 FROM projects) OR EXISTS (SELECT 1 FROM memories) OR EXISTS (SELECT 1 FROM note_files);
