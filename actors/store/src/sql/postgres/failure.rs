//! What PostgreSQL's errors mean for a transaction, and for its caller.

use std::error::Error;

use deadpool_postgres::{
    HookError, PoolError,
    tokio_postgres::{
        self,
        error::{Severity, SqlState},
    },
};

use crate::StoreError;

/// The foreign key is that of a blob which one transaction took up while another removed it.
const CONFLICTS: [SqlState; 3] =
    [SqlState::T_R_DEADLOCK_DETECTED, SqlState::T_R_SERIALIZATION_FAILURE, SqlState::FOREIGN_KEY_VIOLATION];

/// What the functions of migration 5 raise.
pub(super) const REFUSED: &str = "AH001";
const TOO_MANY_SESSIONS: &str = "AH002";
const TOO_MANY_BYTES: &str = "AH003";
const TOO_LATE: &str = "AH004";
/// The class in which a pooler says that it has lost the server, perhaps after a COMMIT.
const CONNECTION_FAILURES: &str = "08";

pub(super) enum Failure {
    /// It was rolled back because of another transaction, and may well pass the next time.
    Conflict(StoreError),
    /// It was rolled back because of what it asked for.
    Refused(StoreError),
    /// It must not be run again. Mostly the connection failed, so that the outcome is unknown.
    Lost(StoreError),
}

impl From<Failure> for StoreError {
    fn from(failure: Failure) -> Self {
        let (Failure::Conflict(error) | Failure::Refused(error) | Failure::Lost(error)) = failure;
        error
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        match error.as_db_error() {
            Some(refusal) if CONFLICTS.contains(refusal.code()) => Self::Conflict(error.into()),
            Some(refusal) if refusal.code().code().starts_with(CONNECTION_FAILURES) => {
                Self::Lost(error.into())
            }
            // Each member of a group would wait as long again if it were run alone.
            Some(refusal) if *refusal.code() == SqlState::LOCK_NOT_AVAILABLE => Self::Lost(error.into()),
            Some(refusal) if refusal.parsed_severity() == Some(Severity::Error) => {
                Self::Refused(error.into())
            }
            _ => Self::Lost(error.into()),
        }
    }
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        // A server's error has details that quote rows, and they stay out of messages and logs.
        match (error.as_db_error(), error.source()) {
            (Some(refusal), _) if *refusal.code() == SqlState::DISK_FULL => Self::Full,
            (Some(refusal), _) => match refusal.code().code() {
                TOO_MANY_SESSIONS => Self::Quota("sessions"),
                TOO_MANY_BYTES => Self::Quota("bytes"),
                TOO_LATE => too_late(),
                _ => Self::Backend(refusal.message().into()),
            },
            (None, Some(cause)) => Self::Backend(format!("{error}: {cause}")),
            (None, None) => Self::Backend(error.to_string()),
        }
    }
}

impl From<PoolError> for StoreError {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Backend(error) | PoolError::PostCreateHook(HookError::Backend(error)) => error.into(),
            _ => no_connection(),
        }
    }
}

pub(super) fn no_connection() -> StoreError {
    StoreError::Backend("no connection to PostgreSQL could be had in time".into())
}

pub(super) fn no_answer() -> StoreError {
    StoreError::Backend("PostgreSQL did not answer in time".into())
}

pub(super) fn too_late() -> StoreError {
    StoreError::Backend("a transaction reached PostgreSQL too late, and was rolled back".into())
}
