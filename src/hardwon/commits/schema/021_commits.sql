-- The latest commits of each project's worktrees.
CREATE TABLE commits (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    clone TEXT NOT NULL,  -- the clone that it was read from, which alone can tell that it has been rewritten
    hash TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    text TEXT NOT NULL,  -- its message, masked and without trailers; '' if that says nothing, or may not be kept
    files TEXT NOT NULL,
    reverts TEXT NOT NULL,  -- the hash of the commit that it undoes, or ''
    explains INTEGER NOT NULL  -- whether it is a small change that gives its reason
);
CREATE INDEX commits_by_project ON commits (project, at);
CREATE INDEX commits_by_reverted ON commits (reverts);

-- What keeps failing is now worked out when it is asked for.
DROP TABLE concerns;
