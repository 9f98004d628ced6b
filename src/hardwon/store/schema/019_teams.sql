-- The teammate whose row this is a copy of, or '' for one that was made here.
ALTER TABLE sessions ADD COLUMN received TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN received TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN received TEXT NOT NULL DEFAULT '';
ALTER TABLE threads ADD COLUMN received TEXT NOT NULL DEFAULT '';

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

-- A teammate's rule that a person has put in force for their own agents.
CREATE TABLE trusts (
    memory TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    person TEXT NOT NULL,
    proposal TEXT NOT NULL,  -- JSON of what the teammate has since made of it, `null` if they dropped it, or ''
    PRIMARY KEY (memory, person)
);
