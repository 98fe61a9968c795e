//! The tables that hold a tenant's data, for the work that treats them all alike.

use std::sync::LazyLock;

use super::statement::Value;

const IS_MORE_THAN_A_SOURCE: &str =
    "EXISTS (SELECT 1 FROM blob_users WHERE tenant = $1 AND hash = blobs.hash AND purpose <> 'source')";

pub(super) struct Table {
    pub(super) name: &'static str,
    /// What tells one of a tenant's rows from another, each with a value that comes before any.
    pub(super) key: Vec<(&'static str, Value)>,
    /// The other columns that an export holds.
    pub(super) columns: &'static [&'static str],
    /// The fields of its `record` that an export leaves out.
    pub(super) secrets: &'static [&'static str],
    /// The condition that a row must meet to be exported or copied.
    may_leave: &'static str,
    /// Reads the key and the columns of the rows of tenant `$1`: `$2` of them, after a key.
    pub(super) page: String,
    /// For a table whose rows belong to one session, and can be copied as they are.
    pub(super) copy: Option<CopyQueries>,
}

pub(super) struct CopyQueries {
    /// Reads the rows of tenant `$1` and session `$2`.
    pub(super) read: String,
    /// Takes a tenant, and then such a row.
    pub(super) insert: String,
}

impl Table {
    fn new(name: &'static str, key: Vec<(&'static str, Value)>, columns: &'static [&'static str]) -> Self {
        Self::filtered(name, key, columns, "TRUE")
    }

    fn filtered(
        name: &'static str,
        key: Vec<(&'static str, Value)>,
        columns: &'static [&'static str],
        may_leave: &'static str,
    ) -> Self {
        let order = key.iter().map(|(name, _)| *name).collect::<Vec<_>>();
        let (all, after, order) =
            ([&order, columns].concat().join(", "), parameters(3, key.len()), order.join(", "));
        let page = format!(
            "SELECT {all} FROM {name} WHERE tenant = $1 AND ({order}) > ({after}) AND {may_leave}
             ORDER BY {order} LIMIT $2"
        );
        Self { name, key, columns, secrets: &[], may_leave, page, copy: None }
    }

    /// `stored` are its columns that say how it is stored, which only a copy needs.
    fn of_session(self, stored: &[&str]) -> Self {
        let (name, all) = (self.name, self.names().chain(stored.iter().copied()).collect::<Vec<_>>());
        let (values, all) = (parameters(1, all.len() + 1), all.join(", "));
        let copy = CopyQueries {
            read: format!(
                "SELECT {all} FROM {name} WHERE tenant = $1 AND session = $2 AND {}",
                self.may_leave
            ),
            insert: format!("INSERT INTO {name} (tenant, {all}) VALUES ({values})"),
        };
        Self { copy: Some(copy), ..self }
    }

    pub(super) fn names<'a>(&self) -> impl Iterator<Item = &'a str> {
        self.key.iter().map(|(name, _)| *name).chain(self.columns.iter().copied())
    }
}

fn parameters(first: usize, count: usize) -> String {
    (first..first + count).map(|place| format!("${place}")).collect::<Vec<_>>().join(", ")
}

/// A table comes after those that it refers to.
pub(super) fn tables() -> &'static [Table] {
    static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
        let (text, number) = (|name| (name, Value::Text(String::new())), |name| (name, Value::Integer(-1)));
        let (session, record) = (|| text("session"), &["record"]);
        let access = Table::new("credentials", vec![text("id"), number("created_at")], record);
        vec![
            // Until `review_tokens.rs` has adopted it, a review's link has its session's record.
            Table { secrets: &["/secret", "/token", "/review/token"], ..access },
            // Slack's URLs are secrets.
            Table {
                secrets: &["/url", "/secret", "/old_secret"],
                ..Table::new("webhooks", vec![text("id")], record)
            },
            Table {
                secrets: &["/token", "/guest/viewer"],
                ..Table::new(
                    "subscribers",
                    vec![text("scope"), text("person")],
                    &["handles", "state", "record"],
                )
            },
            Table::new("audit", vec![number("seq")], record),
            // A session that has not changed since schema 1 still has its review's token.
            Table { secrets: &["/review/token"], ..Table::new("sessions", vec![text("id")], record) },
            Table::new("versions", vec![session(), number("number")], &["record", "edit"])
                .of_session(&["parent", "is_fork", "is_delta", "content"]),
            Table::new("notes", vec![session(), number("number")], record).of_session(&[
                "words",
                "need",
                "person_id",
                "person_name",
            ]),
            Table::new("placements", vec![session(), number("note"), number("version")], record)
                .of_session(&[]),
            Table::new("shifts", vec![session(), number("version")], record).of_session(&[]),
            Table { secrets: &["/token"], ..Table::new("runs", vec![session(), number("number")], record) }
                .of_session(&["deadline"]),
            Table::new("steps", vec![session(), number("run"), number("seq")], record).of_session(&[]),
            Table::new("joined_files", vec![session(), number("number")], record).of_session(&[]),
            Table::filtered("blobs", vec![text("hash")], &[], IS_MORE_THAN_A_SOURCE),
            Table::filtered(
                "blob_users",
                vec![session(), text("hash"), text("purpose")],
                &[],
                "purpose <> 'source'",
            )
            .of_session(&["at"]),
            Table::new("deltas", vec![session(), text("hash")], &[]).of_session(&["base", "size", "content"]),
            Table::new("events", vec![number("seq")], &["session", "record"]),
        ]
    });
    &TABLES
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        SqlStore,
        sql::statement::{Row, sql},
    };

    #[tokio::test]
    async fn no_table_escapes_an_export_and_no_column_a_copy() {
        let folder = tempfile::tempdir().unwrap();
        let store = SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap();
        let names = async |query| store.all(query, Row::take::<String>).await.unwrap();
        // The tenant's own row is exported apart, and the rest last only for days.
        let left_out = [
            "migrations",
            "tenants",
            "receipts",
            "viewers",
            "loose_objects",
            "deliveries",
            "notices",
            "invitations",
        ];
        for name in names(sql("SELECT name FROM sqlite_schema WHERE type = 'table'")).await {
            let table = tables().iter().find(|table| table.name == name);
            assert_eq!(table.is_none(), left_out.contains(&&*name), "add `{name}` to `tables`");
            let Some(copy) = table.and_then(|table| table.copy.as_ref()) else { continue };
            for column in names(sql("SELECT name FROM pragma_table_info($1)").bind(&*name)).await {
                assert!(
                    copy.insert.split(['(', ')', ',', ' ']).any(|word| word == column),
                    "{name}.{column}"
                );
            }
        }
    }
}
