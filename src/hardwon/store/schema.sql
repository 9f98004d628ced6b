-- Today's tables, for reading. Stores are made by the numbered files in the `schema` folders, and
-- `scripts/readable_schema.py` makes this file from those.
--
-- Times are seconds since the epoch. Unknown text is '', never NULL. Flags are 0 or 1.
-- Text ids are the same on every machine. Numbers (`number`, `seq`) are this store's own, and come from `counters`.


-- store/ ----------------------------------------------------------------------

CREATE TABLE hardwon_schema (
    version INTEGER NOT NULL
);

CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

-- How far the rows that an earlier release wrote have been brought up to date. It has no row once they all are.
CREATE TABLE upgrade (
    step TEXT PRIMARY KEY,
    place TEXT NOT NULL
);

-- How often the user has brought an id back after forgetting it. It is a count, so that no clock decides a deletion.
CREATE TABLE revivals (
    id TEXT PRIMARY KEY,
    times INTEGER NOT NULL
);

-- Ids and fingerprints that no import may bring back.
CREATE TABLE forgotten (
    id TEXT PRIMARY KEY,
    at DOUBLE PRECISION NOT NULL
);


-- capture/ --------------------------------------------------------------------

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number BIGINT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    root TEXT NOT NULL,
    remote TEXT NOT NULL,
    is_repository INTEGER NOT NULL
);

-- Each remote, clone and folder by which a project is known.
CREATE TABLE project_keys (
    key TEXT PRIMARY KEY,
    project TEXT NOT NULL
);
CREATE INDEX project_keys_by_project ON project_keys (project);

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

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    number BIGINT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    native_id TEXT NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    root TEXT NOT NULL,  -- its worktree: file names in its events are relative to this
    branch TEXT NOT NULL,
    title TEXT NOT NULL,
    parent TEXT NOT NULL,
    person TEXT NOT NULL DEFAULT '',  -- whose it is
    machine TEXT NOT NULL DEFAULT '',
    started_at DOUBLE PRECISION NOT NULL,
    last_at DOUBLE PRECISION NOT NULL,
    live_at DOUBLE PRECISION NOT NULL,  -- when a hook last heard from it
    ended_at DOUBLE PRECISION NOT NULL,
    revision BIGINT NOT NULL DEFAULT 1,  -- counts changes
    learned BIGINT NOT NULL DEFAULT 0,  -- the revision last learned from
    closed INTEGER NOT NULL DEFAULT 0,  -- whether it had ended by then
    moves INTEGER NOT NULL DEFAULT 0,  -- from one project to another
    -- The teammate whose row this is a copy of, or '' for one that was made here.
    received TEXT NOT NULL DEFAULT ''
);
CREATE INDEX sessions_to_learn ON sessions (started_at) WHERE learned < revision OR closed = 0;
CREATE INDEX sessions_by_project ON sessions (project, last_at);
CREATE INDEX sessions_by_native_id ON sessions (native_id);
CREATE INDEX sessions_by_person ON sessions (person, last_at);

CREATE TABLE events (
    seq BIGINT NOT NULL UNIQUE,
    id TEXT PRIMARY KEY,
    alias TEXT,  -- its second id, when a hook and the log gave different ones
    fingerprint TEXT,  -- of session and content, to pair those two
    seen INTEGER NOT NULL,  -- 1 by a hook, 2 in a log, 3 both
    session TEXT NOT NULL,
    kind TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    subagent TEXT NOT NULL,
    model TEXT NOT NULL,
    rejects TEXT NOT NULL,  -- the call that this prompt was typed to reject
    tool TEXT NOT NULL,
    action TEXT NOT NULL,
    status TEXT NOT NULL,
    exit_code BIGINT,
    hidden_failure INTEGER NOT NULL,
    error TEXT NOT NULL,
    files TEXT NOT NULL,  -- one on each line
    text TEXT NOT NULL,
    detail BLOB  -- a call's input, patch and output: JSON, compressed with Zstandard
);
CREATE INDEX events_by_session ON events (session, at, seq);
CREATE INDEX events_by_alias ON events (alias) WHERE alias IS NOT NULL;
CREATE INDEX events_by_fingerprint ON events (fingerprint) WHERE fingerprint IS NOT NULL;
-- Charts and lists over a span of time read this alone, and never the bulky rows.
CREATE INDEX events_by_time ON events (at, seq, session, kind, status);
CREATE INDEX failures_by_time ON events (at, seq) WHERE status = 'failed';
CREATE INDEX messages_by_session ON events (session, at, seq) WHERE kind <> 'tool';
CREATE INDEX other_calls_by_session ON events (session, tool) WHERE action = 'other';

-- Derived: what each session's tool calls showed. A project's fixes, procedures and map are worked out from these
-- alone, so the order in which sessions arrive does not matter.
CREATE TABLE findings (
    session TEXT NOT NULL,
    kind TEXT NOT NULL,  -- of the memories that it feeds
    key TEXT NOT NULL,
    data TEXT NOT NULL,  -- a JSON object
    PRIMARY KEY (session, kind, key)
);
CREATE INDEX findings_by_kind ON findings (kind);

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

-- How far each log has been read. `id` covers the machine and the path.
CREATE TABLE logs (
    id TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    stamp TEXT NOT NULL,
    events BIGINT NOT NULL,
    resume TEXT NOT NULL
);


-- index/ ----------------------------------------------------------------------

-- Derived: what search ranks. Only current memories have passages.
CREATE TABLE passages (
    seq INTEGER PRIMARY KEY,  -- INTEGER makes it the row id on SQLite, so that a block is one range of the table
    item TEXT NOT NULL,
    project BIGINT NOT NULL,  -- its number, or 0 for a global memory
    session BIGINT NOT NULL,  -- its number, or 0
    role INTEGER NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    value INTEGER NOT NULL,  -- how much it deserves a vector, from 0
    model TEXT NOT NULL,  -- of its vector, or '' while it has none
    entities BLOB NOT NULL,
    terms BLOB NOT NULL
);
CREATE INDEX passages_by_item ON passages (item);
CREATE INDEX passages_to_embed ON passages (model, value, at) WHERE value > 0;

-- Whole numbers from -127 to 127: a byte each on SQLite, and pgvector's `halfvec` on PostgreSQL.
CREATE TABLE vectors (
    passage INTEGER PRIMARY KEY,
    model TEXT NOT NULL,
    vector VECTOR NOT NULL
);

-- Derived: at most one row. A shared store has one embedding model, which only the one who chose it changes unasked.
CREATE TABLE vector_model (
    model TEXT PRIMARY KEY,
    chooser TEXT NOT NULL
);

-- A version changes whenever anything in its run of passages does, which tells every reader what to reload.
CREATE TABLE index_blocks (
    block BIGINT PRIMARY KEY,
    text_version TEXT NOT NULL,
    vector_version TEXT NOT NULL
);


-- told/ -----------------------------------------------------------------------

CREATE TABLE recalls (
    id TEXT PRIMARY KEY,
    at DOUBLE PRECISION NOT NULL,
    source TEXT NOT NULL,
    project TEXT NOT NULL,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,  -- the agent's own id
    paths TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    milliseconds DOUBLE PRECISION NOT NULL,
    query TEXT NOT NULL,
    text TEXT NOT NULL,
    -- In a shared store, these are shown to their own person alone: global notes, what agents were told, and model costs.
    person TEXT NOT NULL DEFAULT ''
);
CREATE INDEX recalls_by_time ON recalls (at);
CREATE INDEX recalls_by_session ON recalls (session);

CREATE TABLE recall_hits (
    recall TEXT NOT NULL REFERENCES recalls (id) ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    item TEXT NOT NULL,
    opened INTEGER NOT NULL,
    PRIMARY KEY (recall, rank)
);
CREATE INDEX recall_hits_by_item ON recall_hits (item);

-- Past turns, commits and the like that a person has called wrong. They are not told unasked.
CREATE TABLE mutes (
    item TEXT NOT NULL,
    person TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    is_muted INTEGER NOT NULL,  -- 0 once it is undone, so that an older export does not mute it again
    PRIMARY KEY (item, person)
);


-- outputs/ --------------------------------------------------------------------

-- Outputs that came through `run`, `compact` or `index`, or were too large for their event.
CREATE TABLE outputs (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    event TEXT REFERENCES events (id) ON DELETE CASCADE,  -- the agent's call that made it, once that is known
    at DOUBLE PRECISION NOT NULL,
    source TEXT NOT NULL,
    command TEXT NOT NULL,  -- for `index`, the file
    exit_code BIGINT,
    size BIGINT NOT NULL,
    lines BIGINT NOT NULL,
    digest TEXT NOT NULL,
    expired INTEGER NOT NULL DEFAULT 0,  -- its text has gone, and the row says that it ran
    -- In a shared store, each person's retention and `forget` cover their own, also where no session says whose they are.
    person TEXT NOT NULL DEFAULT ''
);
CREATE INDEX outputs_by_event ON outputs (event);

-- Written before their output's row, a few at a time, so that a huge one never holds the store for long.
CREATE TABLE output_chunks (
    output TEXT NOT NULL,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,  -- one Zstandard frame
    PRIMARY KEY (output, number)
);

-- Each shortening of an output, and each time that one was fetched back. Sizes are bytes.
CREATE TABLE compactions (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    item TEXT NOT NULL,
    way TEXT NOT NULL,
    whole BIGINT NOT NULL,
    before_size BIGINT NOT NULL,  -- what the agent would have been shown
    after_size BIGINT NOT NULL,
    -- In a shared store, each person's retention and `forget` cover their own, also where no session says whose they are.
    person TEXT NOT NULL DEFAULT ''
);
CREATE INDEX compactions_by_item ON compactions (item);


-- notes/ ----------------------------------------------------------------------

-- Derived: the Markdown files that users and their agents keep, a row for each file and for each of its sections.
CREATE TABLE note_files (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,  -- '' for a global note
    name TEXT NOT NULL,  -- from the top of the worktree, so that all worktrees share one row, or else machine and path
    machine TEXT NOT NULL,  -- where it was last read
    path TEXT NOT NULL,
    origin TEXT NOT NULL,  -- instructions, memory, mixed, or the entry of the `notes` setting that covers it
    stamp TEXT NOT NULL,
    problem TEXT NOT NULL,  -- why it could not be read
    -- In a shared store, these are shown to their own person alone: global notes, what agents were told, and model costs.
    person TEXT NOT NULL DEFAULT ''
);
CREATE INDEX note_files_by_project ON note_files (project);

CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    file TEXT NOT NULL REFERENCES note_files (id) ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,  -- of its words alone, so that forgetting covers its copies
    at DOUBLE PRECISION NOT NULL,  -- when its file was saved with these words
    heading TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX notes_by_file ON notes (file);


-- memories/ -------------------------------------------------------------------

CREATE TABLE memories (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,  -- '' for a global memory
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    author TEXT NOT NULL,  -- user, agent or learned
    person TEXT NOT NULL DEFAULT '',  -- whose word or work it first came from
    machine TEXT NOT NULL DEFAULT '',
    tags TEXT NOT NULL,  -- one on each line
    files TEXT NOT NULL,  -- the files that it is tied to, likewise
    created_at DOUBLE PRECISION NOT NULL,
    updated_at DOUBLE PRECISION NOT NULL,
    superseded_by TEXT NOT NULL,
    quality DOUBLE PRECISION NOT NULL,
    text TEXT NOT NULL,
    -- Derived from the anchors, such as 'cart.py is gone'. It is here so that recall needs no further query.
    outgrown TEXT NOT NULL DEFAULT '',
    restored_at DOUBLE PRECISION NOT NULL DEFAULT 0,  -- just after the retirement it undid
    -- The teammate whose row this is a copy of, or '' for one that was made here.
    received TEXT NOT NULL DEFAULT '',
    -- Where Hardwon composed a memory's text: a JSON list of the values that it used, so that nothing has to parse the text.
    parts TEXT NOT NULL DEFAULT '[]',
    -- 1 if `outgrown` is about a file that is gone, and not one that has changed.
    file_gone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX memories_by_project ON memories (project, status, updated_at);
CREATE INDEX memories_with_files ON memories (status) WHERE files <> '';
CREATE INDEX memories_by_successor ON memories (superseded_by);

CREATE TABLE evidence (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    event TEXT NOT NULL,
    session TEXT NOT NULL,  -- the agent's own id
    at DOUBLE PRECISION NOT NULL,
    quote TEXT NOT NULL,
    PRIMARY KEY (memory, event, session)
);
CREATE INDEX evidence_by_event ON evidence (event);

-- How a memory that came from a claim stands.
CREATE TABLE standings (
    memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    status TEXT NOT NULL,  -- as learning left it: a memory with another has been changed by someone else
    reason TEXT NOT NULL,  -- why the check left it to a person, or ''
    conflicts TEXT NOT NULL,  -- the ids of the memories in its way, one on each line
    source TEXT NOT NULL DEFAULT '',  -- 'typed', 'noted' in a session, 'read' from the history; '' if never checked
    is_news INTEGER NOT NULL DEFAULT 0  -- 1 until the user has been told of it
);
CREATE INDEX standings_to_announce ON standings (memory) WHERE is_news = 1;

-- How things stood when a memory was retired, so that it can be restored exactly.
CREATE TABLE retirements (
    retired TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,  -- that one, or one that it had replaced
    left_at DOUBLE PRECISION NOT NULL,  -- the `updated_at` that retiring gave it
    status TEXT NOT NULL,  -- this and the next are the memory's own, from before
    updated_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (retired, memory)
);

CREATE TABLE verdicts (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    at DOUBLE PRECISION NOT NULL,
    verdict TEXT NOT NULL,  -- 'accepted', 'edited' or 'rejected'
    PRIMARY KEY (memory, at)
);

-- When a memory is told unasked. Both columns are JSON objects.
CREATE TABLE triggers (
    memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    conditions TEXT NOT NULL,  -- keywords, patterns, tools and files
    origin TEXT NOT NULL,  -- of a lesson read from Markdown: what export needs to give the same file back
    changed_at DOUBLE PRECISION NOT NULL DEFAULT 0
);

-- Thumbs up and down. A mark with a `memory` judges that memory, and its `event` is then only the occasion.
CREATE TABLE feedback (
    id TEXT PRIMARY KEY,  -- of what is judged, who judges and the occasion, so that one occasion counts once
    verdict TEXT NOT NULL,  -- up or down
    memory TEXT REFERENCES memories (id) ON DELETE CASCADE,
    event TEXT REFERENCES events (id) ON DELETE CASCADE,
    project TEXT NOT NULL,
    session TEXT NOT NULL,  -- the agent's own id
    author TEXT NOT NULL,  -- user, agent or automatic
    note TEXT NOT NULL,
    tags TEXT NOT NULL,  -- one on each line
    context TEXT NOT NULL,  -- what was judged, in one line
    at DOUBLE PRECISION NOT NULL
);
CREATE INDEX feedback_by_memory ON feedback (memory);
CREATE INDEX feedback_by_event ON feedback (event);
CREATE INDEX feedback_by_project ON feedback (project, at);


-- tidying/ --------------------------------------------------------------------

-- Each change that `tidy` made, with what undoing it needs. One run shares its `at`.
CREATE TABLE tidyings (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    at DOUBLE PRECISION NOT NULL,
    problem TEXT NOT NULL,
    old_status TEXT NOT NULL,
    left_at DOUBLE PRECISION NOT NULL,  -- the memory's `updated_at` afterwards: with another, it has changed since
    kept TEXT NOT NULL,  -- the memory that took its place, or ''
    handed TEXT NOT NULL,  -- hashes of the evidence and tags that this one gained, one on each line
    undone INTEGER NOT NULL,
    PRIMARY KEY (memory, at)
);


-- gates/ ----------------------------------------------------------------------

-- A memory's executable form. A rule that could not be compiled has a row too, with no patterns.
CREATE TABLE gates (
    memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    source TEXT NOT NULL,  -- words, exact, thumb or rejection
    form TEXT NOT NULL,  -- JSON
    words TEXT NOT NULL,  -- the memory's text and author when this was made
    author TEXT NOT NULL,
    version INTEGER NOT NULL,  -- of the compiler
    since DOUBLE PRECISION NOT NULL,
    switch TEXT NOT NULL,  -- a person's ruling: off, firm, or ''
    replayed BIGINT NOT NULL,  -- how many earlier calls it was tried on, or -1 before that
    ordinary BIGINT NOT NULL,  -- how many of those it would have stopped, although nobody objected to them
    announced INTEGER NOT NULL,
    formed_at DOUBLE PRECISION NOT NULL DEFAULT 0,  -- when its first form was last replaced
    switched_at DOUBLE PRECISION NOT NULL DEFAULT 0  -- below 0 if an import switched it off
);

-- What gates did, and what people said of them. `confirmed` and `overridden` make up a gate's posterior.
CREATE TABLE gate_log (
    id TEXT PRIMARY KEY,
    gate TEXT REFERENCES gates (memory) ON DELETE CASCADE,  -- NULL when an agent was stopped from lifting one
    project TEXT NOT NULL,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,  -- the agent's own id
    at DOUBLE PRECISION NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL
);
CREATE INDEX gate_log_by_gate ON gate_log (gate, action);
CREATE INDEX gate_log_by_project ON gate_log (project, at);

-- Prompts whose feedback has been acted on. Learning reads a session again whenever it grows.
CREATE TABLE typed_thumbs (
    prompt TEXT PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE
);

-- A teammate's rule that a person has put in force for their own agents.
CREATE TABLE trusts (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    person TEXT NOT NULL,
    proposal TEXT NOT NULL,  -- JSON of what the teammate has since made of it, `null` if they dropped it, or ''
    PRIMARY KEY (memory, person)
);


-- teams/ ----------------------------------------------------------------------

-- The entries of a project's rules file, as the user last trusted them.
CREATE TABLE team_rules (
    memory TEXT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    entry TEXT NOT NULL,  -- JSON, or '' once its removal has been trusted
    trusted_at DOUBLE PRECISION NOT NULL
);

-- The repositories that the user has chosen to share. The choice holds for one database only.
CREATE TABLE shares (
    team TEXT NOT NULL,  -- a hash of the database's address
    remote TEXT NOT NULL,
    seen BIGINT NOT NULL,  -- the last change there that has been taken in
    PRIMARY KEY (team, remote)
);

-- What the team's database holds of each, as last seen.
CREATE TABLE shared_items (
    team TEXT NOT NULL,
    remote TEXT NOT NULL,
    person TEXT NOT NULL,
    item TEXT NOT NULL,
    stamp TEXT NOT NULL,  -- a hash of its content
    change BIGINT NOT NULL,
    sent TEXT NOT NULL,  -- which version of it this store sent, or '' if it sent none
    PRIMARY KEY (team, remote, item, person)
);


-- lessons/ --------------------------------------------------------------------

-- The trial: the first moment in a session at which a lesson was due, and whether it was then withheld.
CREATE TABLE exposures (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    withheld INTEGER NOT NULL,
    source TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (memory, session)
);
CREATE INDEX exposures_by_session ON exposures (session);

-- Derived: how each finished session went.
CREATE TABLE grades (
    session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    model TEXT NOT NULL,  -- the one that did most of the work
    repeated_errors INTEGER NOT NULL,
    corrections INTEGER NOT NULL,
    tests TEXT NOT NULL,  -- passed, failed, or '' when none were run
    score DOUBLE PRECISION NOT NULL
);


-- checkpoints/ ----------------------------------------------------------------

-- A checkpoint is a moment. Its text is composed from the events up to then, so it never quotes a forgotten one.
CREATE TABLE checkpoints (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    at DOUBLE PRECISION NOT NULL,
    cause TEXT NOT NULL,
    note TEXT NOT NULL
);
CREATE INDEX checkpoints_by_session ON checkpoints (session, at);


-- reflection/ -----------------------------------------------------------------

-- How far a model has read each session: the user's agent, or the configured one.
CREATE TABLE reflections (
    session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,
    through BIGINT NOT NULL DEFAULT 0,  -- the `seq` of the last event that was read
    revision BIGINT NOT NULL DEFAULT 0,  -- the session's, by then
    reader TEXT NOT NULL DEFAULT '',  -- 'agent' or 'llm'
    tries INTEGER NOT NULL DEFAULT 0,  -- calls since the last good answer
    retry_at DOUBLE PRECISION NOT NULL DEFAULT 0
);

-- What the configured model has cost. It names no session, so that forgetting one refunds nothing.
CREATE TABLE llm_calls (
    number BIGINT PRIMARY KEY,
    at DOUBLE PRECISION NOT NULL,
    settings TEXT NOT NULL,  -- a short hash: new settings do not wait out the failures of old ones
    tokens BIGINT NOT NULL,  -- the most that it could cost, until the service says what it did
    ended INTEGER NOT NULL,
    error TEXT NOT NULL,
    failures INTEGER NOT NULL,  -- in a row, with this one
    retry_at DOUBLE PRECISION NOT NULL,
    -- In a shared store, these are shown to their own person alone: global notes, what agents were told, and model costs.
    person TEXT NOT NULL DEFAULT ''
);
CREATE INDEX llm_calls_by_time ON llm_calls (at);


-- ledger/ ---------------------------------------------------------------------

-- One call's change to one file. Line hashes are in hexadecimal, with spaces between them.
CREATE TABLE changes (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    event TEXT NOT NULL REFERENCES events (id) ON DELETE CASCADE,
    seen INTEGER NOT NULL,  -- the event's at the time, since a log can bring a better patch than the hook did
    turn TEXT NOT NULL,  -- the event that opened it
    source TEXT NOT NULL,  -- edit or shell
    kind TEXT NOT NULL,  -- edit, write or delete
    path TEXT NOT NULL,
    old_path TEXT NOT NULL,
    sha_before TEXT,  -- NULL is unknown, and '' means that there was no file
    sha_after TEXT,
    added TEXT NOT NULL,
    removed TEXT NOT NULL,
    prior TEXT,  -- the lines that a write replaced, if a hook saw them
    patch TEXT NOT NULL  -- of a change made through the shell: an edit's is in its event
);
CREATE INDEX changes_by_session ON changes (session);
CREATE INDEX changes_by_event ON changes (event);
CREATE INDEX interim_changes ON changes (session, path) WHERE seen = 0;

-- What hooks saw of files, until learning has made changes of it.
CREATE TABLE sightings (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    data TEXT NOT NULL  -- a JSON object
);
CREATE INDEX sightings_by_session ON sightings (session);

-- A file that a memory is tied to, as it was when the memory was last said.
CREATE TABLE anchors (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    name TEXT NOT NULL,  -- as the memory has it
    said_at DOUBLE PRECISION NOT NULL,
    root TEXT NOT NULL,
    branch TEXT NOT NULL,
    path TEXT NOT NULL,  -- '' if the name fits no one file
    lines TEXT NOT NULL,  -- hashes of those that the memory is about
    stamp TEXT NOT NULL,  -- of the file at the last look
    verdict TEXT NOT NULL,
    PRIMARY KEY (memory, name)
);


-- tasks/ ----------------------------------------------------------------------

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    state TEXT NOT NULL,
    author TEXT NOT NULL,  -- "user", "agent", or "todo" while it only mirrors an agent's to-do list
    session TEXT NOT NULL,  -- the key of the session that last worked on it
    created_at DOUBLE PRECISION NOT NULL,
    updated_at DOUBLE PRECISION NOT NULL,
    title TEXT NOT NULL,
    next_action TEXT NOT NULL,
    blocker TEXT NOT NULL,
    depends_on TEXT NOT NULL,  -- ids, one on each line
    notes TEXT NOT NULL,
    file TEXT NOT NULL,  -- the name of its Markdown file
    file_version TEXT NOT NULL,  -- of what that said when it was last read or written
    other_keys TEXT NOT NULL,  -- its front matter that is not ours, as YAML
    -- The teammate whose row this is a copy of, or '' for one that was made here.
    received TEXT NOT NULL DEFAULT ''
);
CREATE INDEX tasks_by_project ON tasks (project, state);

CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    state TEXT NOT NULL,
    author TEXT NOT NULL,
    session TEXT NOT NULL,
    root TEXT NOT NULL,  -- the worktree in which it was last written
    created_at DOUBLE PRECISION NOT NULL,
    updated_at DOUBLE PRECISION NOT NULL,
    question TEXT NOT NULL,
    next_action TEXT NOT NULL,
    conclusion TEXT NOT NULL,
    hypotheses TEXT NOT NULL,  -- JSON: a thread is always read and written whole
    -- The teammate whose row this is a copy of, or '' for one that was made here.
    received TEXT NOT NULL DEFAULT ''
);
CREATE INDEX threads_by_project ON threads (project, state);


-- retention/ ------------------------------------------------------------------

-- This store's own: all events up to `seq` had been stored by `at`. Retention counts from then.
CREATE TABLE watermarks (
    seq BIGINT PRIMARY KEY,
    at DOUBLE PRECISION NOT NULL
);


-- commits/ --------------------------------------------------------------------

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


-- syncing/ --------------------------------------------------------------------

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
