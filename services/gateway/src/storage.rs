//! Where the data is kept: in the project's own folder, or in PostgreSQL.

use std::{io, path::Path};

use agentic_html_files::{DATA_FOLDER, DATABASE_FILE, data_folder};
use agentic_html_proto::v1::ErrorCode;
use agentic_html_session::app;
use agentic_html_store::{SqlStore, Store, StoreError};

use crate::CallError;

pub(crate) fn open_sqlite(project: &Path) -> Result<SqlStore, CallError> {
    let folder = data_folder(project).map_err(|error| unusable(&project.join(DATA_FOLDER), &error))?;
    Ok(SqlStore::open_sqlite(&folder.join(DATABASE_FILE))?)
}

pub(crate) async fn connect_postgres(url: &str, bucket: Option<&str>) -> Result<SqlStore, CallError> {
    let store =
        SqlStore::connect_postgres(url).await.map_err(|error| unreachable("--database-url", error))?;
    let Some(bucket) = bucket else { return Ok(store) };
    store.with_bucket(bucket).await.map_err(|error| unreachable("--bucket", error))
}

pub(crate) fn unreachable(setting: &str, error: StoreError) -> CallError {
    CallError::new(ErrorCode::Unavailable, format!("Cannot use `{setting}`: {error}."))
        .with(|details| details.parameter = Some(setting.into()))
}

pub(crate) fn unusable(folder: &Path, error: &io::Error) -> CallError {
    let code = match error.kind() {
        io::ErrorKind::StorageFull => ErrorCode::StorageFull,
        _ => ErrorCode::FileNotAccessible,
    };
    CallError::new(code, format!("Cannot use the folder {}: {error}.", folder.display()))
}

/// Looks through a project's database for damage, and describes it.
pub async fn check_database(project: &Path) -> Result<String, CallError> {
    let store = open_sqlite(project)?;
    store.check().await?;
    Ok(format!("SQLite, schema version {}, intact", store.schema_version()))
}

/// The origins of the running apps under review, each with whether it answers.
pub async fn check_dev_servers(project: &Path) -> Result<Vec<(String, bool)>, CallError> {
    let mut found = Vec::new();
    for (_, record) in open_sqlite(project)?.open_sessions().await? {
        if let Some(server) = record.dev_server() {
            found.push((server.origin(), app::connect(server).await.is_ok()));
        }
    }
    Ok(found)
}
