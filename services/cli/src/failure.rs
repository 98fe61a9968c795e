//! Why a command failed, whether the server said so or this process did.

use std::{fmt, io};

use agentic_html_catalog::ApiError;
use agentic_html_gateway::CallError;
use agentic_html_proto::v1::ErrorCode;
use serde_json::Value as Json;

/// An error object. It stays JSON so that a newer server's codes and details pass through whole.
#[derive(Debug)]
pub(crate) struct Failure(pub(crate) Json);

impl Failure {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        ApiError::new(code, message).into()
    }

    pub(crate) fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Unavailable, message)
    }

    pub(crate) fn mcp_connection(error: impl fmt::Display) -> Self {
        Self::new(ErrorCode::InvalidParams, format!("The MCP connection failed: {error}."))
    }

    /// `attempt` completes "Could not …".
    pub(crate) fn io(attempt: &str, error: &io::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let code = match error.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => ErrorCode::StorageFull,
            _ => ErrorCode::FileNotAccessible,
        };
        Self::new(code, format!("Could not {attempt}: {error}."))
    }

    pub(crate) fn code(&self) -> &str {
        self.0["code"].as_str().unwrap_or_default()
    }

    pub(crate) fn message(&self) -> &str {
        self.0["message"].as_str().unwrap_or_default()
    }
}

impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        Self(error.to_json())
    }
}

impl From<CallError> for Failure {
    fn from(error: CallError) -> Self {
        ApiError::from(error).into()
    }
}

impl From<agentic_html_session::Error> for Failure {
    fn from(error: agentic_html_session::Error) -> Self {
        CallError::from(error).into()
    }
}

impl From<agentic_html_files::FileError> for Failure {
    fn from(error: agentic_html_files::FileError) -> Self {
        agentic_html_session::Error::from(error).into()
    }
}
