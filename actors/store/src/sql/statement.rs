//! SQL that both databases understand, and our types as its values.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Epoch, Hash, NoteNo, Result, RunNo, SessionId, SessionKey, StoreError, TenantId, VersionNo};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Null,
    Integer(i64),
    Text(String),
    /// Text, which also says on whose behalf the statement runs.
    Tenant(TenantId),
    Blob(Arc<[u8]>),
}

pub(super) struct Statement {
    /// Its parameters are `$1`, `$2` and so on.
    pub(super) sql: &'static str,
    pub(super) values: Vec<Value>,
    pub(super) refusal: Option<StoreError>,
    on_behalf_of: Option<TenantId>,
}

pub(super) fn sql(sql: &'static str) -> Statement {
    Statement { sql, values: Vec::new(), refusal: None, on_behalf_of: None }
}

/// A statement whose `$1` and `$2` are a tenant and its session.
pub(super) fn in_session(key: &SessionKey, text: &'static str) -> Statement {
    sql(text).bind(&key.tenant).bind(key.session)
}

pub(super) fn to_json(record: &impl Serialize) -> String {
    serde_json::to_string(record).expect("records have only string keys")
}

/// A query of the node's own that ends with a column, which is to have one of the texts in a JSON array. It waits
/// with the local tenant's, where neither a hosted tenant nor a stranger can crowd it out.
macro_rules! among {
    ($store:expr, $query:expr, $array:literal) => {
        $crate::sql::statement::sql(match $store.database.system() {
            "sqlite" => concat!($query, " IN (SELECT value FROM json_each(", $array, "))"),
            _ => concat!($query, " IN (SELECT json_array_elements_text(", $array, "::text::json))"),
        })
        .on_behalf_of(Some($crate::TenantId::local()))
    };
}
pub(super) use among;

impl Statement {
    pub(super) fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    pub(super) fn bind_all(self, values: impl IntoIterator<Item: Into<Value>>) -> Self {
        values.into_iter().fold(self, Self::bind)
    }

    pub(super) fn bind_record(self, record: &impl Serialize) -> Self {
        self.bind(to_json(record))
    }

    /// Makes its transaction fail unless it returns a row.
    pub(super) fn or_refuse(self, refusal: StoreError) -> Self {
        Self { refusal: Some(refusal), ..self }
    }

    /// For one that has no tenant among its values.
    pub(super) fn on_behalf_of(self, tenant: Option<TenantId>) -> Self {
        Self { on_behalf_of: tenant, ..self }
    }

    pub(super) fn tenant(&self) -> Option<&TenantId> {
        let bound =
            self.values.iter().find_map(|value| if let Value::Tenant(id) = value { Some(id) } else { None });
        bound.or(self.on_behalf_of.as_ref())
    }

    /// The bytes of its long values.
    pub(super) fn size(&self) -> usize {
        let size = |value: &Value| match value {
            Value::Text(text) => text.len(),
            Value::Blob(bytes) => bytes.len(),
            Value::Null | Value::Integer(_) | Value::Tenant(_) => 0,
        };
        self.values.iter().map(size).sum()
    }

    pub(super) fn judge(&self, rows: Vec<Row>) -> Result<Vec<Row>> {
        self.refusal.clone().filter(|_| rows.is_empty()).map_or(Ok(rows), Err)
    }
}

/// Its columns are taken from left to right.
pub(super) struct Row(std::vec::IntoIter<Value>);

impl From<Vec<Value>> for Row {
    fn from(values: Vec<Value>) -> Self {
        Self(values.into_iter())
    }
}

impl Row {
    pub(super) fn into_values(self) -> Vec<Value> {
        self.0.collect()
    }

    pub(super) fn take<T: FromValue>(&mut self) -> Result<T> {
        let wrong =
            || StoreError::Corrupt(format!("a column does not hold a {}", std::any::type_name::<T>()));
        self.0.next().and_then(T::from_value).ok_or_else(wrong)
    }

    pub(super) fn record<T: DeserializeOwned>(&mut self) -> Result<T> {
        Ok(serde_json::from_str(&self.take::<String>()?)?)
    }
}

pub(super) trait FromValue: Sized {
    fn from_value(value: Value) -> Option<Self>;
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Option<Self> {
        if value == Value::Null { Some(None) } else { T::from_value(value).map(Some) }
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

macro_rules! into_values {
    ($($type:ty: |$this:ident| $value:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($this: $type) -> Self {
                $value
            }
        }
    )*};
}

into_values! {
    u64: |number| Self::Integer(number.try_into().unwrap_or(i64::MAX));
    u32: |number| Self::Integer(number.into());
    bool: |flag| Self::Integer(flag.into());
    Timestamp: |time| Self::Integer(time.as_microsecond());
    String: |text| Self::Text(text);
    &str: |text| Self::Text(text.into());
    Arc<[u8]>: |bytes| Self::Blob(bytes);
    &TenantId: |id| Self::Tenant(id.clone());
    SessionId: |id| id.to_string().into();
    Hash: |hash| hash.to_string().into();
    Epoch: |epoch| epoch.0.into();
    VersionNo: |number| number.0.into();
    NoteNo: |number| number.0.into();
    RunNo: |number| number.0.into();
}

macro_rules! from_values {
    ($($type:ty: $variant:ident($inner:ident) => $value:expr;)*) => {$(
        impl FromValue for $type {
            fn from_value(value: Value) -> Option<Self> {
                let Value::$variant($inner) = value else { return None };
                $value
            }
        }
    )*};
}

from_values! {
    u64: Integer(number) => number.try_into().ok();
    bool: Integer(number) => Some(number != 0);
    Timestamp: Integer(micros) => Self::from_microsecond(micros).ok();
    String: Text(text) => Some(text);
    Arc<[u8]>: Blob(bytes) => Some(bytes);
    TenantId: Text(id) => Some(Self::new(&id));
    Hash: Text(hash) => hash.parse().ok();
    SessionId: Text(id) => id.parse().ok();
    Epoch: Integer(number) => number.try_into().ok().map(Self);
    VersionNo: Integer(number) => number.try_into().ok().map(Self);
    NoteNo: Integer(number) => number.try_into().ok().map(Self);
}
