-- A project that was merged into `project`, as it was until then.
CREATE TABLE project_merges (
    id TEXT NOT NULL,
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    root TEXT NOT NULL,
    remote TEXT NOT NULL,
    is_repository INTEGER NOT NULL,
    reason TEXT NOT NULL,
    last_session BIGINT NOT NULL  -- the highest number that a session had by then
);

-- Where something that `project` holds came from, so that a split knows what goes with which part.
CREATE TABLE origins (
    origin TEXT NOT NULL,  -- the id of a project that was merged, or the key of the clone in which it was written
    item TEXT NOT NULL,  -- an id or a key
    project TEXT NOT NULL,
    PRIMARY KEY (origin, item)
);
CREATE INDEX origins_by_project ON origins (project);
