-- A claim is now checked once and written as a memory, so what the grammar derived its memories from goes.
DROP TABLE claims;
DROP TABLE prompts_read;
DROP TABLE weighed;
CREATE TABLE former_standings AS SELECT memory, status FROM standings;
DROP TABLE standings;
-- How a memory that came from a claim stands.
CREATE TABLE standings (
    memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    status TEXT NOT NULL,  -- as learning left it: a memory with another has been changed by someone else
    reason TEXT NOT NULL,  -- why the check left it to a person, or ''
    conflicts TEXT NOT NULL,  -- the ids of the memories in its way, one on each line
    source TEXT NOT NULL DEFAULT '',  -- 'typed', 'noted' in a session, 'read' from the history; '' if never checked
    is_news INTEGER NOT NULL DEFAULT 0  -- 1 until the user has been told of it
);
INSERT INTO standings SELECT memory, status, '', '', '', 0 FROM former_standings;
DROP TABLE former_standings;
CREATE INDEX standings_to_announce ON standings (memory) WHERE is_news = 1;
-- What the grammar inferred and nobody confirmed stops being told.
UPDATE standings SET status = 'candidate' WHERE status = 'active' AND memory IN (
    SELECT id FROM memories m WHERE status = 'active' AND author <> 'user'
        AND NOT EXISTS (SELECT 1 FROM feedback f WHERE f.memory = m.id AND f.author = 'user' AND f.verdict = 'up')
        AND NOT EXISTS (SELECT 1 FROM gates g WHERE g.memory = m.id AND g.switch = 'firm'));
UPDATE memories SET status = 'candidate'
WHERE status = 'active' AND author <> 'user' AND id IN (SELECT memory FROM standings WHERE status = 'candidate');
