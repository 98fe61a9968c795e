//! The triggers that count a table's rows towards `tenants.bytes`. Migrations use them, so what they
//! emit never changes.

use super::Dialect;

/// About what a row's keys, small columns and index entries take.
pub(in crate::sql) const ROW_BYTES: u32 = 128;

/// `columns` are those that can be of any length.
pub(super) fn counting(dialect: Dialect, table: &str, columns: &[&str]) -> String {
    match dialect {
        Dialect::Sqlite => sqlite_triggers(table, columns),
        Dialect::Postgres => postgres_triggers(table, columns),
    }
}

pub(super) fn row_size(row: &str, columns: &[&str]) -> String {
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
