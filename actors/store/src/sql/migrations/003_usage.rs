//! From here on the database itself keeps `tenants.bytes`, the size of all of a tenant's rows. Triggers
//! see every write, a cascade's too, so no query has to account for what it adds or removes.
//!
//! Like any migration this never changes. One that adds a table adds its triggers.

use super::Dialect;

/// About what a row's keys, small columns and index entries take.
const ROW_BYTES: u32 = 128;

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
    let (preparation, triggers): (_, fn(&str, &[&str]) -> String) = match dialect {
        Dialect::Sqlite => ("", sqlite_triggers),
        Dialect::Postgres => (FOR_POSTGRES, postgres_triggers),
    };
    let mut script = [preparation, &dialect.spell(FOR_BOTH)].concat();
    for (table, columns) in TABLES {
        let size = row_size(table, columns);
        script += &triggers(table, columns);
        script += &format!(
            "UPDATE tenants SET bytes = bytes + stored.total
             FROM (SELECT tenant, sum({size}) AS total FROM {table} GROUP BY tenant) AS stored
             WHERE stored.tenant = tenants.id;"
        );
    }
    script
}

fn row_size(row: &str, columns: &[&str]) -> String {
    let lengths = columns.iter().map(|column| format!(" + coalesce(octet_length({row}.{column}), 0)"));
    format!("({ROW_BYTES}{})", lengths.collect::<String>())
}

/// They measure the row in its table, because to name `OLD.content` would load all of it.
fn sqlite_triggers(table: &str, columns: &[&str]) -> String {
    let size = row_size(table, columns);
    let moments = [
        ("inserted", "AFTER INSERT", '+', "NEW"),
        ("updating", "BEFORE UPDATE", '-', "OLD"),
        ("updated", "AFTER UPDATE", '+', "NEW"),
        ("deleting", "BEFORE DELETE", '-', "OLD"),
    ];
    let trigger = |(name, moment, sign, row)| {
        format!(
            "CREATE TRIGGER {table}_{name} {moment} ON {table} BEGIN
                 UPDATE tenants SET bytes = bytes {sign} (SELECT {size} FROM {table} WHERE rowid = {row}.rowid)
                 WHERE id = {row}.tenant;
             END;"
        )
    };
    moments.map(trigger).concat()
}

/// Rows are written one at a time and removed in bulk, and each has the trigger that costs it least.
fn postgres_triggers(table: &str, columns: &[&str]) -> String {
    let [new, old, removed] = ["NEW", "OLD", "removed"].map(|row| row_size(row, columns));
    format!(
        "CREATE FUNCTION {table}_written() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN
             PERFORM grow({new} - CASE TG_OP WHEN 'UPDATE' THEN {old} ELSE 0 END);
             RETURN NULL;
         END $$;
         CREATE FUNCTION {table}_deleted() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN
             PERFORM grow(-coalesce(sum({removed}), 0)) FROM removed;
             RETURN NULL;
         END $$;
         CREATE TRIGGER written AFTER INSERT OR UPDATE ON {table}
             FOR EACH ROW EXECUTE FUNCTION {table}_written();
         CREATE TRIGGER deleted AFTER DELETE ON {table} REFERENCING OLD TABLE AS removed
             FOR EACH STATEMENT EXECUTE FUNCTION {table}_deleted();"
    )
}
