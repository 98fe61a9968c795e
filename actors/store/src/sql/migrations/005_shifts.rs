//! Notes whose elements a version only moved share one row, in place of a placement each.

use super::{Dialect, triggers};

const TABLE: &str = "
    CREATE TABLE shifts (
        tenant  TEXT NOT NULL,
        session TEXT NOT NULL,
        version INTEGER NOT NULL,
        record  TEXT NOT NULL,
        PRIMARY KEY (tenant, session, version),
        FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
    ) STRICT;";

pub(super) fn script(dialect: Dialect) -> String {
    dialect.spell(TABLE) + &triggers::counting(dialect, "shifts", &["record"])
}
