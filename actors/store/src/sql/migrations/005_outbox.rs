//! Webhooks, subscribers, and what is waiting to be sent to them.

use super::{Dialect, triggers};

const TABLES: &str = "
    CREATE TABLE webhooks (
        tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
        id         TEXT NOT NULL,
        events     TEXT NOT NULL, -- each between spaces
        is_enabled INTEGER NOT NULL,
        record     TEXT NOT NULL,
        PRIMARY KEY (tenant, id)
    ) STRICT;

    CREATE TABLE deliveries (
        tenant     TEXT NOT NULL,
        webhook    TEXT NOT NULL,
        id         TEXT NOT NULL,
        session    TEXT, -- null for a test, and for a session's deletion
        status     TEXT NOT NULL,
        failures   INTEGER NOT NULL DEFAULT 0,
        created_at INTEGER NOT NULL,
        due_at     INTEGER, -- null unless it is pending
        claim      INTEGER NOT NULL DEFAULT 0, -- until when a node has it
        log        TEXT NOT NULL DEFAULT '{}',
        record     TEXT NOT NULL,
        PRIMARY KEY (tenant, webhook, id),
        FOREIGN KEY (tenant, webhook) REFERENCES webhooks ON DELETE CASCADE,
        FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
    ) STRICT;
    CREATE INDEX deliveries_due ON deliveries (tenant, webhook, due_at, claim) WHERE due_at IS NOT NULL;
    CREATE INDEX deliveries_by_age ON deliveries (tenant, webhook, created_at, id);
    CREATE INDEX deliveries_by_session ON deliveries (tenant, session);

    CREATE TABLE subscribers (
        id         TEXT PRIMARY KEY,
        tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
        scope      TEXT NOT NULL, -- a guest's session, and empty for a member
        person     TEXT NOT NULL,
        viewer     TEXT REFERENCES viewers ON DELETE CASCADE,
        handles    TEXT NOT NULL, -- each between spaces
        state      TEXT NOT NULL,
        created_at INTEGER NOT NULL,
        claim      INTEGER NOT NULL DEFAULT 0, -- until when no other node may mail them
        record     TEXT NOT NULL,
        UNIQUE (tenant, scope, person)
    ) STRICT;
    CREATE INDEX subscribers_by_viewer ON subscribers (viewer);

    CREATE TABLE notices (
        tenant     TEXT NOT NULL,
        subscriber TEXT NOT NULL REFERENCES subscribers ON DELETE CASCADE,
        id         TEXT NOT NULL,
        session    TEXT NOT NULL,
        created_at INTEGER NOT NULL,
        claim      INTEGER, -- of the last batch that it was in
        record     TEXT NOT NULL,
        PRIMARY KEY (subscriber, id),
        FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
    ) STRICT;
    CREATE INDEX notices_by_session ON notices (tenant, session);

    -- They outlive their link, or revoking it would start the count afresh.
    CREATE TABLE invitations (
        tenant     TEXT NOT NULL REFERENCES tenants ON DELETE CASCADE,
        id         TEXT NOT NULL,
        address    TEXT NOT NULL, -- a hash
        link       TEXT NOT NULL,
        created_at INTEGER NOT NULL,
        PRIMARY KEY (tenant, id)
    ) STRICT;
    CREATE INDEX invitations_by_address ON invitations (address);";

pub(super) fn script(dialect: Dialect) -> String {
    [
        dialect.spell(TABLES),
        triggers::counting(dialect, "webhooks", &["record"]),
        triggers::counting(dialect, "deliveries", &["record", "log"]),
        triggers::counting(dialect, "subscribers", &["record", "handles"]),
        triggers::counting(dialect, "notices", &["record"]),
        triggers::counting(dialect, "invitations", &[]),
    ]
    .concat()
}
