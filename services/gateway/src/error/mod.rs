//! Why a call was refused, whichever crate refused it.

mod accounts;
mod notifications;
mod session;

use std::fmt;

use agentic_html_catalog::{ApiError, Command};
use agentic_html_proto::v1::{self, ErrorCode, ErrorDetails};

use crate::present::FILE_TROUBLE_FOR_GUESTS;

/// An [`ApiError`] on its way to the caller. The errors of the crates below convert into it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{error}")]
pub struct CallError {
    error: ApiError,
    /// Its message names a path on the server's machine.
    names_a_path: bool,
}

impl CallError {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        ApiError::new(code, message).into()
    }

    pub(crate) fn invalid(parameter: &str, fault: impl fmt::Display) -> Self {
        ApiError::invalid(parameter, fault).into()
    }

    pub(crate) fn limit(name: &str, message: impl Into<String>) -> Self {
        ApiError::limit(name, message).into()
    }

    pub(crate) fn request_too_large(limit: usize) -> Self {
        let message =
            format!("The limit `request_bytes` is {limit}. Send large assets in pieces, with put_assets.");
        Self::limit("request_bytes", message)
    }

    pub(crate) fn with(self, fill: impl FnOnce(&mut ErrorDetails)) -> Self {
        Self { error: self.error.with(fill), ..self }
    }

    pub(crate) fn recode(self, code: ErrorCode) -> Self {
        Self { error: self.error.recode(code), ..self }
    }

    /// Each command has its own code for a session or version that does not exist.
    pub(crate) fn raised_by(self, command: &Command) -> Self {
        match self.code() {
            ErrorCode::VersionNotFound | ErrorCode::PreviewSessionNotFound => self.recode(command.not_found),
            _ => self,
        }
    }

    pub(crate) fn without_paths(self) -> Self {
        if self.names_a_path { Self::new(self.code(), FILE_TROUBLE_FOR_GUESTS) } else { self }
    }

    pub fn code(&self) -> ErrorCode {
        self.error.code()
    }
}

impl AsRef<ApiError> for CallError {
    fn as_ref(&self) -> &ApiError {
        &self.error
    }
}

impl From<ApiError> for CallError {
    fn from(error: ApiError) -> Self {
        Self { error, names_a_path: false }
    }
}

impl From<CallError> for ApiError {
    fn from(refusal: CallError) -> Self {
        refusal.error
    }
}

impl From<CallError> for v1::Error {
    fn from(refusal: CallError) -> Self {
        refusal.error.into()
    }
}

impl From<CallError> for tonic::Status {
    fn from(refusal: CallError) -> Self {
        refusal.error.into()
    }
}
