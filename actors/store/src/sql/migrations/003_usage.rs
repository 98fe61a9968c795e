//! From here on the database itself keeps `tenants.bytes`, the size of all of a tenant's rows. Triggers
//! see every write, a cascade's too, so no query has to account for what it adds or removes.
//!
//! Like any migration this never changes. One that adds a table adds its triggers.

use super::{Dialect, triggers};

/// Each table, with its columns that can be of any length.
const TABLES: [(&str, &[&str]); 13] = [
    ("audit", &["record"]),
    ("blob_users", &[]),
    ("blobs", &["content"]),
    ("credentials", &["record"]),
    ("events", &["record"]),
    ("notes", &["record"]),
    ("placements", &["record"]),
    ("receipts", &["record"]),
    ("runs", &["record"]),
    ("sessions", &["record", "head_reply"]),
    ("steps", &["record"]),
    ("versions", &["record", "edit", "content"]),
    ("viewers", &["record"]),
];

const FOR_BOTH: &str = "
    ALTER TABLE sessions DROP COLUMN bytes;
    ALTER TABLE tenants ADD COLUMN overdrafts INTEGER NOT NULL DEFAULT 0;
    UPDATE tenants SET bytes = 0;";

/// Each update of a row leaves a dead copy that the next must pass, so a transaction sums its growth in
/// a setting, and the writer adds that to the tenant once. A blob is inserted before its tenant's row is
/// locked, so its foreign key must not lock that row either.
const FOR_POSTGRES: &str = "
    CREATE FUNCTION growth() RETURNS BIGINT LANGUAGE sql STABLE AS $$
        SELECT coalesce(nullif(current_setting('agentic_html.growth', true), ''), '0')::BIGINT
    $$;
    CREATE FUNCTION grow(bytes BIGINT) RETURNS TEXT LANGUAGE sql AS $$
        SELECT set_config('agentic_html.growth', (growth() + bytes)::TEXT, true)
    $$;
    ALTER TABLE blobs ALTER CONSTRAINT blobs_tenant_fkey DEFERRABLE INITIALLY DEFERRED;";

pub(super) fn script(dialect: Dialect) -> String {
    let preparation = match dialect {
        Dialect::Sqlite => "",
        Dialect::Postgres => FOR_POSTGRES,
    };
    let mut script = [preparation, &dialect.spell(FOR_BOTH)].concat();
    for (table, columns) in TABLES {
        let size = triggers::row_size(table, columns);
        script += &triggers::counting(dialect, table, columns);
        script += &format!(
            "UPDATE tenants SET bytes = bytes + stored.total
             FROM (SELECT tenant, sum({size}) AS total FROM {table} GROUP BY tenant) AS stored
             WHERE stored.tenant = tenants.id;"
        );
    }
    script
}
