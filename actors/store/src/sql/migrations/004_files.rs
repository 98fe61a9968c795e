//! A session holds many files.

use super::{Dialect, triggers};

const TABLES: &str = "
    CREATE TABLE joined_files (
        tenant  TEXT NOT NULL,
        session TEXT NOT NULL,
        number  INTEGER NOT NULL,
        record  TEXT NOT NULL,
        PRIMARY KEY (tenant, session, number),
        FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
    ) STRICT;

    CREATE TABLE deltas (
        tenant  TEXT NOT NULL,
        session TEXT NOT NULL,
        hash    TEXT NOT NULL,
        base    TEXT NOT NULL, -- an asset or an earlier delta of the session
        size    INTEGER NOT NULL, -- of the blob that it stands for
        content BLOB NOT NULL,
        PRIMARY KEY (tenant, session, hash),
        FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
    ) STRICT;";

pub(super) fn script(dialect: Dialect) -> String {
    [
        dialect.spell(TABLES),
        triggers::counting(dialect, "joined_files", &["record"]),
        triggers::counting(dialect, "deltas", &["content"]),
    ]
    .concat()
}
