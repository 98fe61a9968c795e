//! Why a command failed, whether the server said so or this process did.

use std::{fmt, io};

use agentic_html_catalog::{ApiError, read_reply};
use agentic_html_files::{FileError, ParseError};
use agentic_html_proto::v1::{Error, ErrorCode, ErrorDetails};
use serde::Deserialize;
use serde_json::Value as Json;

/// An error object. It stays JSON so that a newer server's codes and details pass through whole.
#[derive(Debug, Deserialize)]
pub struct Failure(pub Json);

impl Failure {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        ApiError::new(code, message).into()
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unavailable, message)
    }

    pub fn unreadable(cause: impl fmt::Display) -> Self {
        Self::new(ErrorCode::InternalError, format!("The server's reply cannot be read: {cause}"))
    }

    pub fn mcp_connection(error: impl fmt::Display) -> Self {
        Self::new(ErrorCode::InvalidParams, format!("The MCP connection failed: {error}."))
    }

    /// `attempt` completes "Could not …".
    pub fn io(attempt: &str, error: &io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let code = match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => ErrorCode::StorageFull,
            _ => ErrorCode::FileNotAccessible,
        };
        Self::new(code, format!("Could not {attempt}: {error}."))
    }

    pub fn code(&self) -> &str {
        self.0["code"].as_str().unwrap_or_default()
    }

    pub fn message(&self) -> &str {
        self.0["message"].as_str().unwrap_or_default()
    }

    pub fn details(&self) -> ErrorDetails {
        read_reply(&self.0).ok().and_then(|error: Error| error.details).unwrap_or_default()
    }

    /// Adds to the message.
    pub fn followed_by(mut self, more: &str) -> Self {
        self.0["message"] = format!("{}{more}", self.message()).into();
        self
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self(error.to_json())
    }
}

/// With the codes that a server gives for its own files.
impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        let message = error.to_string();
        let code = match error {
            FileError::Missing(_) => ErrorCode::PreviewFileNotFound,
            FileError::NotHtml(_)
            | FileError::NoPages(_)
            | FileError::Unusable(_, ParseError::Empty | ParseError::Binary) => {
                ErrorCode::PreviewInvalidFormat
            }
            FileError::Unusable(_, ParseError::TooLarge { .. }) => {
                return ApiError::limit("page_bytes", message).recode(ErrorCode::PreviewFileTooLarge).into();
            }
            FileError::Unusable(_, ParseError::TooDeep { .. }) => {
                return ApiError::limit("depth", message).into();
            }
            FileError::Unusable(_, ParseError::TooManyNodes { .. }) => {
                return ApiError::limit("nodes", message).into();
            }
            FileError::OutsideProject(_) => ErrorCode::Forbidden,
            FileError::ReadOnly(_) | FileError::Io(..) => ErrorCode::FileNotAccessible,
            FileError::DiskFull(_) => ErrorCode::StorageFull,
            FileError::BeingWritten(_) => ErrorCode::Unavailable,
        };
        Self::new(code, message)
    }
}
