-- The files of the sync folder that this store has written or taken in.
CREATE TABLE synced_files (
    name TEXT PRIMARY KEY,
    size BIGINT NOT NULL,
    is_sealed INTEGER NOT NULL,
    state TEXT NOT NULL,  -- 'held'; 'spoilt' while its rows are being written again; then 'gone'
    waits TEXT NOT NULL,  -- JSON: by table, the ids that some of its rows need and that have not arrived
    missed_at DOUBLE PRECISION NOT NULL  -- when it was first missing from the folder, or 0
);

-- The rows that those files hold, as hashes.
CREATE TABLE synced_rows (
    stamp BIGINT NOT NULL,  -- of the row
    file TEXT NOT NULL,
    words BIGINT NOT NULL,  -- of its key and its words alone
    item TEXT NOT NULL,  -- the session or output that it is part of, or ''
    PRIMARY KEY (stamp, file)
);
CREATE INDEX synced_rows_by_file ON synced_rows (file);

-- Which version of a session or an output is wholly in the folder.
CREATE TABLE synced_items (
    item TEXT PRIMARY KEY,
    version TEXT NOT NULL
);

-- The latest time that any machine has given a ruling, and a hash of what was ruled then.
CREATE TABLE synced_times (
    ruling TEXT PRIMARY KEY,
    latest DOUBLE PRECISION NOT NULL,
    gist TEXT NOT NULL
);
