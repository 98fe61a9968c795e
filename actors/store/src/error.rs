/// Why the store could not answer. A failed commit wrote nothing, unless it was `Backend`: then
/// the outcome is unknown, and the owner must read the session again.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StoreError {
    #[error("the session has a newer owner, or was deleted")]
    Fenced,
    #[error("another session follows this file")]
    FileTaken,
    #[error("a call with this idempotency key has already been committed")]
    DuplicateReceipt,
    #[error("the tenant does not exist")]
    NoTenant,
    #[error("the session does not exist")]
    NoSession,
    #[error("the key, link or sign-in was revoked")]
    Revoked,
    #[error("the key was rotated or revoked meanwhile")]
    KeyChanged,
    #[error("the tenant would have no admin left")]
    LastAdmin,
    #[error("the events up to {0} have expired")]
    CursorExpired(u64),
    #[error("the tenant has used up its quota of {0}")]
    Quota(&'static str),
    #[error("the disk that holds the database is full")]
    Full,
    #[error(
        "the database has schema version {found}, which needs a newer release of agentic-html; \
         this one knows versions up to {known}"
    )]
    SchemaTooNew { found: u32, known: u32 },
    #[error("the database is damaged: {0}")]
    Corrupt(String),
    #[error("the database failed: {0}")]
    Backend(String),
    #[error("the bucket for large files failed: {0}")]
    Bucket(String),
    #[error("Redis failed: {0}")]
    Coordination(String),
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Corrupt(format!("a record cannot be read: {error}"))
    }
}
