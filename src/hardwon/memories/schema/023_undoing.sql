-- How things stood when a memory was retired, so that it can be restored exactly.
CREATE TABLE retirements (
    retired TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,  -- that one, or one that it had replaced
    left_at DOUBLE PRECISION NOT NULL,  -- the `updated_at` that retiring gave it
    status TEXT NOT NULL,  -- this and the next are the memory's own, from before
    updated_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (retired, memory)
);
-- Past turns, commits and the like that a person has called wrong. They are not told unasked.
CREATE TABLE mutes (
    item TEXT NOT NULL,
    person TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    is_muted INTEGER NOT NULL,  -- 0 once it is undone, so that an older export does not mute it again
    PRIMARY KEY (item, person)
);
