//! A tenant's rows, table by table, in pages that a gRPC client takes without raising its limits.

use std::{mem::discriminant, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::{
    SqlStore,
    blobs::WHOLE,
    statement::{Row, Value, sql},
    tables::{Table, tables},
};
use crate::*;

const PAGE_BYTES: usize = 2 << 20;
const ROWS_AT_ONCE: u32 = 200;

#[derive(Serialize, Deserialize)]
struct Cursor {
    table: String,
    /// The key of the last row that was given whole.
    after: Vec<Json>,
    /// How much of the next row's content was given.
    offset: usize,
}

fn json(value: &Value) -> Json {
    match value {
        Value::Integer(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::Tenant(id) => id.as_str().into(),
        Value::Null | Value::Blob(_) => Json::Null,
    }
}

impl Table {
    fn first_key(&self) -> Vec<Value> {
        self.key.iter().map(|(_, least)| least.clone()).collect()
    }

    fn read_key(&self, parts: &[Json]) -> Option<Vec<Value>> {
        let value =
            |part: &Json| part.as_i64().map(Value::Integer).or_else(|| part.as_str().map(Value::from));
        let key: Vec<_> = parts.iter().map(value).collect::<Option<_>>()?;
        key.iter().map(discriminant).eq(self.first_key().iter().map(discriminant)).then_some(key)
    }

    fn describe(&self, values: &[Value]) -> Result<Map<String, Json>> {
        let column = |(name, value): (&str, &Value)| {
            let mut json = match (name, value) {
                ("record" | "edit", Value::Text(text)) => serde_json::from_str(text)?,
                _ => json(value),
            };
            for pointer in self.secrets {
                json.pointer_mut(pointer).map(Json::take);
            }
            Ok((name.to_owned(), json))
        };
        self.names().zip(values).map(column).collect()
    }
}

/// The table, key and offset at which a page starts.
fn start(cursor: Option<&str>) -> Option<(usize, Vec<Value>, usize)> {
    let Some(cursor) = cursor else { return Some((0, tables()[0].first_key(), 0)) };
    let Cursor { table, after, offset } = serde_json::from_str(cursor).ok()?;
    let place = tables().iter().position(|known| known.name == table)?;
    Some((place, tables()[place].read_key(&after)?, offset))
}

pub(super) async fn page(
    store: &SqlStore,
    tenant: &TenantId,
    cursor: Option<&str>,
) -> Result<Option<ExportPage>> {
    let Some((mut place, mut after, mut offset)) = start(cursor) else { return Ok(None) };
    let (mut rows, mut room) = (Vec::new(), PAGE_BYTES);
    while let Some(table) = tables().get(place) {
        let query = sql(&table.page).bind(tenant).bind(ROWS_AT_ONCE);
        let found = store.read(query.bind_all(after.clone())).await?;
        if found.is_empty() {
            place += 1;
            (after, offset) = (tables().get(place).map(Table::first_key).unwrap_or_default(), 0);
        }
        for mut values in found.into_iter().map(Row::into_values) {
            let columns = table.describe(&values)?;
            values.truncate(table.key.len());
            let content = content_of(store, tenant, table, Row::from(values.clone())).await?;
            let rest = content.as_deref().map(|content| content.get(offset..).unwrap_or_default());
            let piece = rest.map(|rest| &rest[..rest.len().min(room)]);
            let (given, is_whole) =
                (piece.map_or(0, <[u8]>::len), piece.map(<[u8]>::len) == rest.map(<[u8]>::len));
            room = room.saturating_sub(given + serde_json::to_string(&columns)?.len());
            rows.push(ExportedRow {
                table: table.name,
                columns,
                content: piece.map(Into::into),
                offset: offset as u64,
            });
            (after, offset) = if is_whole { (values, 0) } else { (after, offset + given) };
            if room == 0 {
                let next =
                    Cursor { table: table.name.into(), after: after.iter().map(json).collect(), offset };
                return Ok(Some(ExportPage { rows, next: Some(serde_json::to_string(&next)?) }));
            }
        }
    }
    Ok(Some(ExportPage { rows, next: None }))
}

/// A version or a delta is given as the file that it is, and not as it is stored.
async fn content_of(
    store: &SqlStore,
    tenant: &TenantId,
    table: &Table,
    mut key: Row,
) -> Result<Option<Arc<[u8]>>> {
    match table.name {
        "versions" => {
            let session = SessionKey { tenant: tenant.clone(), session: key.take()? };
            Ok(store.content(&session, key.take()?).await?.map(Into::into))
        }
        "deltas" => {
            let session = SessionKey { tenant: tenant.clone(), session: key.take()? };
            store.blob_part(&session, key.take()?, WHOLE).await
        }
        "blobs" => {
            let hash = key.take()?;
            let user = sql("SELECT session FROM blob_users WHERE tenant = $1 AND hash = $2 LIMIT 1");
            let Some(session) = store.one(user.bind(tenant).bind(hash), Row::take).await? else {
                return Ok(None);
            };
            store.blob_part(&SessionKey { tenant: tenant.clone(), session }, hash, WHOLE).await
        }
        _ => Ok(None),
    }
}
