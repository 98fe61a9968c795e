//! The error object that every door returns.

mod session;
mod status;

use std::fmt;

use agentic_html_proto::v1::{self, ErrorCode, ErrorDetails, ErrorStatus};
use serde_json::Value as Json;

use crate::{caller::Caller, catalog};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct ApiError(Box<v1::Error>, Audience);

/// Who may read an error's message.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Audience {
    Anyone,
    /// It names a path on the server's machine.
    Owner,
}

pub(crate) const FILE_TROUBLE_FOR_GUESTS: &str =
    "The page's file cannot be used just now. Ask whoever shared it.";

impl ApiError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let retryable = status_of(code).retryable.then_some(true);
        v1::Error { code: code.into(), message: message.into(), details: None, retryable }.into()
    }

    /// `INVALID_PARAMS`, as a sentence that begins with the parameter's name.
    pub fn invalid(parameter: &str, fault: impl fmt::Display) -> Self {
        Self::new(ErrorCode::InvalidParams, format!("{} {fault}.", catalog::quoted(parameter)))
            .with(|details| details.parameter = Some(parameter.chars().take(200).collect()))
    }

    pub(crate) fn limit(name: &str, message: impl Into<String>) -> Self {
        Self::new(ErrorCode::LimitExceeded, message).with(|details| details.limit = Some(name.into()))
    }

    pub(crate) fn request_too_large(limit: usize) -> Self {
        let message =
            format!("The limit `request_bytes` is {limit}. Send large assets in pieces, with put_assets.");
        Self::limit("request_bytes", message)
    }

    pub fn with(mut self, fill: impl FnOnce(&mut ErrorDetails)) -> Self {
        fill(self.0.details.get_or_insert_default());
        self
    }

    pub(crate) fn recode(mut self, code: ErrorCode) -> Self {
        self.0.set_code(code);
        self
    }

    /// Each command has its own code for a session or version that does not exist.
    pub(crate) fn raised_by(self, command: &catalog::Command) -> Self {
        match self.code() {
            ErrorCode::VersionNotFound | ErrorCode::PreviewSessionNotFound => self.recode(command.not_found),
            _ => self,
        }
    }

    pub(crate) fn worded_for(self, caller: &Caller) -> Self {
        match self.1 {
            Audience::Owner if caller.is_guest() => Self::new(self.code(), FILE_TROUBLE_FOR_GUESTS),
            _ => self,
        }
    }

    pub fn code(&self) -> ErrorCode {
        self.0.code()
    }

    pub(crate) fn retry_after_s(&self) -> Option<u32> {
        self.0.details.as_ref()?.retry_after_s
    }

    pub(crate) fn failed_checks(&self) -> impl Iterator<Item = v1::CheckCode> {
        let gate = self.0.details.iter().flat_map(|details| &details.gate);
        gate.flat_map(|gate| &gate.checks).filter(|check| !check.ok).map(v1::GateCheck::code)
    }

    pub fn http_status(&self) -> u16 {
        status_of(self.code()).http.try_into().unwrap_or(500)
    }

    /// `{code, message, details?, retryable?}`
    pub fn to_json(&self) -> Json {
        catalog::typed_to_json(&*self.0)
    }
}

impl From<v1::Error> for ApiError {
    fn from(error: v1::Error) -> Self {
        Self(Box::new(error), Audience::Anyone)
    }
}

impl From<ApiError> for v1::Error {
    fn from(error: ApiError) -> Self {
        *error.0
    }
}

/// The row of the one table of codes, which is `error_codes.proto`.
fn status_of(code: ErrorCode) -> ErrorStatus {
    let codes = catalog::pool().get_enum_by_name("agentic_html.v1.ErrorCode");
    let row = codes.and_then(|codes| catalog::option(&codes.get_value(code.into())?.options(), "status"));
    row.unwrap_or_else(|| ErrorStatus { http: 500, grpc: "INTERNAL".into(), retryable: false })
}

pub(crate) fn code_named(name: &str) -> Option<ErrorCode> {
    ErrorCode::from_str_name(&format!("ERROR_CODE_{name}"))
}
