//! The error object thon every transport returns.

use std::fmt;

use agentic_html_proto::v1::{self, ErrorCode, ErrorDetails, ErrorStatus};
use serde_json::Value as Json;

use crate::{
    descriptors::{option, pool},
    render::typed_to_json,
    wording::quoted,
};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct ApiError(Box<v1::Error>);

impl ApiError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let retryable = status_of(code).retryable.then_some(true);
        v1::Error { code: code.into(), message: message.into(), details: None, retryable }.into()
    }

    /// `INVALID_PARAMS`, as a sentence that begins with the parameter's name.
    pub fn invalid(parameter: &str, fault: impl fmt::Display) -> Self {
        Self::new(ErrorCode::InvalidParams, format!("{} {fault}.", quoted(parameter)))
            .with(|details| details.parameter = Some(parameter.chars().take(200).collect()))
    }

    pub fn limit(name: &str, message: impl Into<String>) -> Self {
        Self::new(ErrorCode::LimitExceeded, message).with(|details| details.limit = Some(name.into()))
    }

    pub fn with(mut self, fill: impl FnOnce(&mut ErrorDetails)) -> Self {
        fill(self.0.details.get_or_insert_default());
        self
    }

    pub fn recode(mut self, code: ErrorCode) -> Self {
        self.0.set_code(code);
        self
    }

    pub fn code(&self) -> ErrorCode {
        self.0.code()
    }

    pub fn details(&self) -> Option<&ErrorDetails> {
        self.0.details.as_ref()
    }

    pub fn http_status(&self) -> u16 {
        status_of(self.code()).http.try_into().unwrap_or(500)
    }

    /// `{code, message, details?, retryable?}`
    pub fn to_json(&self) -> Json {
        typed_to_json(&*self.0)
    }
}

impl From<v1::Error> for ApiError {
    fn from(error: v1::Error) -> Self {
        Self(Box::new(error))
    }
}

impl From<ApiError> for v1::Error {
    fn from(error: ApiError) -> Self {
        *error.0
    }
}

/// The row of the one table of codes, which is `error_codes.proto`.
pub(crate) fn status_of(code: ErrorCode) -> ErrorStatus {
    let codes = pool().get_enum_by_name("agentic_html.v1.ErrorCode");
    let row = codes.and_then(|codes| option(&codes.get_value(code.into())?.options(), "status"));
    row.unwrap_or_else(|| ErrorStatus { http: 500, grpc: "INTERNAL".into(), retryable: false })
}

pub(crate) fn code_named(name: &str) -> Option<ErrorCode> {
    ErrorCode::from_str_name(&format!("ERROR_CODE_{name}"))
}
