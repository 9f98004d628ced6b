-- Where Hardwon composed a memory's text: a JSON list of the values that it used, so that nothing has to parse the text.
ALTER TABLE memories ADD COLUMN parts TEXT NOT NULL DEFAULT '[]';
-- 1 if `outgrown` is about a file that is gone, and not one that has changed.
ALTER TABLE memories ADD COLUMN file_gone INTEGER NOT NULL DEFAULT 0;
