-- Each `record` is the JSON of the like-named type in `records/`. Other columns are keys, or
-- copies of the fields that a query needs. Times are microseconds since 1970, and flags 0 or 1.
-- This is SQLite's spelling, from which `Dialect::spell` makes PostgreSQL's.

CREATE TABLE tenants (
    id           TEXT PRIMARY KEY,
    last_seq     INTEGER NOT NULL DEFAULT 0,
    expired_seq  INTEGER NOT NULL DEFAULT 0,
    last_audit   INTEGER NOT NULL DEFAULT 0,
    sessions     INTEGER NOT NULL DEFAULT 0,
    bytes        INTEGER NOT NULL DEFAULT 0,
    max_sessions INTEGER,
    max_bytes    INTEGER,
    retention    TEXT, -- null until it is first set
    record       TEXT NOT NULL
) STRICT;
INSERT INTO tenants (id, record) VALUES ('local', '{"name":"local","created_at":"1970-01-01T00:00:00Z"}');

CREATE TABLE audit (
    tenant TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    seq    INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (tenant, seq)
) STRICT;

CREATE TABLE sessions (
    tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id         TEXT NOT NULL UNIQUE,
    epoch      INTEGER NOT NULL,
    bytes      INTEGER NOT NULL,
    file_path  TEXT,
    is_open    INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    record     TEXT NOT NULL,
    head_reply TEXT,
    PRIMARY KEY (tenant, id)
) STRICT;
CREATE UNIQUE INDEX sessions_by_file ON sessions (tenant, file_path) WHERE file_path IS NOT NULL;
CREATE INDEX sessions_by_update ON sessions (tenant, updated_at);

CREATE TABLE versions (
    tenant   TEXT NOT NULL,
    session  TEXT NOT NULL,
    number   INTEGER NOT NULL,
    parent   INTEGER,
    is_fork  INTEGER NOT NULL,
    is_delta INTEGER NOT NULL,
    record   TEXT NOT NULL,
    edit     TEXT,
    content  BLOB NOT NULL,
    PRIMARY KEY (tenant, session, number),
    FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
) STRICT;
CREATE INDEX versions_forked ON versions (tenant, session) WHERE is_fork = 1;

CREATE TABLE notes (
    tenant  TEXT NOT NULL,
    session TEXT NOT NULL,
    number  INTEGER NOT NULL,
    record  TEXT NOT NULL,
    PRIMARY KEY (tenant, session, number),
    FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
) STRICT;

CREATE TABLE placements (
    tenant  TEXT NOT NULL,
    session TEXT NOT NULL,
    note    INTEGER NOT NULL,
    version INTEGER NOT NULL,
    record  TEXT NOT NULL,
    PRIMARY KEY (tenant, session, note, version),
    FOREIGN KEY (tenant, session, note) REFERENCES notes ON DELETE CASCADE
) STRICT;

CREATE TABLE runs (
    tenant   TEXT NOT NULL,
    session  TEXT NOT NULL,
    number   INTEGER NOT NULL,
    deadline INTEGER, -- null once the run has ended
    record   TEXT NOT NULL,
    PRIMARY KEY (tenant, session, number),
    FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
) STRICT;
CREATE INDEX runs_by_deadline ON runs (deadline) WHERE deadline IS NOT NULL;

CREATE TABLE steps (
    tenant  TEXT NOT NULL,
    session TEXT NOT NULL,
    run     INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    record  TEXT NOT NULL,
    PRIMARY KEY (tenant, session, run, seq),
    FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
) STRICT;

CREATE TABLE blobs (
    tenant  TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    hash    TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (tenant, hash)
) STRICT;

CREATE TABLE blob_users (
    tenant  TEXT NOT NULL,
    session TEXT NOT NULL,
    hash    TEXT NOT NULL,
    purpose TEXT NOT NULL, -- asset, attachment or render
    at      INTEGER NOT NULL,
    PRIMARY KEY (tenant, session, hash, purpose),
    FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE,
    -- Fails one of two transactions that would take up a blob and delete it at the same time.
    FOREIGN KEY (tenant, hash) REFERENCES blobs DEFERRABLE INITIALLY DEFERRED
) STRICT;
CREATE INDEX blob_users_by_hash ON blob_users (tenant, hash);

CREATE TABLE credentials (
    secret     TEXT PRIMARY KEY,
    tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    id         TEXT NOT NULL,
    session    TEXT, -- of a share link
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    record     TEXT NOT NULL,
    FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
) STRICT;
CREATE INDEX credentials_by_id ON credentials (id);
CREATE INDEX credentials_by_session ON credentials (tenant, session);

CREATE TABLE viewers (
    secret     TEXT PRIMARY KEY,
    grant_host TEXT NOT NULL UNIQUE,
    credential TEXT REFERENCES credentials ON DELETE CASCADE,
    tenant     TEXT NOT NULL,
    session    TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    record     TEXT NOT NULL,
    FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
) STRICT;
CREATE INDEX viewers_by_session ON viewers (tenant, session);
CREATE INDEX viewers_by_credential ON viewers (credential);

-- The event and the receipt of a deletion outlive their session.
CREATE TABLE events (
    tenant  TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    seq     INTEGER NOT NULL,
    session TEXT NOT NULL,
    kind    TEXT NOT NULL,
    at      INTEGER NOT NULL,
    record  TEXT NOT NULL,
    PRIMARY KEY (tenant, seq)
) STRICT;
CREATE INDEX events_by_session ON events (tenant, session, seq);

CREATE TABLE receipts (
    tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
    key        TEXT NOT NULL,
    session    TEXT,
    expires_at INTEGER NOT NULL,
    record     TEXT NOT NULL,
    PRIMARY KEY (tenant, key)
) STRICT;
CREATE INDEX receipts_by_expiry ON receipts (expires_at);
