-- Derived: a session that is still growing, and that learning takes up where it left off.
CREATE TABLE studies (
    session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    terms TEXT NOT NULL,  -- a hash of all that its tallies rest on, besides its events
    revision BIGINT NOT NULL,  -- the session's, for as long as each change to it has said where it begins
    changed_from DOUBLE PRECISION NOT NULL,  -- the time of the earliest event that has changed since the last reading
    began DOUBLE PRECISION NOT NULL,  -- when that reading did
    finished INTEGER NOT NULL
);
-- Derived: what the learners had made of a session's events, up to one of them.
CREATE TABLE tallies (
    session TEXT NOT NULL REFERENCES studies (session) ON DELETE CASCADE,
    events BIGINT NOT NULL,  -- how many
    at DOUBLE PRECISION NOT NULL,  -- of the last of them, as is `seq`
    seq BIGINT NOT NULL,
    data BLOB NOT NULL,  -- JSON, compressed with Zstandard
    PRIMARY KEY (session, events)
);
CREATE INDEX messages_by_session ON events (session, at, seq) WHERE kind <> 'tool';
CREATE INDEX other_calls_by_session ON events (session, tool) WHERE action = 'other';
CREATE INDEX interim_changes ON changes (session, path) WHERE seen = 0;
