//! Our types as SQL values, and the shapes of query that recur.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row, ToSql};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Epoch, Hash, NoteNo, Result, RunNo, SessionId, StoreError, TenantId, VersionNo};

pub(super) trait Queries {
    /// Returns how many rows changed.
    fn change(&self, sql: &str, params: impl Params) -> Result<usize>;

    fn rows<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'row> TryFrom<&'row Row<'row>, Error = rusqlite::Error>;

    /// The first column of the first row.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>>;

    fn records<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        Ok(self.rows(sql, params)?.into_iter().map(|(Json(record),)| record).collect())
    }

    fn record<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.value(sql, params)?.map(|Json(record)| record))
    }
}

impl Queries for Connection {
    fn change(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn rows<T>(&self, sql: &str, params: impl Params) -> Result<Vec<T>>
    where
        T: for<'row> TryFrom<&'row Row<'row>, Error = rusqlite::Error>,
    {
        Ok(self.prepare_cached(sql)?.query_map(params, |row| T::try_from(row))?.collect::<Result<_, _>>()?)
    }

    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?)
    }
}

/// A record in a column.
pub(super) struct Json<T>(pub(super) T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
        let text = serde_json::to_string(&self.0);
        text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

macro_rules! column {
    ($($type:ty: |$this:ident| $write:expr, $read:expr;)*) => {$(
        impl ToSql for $type {
            fn to_sql(&self, column: Assign) -> rusqlite::Result<()> {
                let $this = self;
                $write.to_sql(column)
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                let read: fn(ValueRef<'_>) -> FromSqlResult<Self> = $read;
                read(value)
            }
        }
    )*};
}

column! {
    TenantId: |id| id.as_str(), |value| value.as_str().map(TenantId::new);
    SessionId: |id| id.to_string(), |value| value.as_str()?.parse().map_err(FromSqlError::other);
    Hash: |hash| hash.to_string(), |value| value.as_str()?.parse().map_err(FromSqlError::other);
    VersionNo: |number| number.0, |value| u32::column_result(value).map(VersionNo);
    NoteNo: |number| number.0, |value| u32::column_result(value).map(NoteNo);
    RunNo: |number| number.0, |value| u32::column_result(value).map(RunNo);
}

impl FromSql for Epoch {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        u64::column_result(value).map(Self)
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match (error.sqlite_error_code(), &error) {
            (Some(ErrorCode::DiskFull), _) => Self::Full,
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _)
            | (_, rusqlite::Error::FromSqlConversionFailure(..)) => Self::Corrupt(error.to_string()),
            _ => Self::Backend(error.to_string()),
        }
    }
}
