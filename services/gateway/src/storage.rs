//! Where the data is kept: in the project's own folder, or in PostgreSQL.

use std::{
    fs::{self, DirBuilder},
    io,
    path::{Path, PathBuf},
};

use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::{SqlStore, StoreError};

use crate::ApiError;

/// At the top of a project.
pub const DATA_FOLDER: &str = ".html-editor";
/// In the [`data_folder`].
pub const DATABASE_FILE: &str = "sessions.db";

/// Where a project's server keeps its data, made if need be. Only its owner can read it.
///
/// The rest of `.html-editor/` may hold another tool's files, which are left alone.
pub fn data_folder(project: &Path) -> io::Result<PathBuf> {
    let outer = project.join(DATA_FOLDER);
    let folder = outer.join("service");
    fs::create_dir_all(&outer)?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder)?;

    for (ignore_file, rules) in [(outer, "/.gitignore\n/service/\n"), (folder.clone(), "*\n")] {
        let ignore_file = ignore_file.join(".gitignore");
        if ignore_file.symlink_metadata().is_err() {
            fs::write(ignore_file, rules)?;
        }
    }
    Ok(folder)
}

pub(crate) fn open_sqlite(project: &Path) -> Result<SqlStore, ApiError> {
    let folder = data_folder(project).map_err(|error| unusable(&project.join(DATA_FOLDER), &error))?;
    Ok(SqlStore::open_sqlite(&folder.join(DATABASE_FILE))?)
}

pub(crate) async fn connect_postgres(url: &str) -> Result<SqlStore, ApiError> {
    SqlStore::connect_postgres(url).await.map_err(|error| unreachable("--database-url", error))
}

pub(crate) fn unreachable(setting: &str, error: StoreError) -> ApiError {
    ApiError::new(ErrorCode::Unavailable, format!("Cannot use `{setting}`: {error}."))
        .with(|details| details.parameter = Some(setting.into()))
}

pub(crate) fn unusable(folder: &Path, error: &io::Error) -> ApiError {
    let code = match error.kind() {
        io::ErrorKind::StorageFull => ErrorCode::StorageFull,
        _ => ErrorCode::FileNotAccessible,
    };
    ApiError::new(code, format!("Cannot use the folder {}: {error}.", folder.display()))
}

/// Looks through a project's database for damage, and describes it.
pub async fn check_database(project: &Path) -> Result<String, ApiError> {
    let store = open_sqlite(project)?;
    store.check().await?;
    Ok(format!("SQLite, schema version {}, intact", store.schema_version()))
}
