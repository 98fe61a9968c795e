//! Failures sorted by what an agent can do about them.

use std::time::SystemTime;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::Response;
use crate::coerce::whole;
use crate::json;
use crate::text::{head, trim};

const MESSAGE_LENGTH: usize = 300;

/// Why an action failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ActionError {
    /// What sort of failure it is.
    pub kind: ErrorKind,
    /// The site's own words, if it gave any.
    pub message: String,
    /// The HTTP status, if there was a response.
    pub status: Option<u16>,
    /// The seconds that the site asks to be left alone for.
    pub retry_after: Option<f64>,
}

/// The sorts of [`ActionError`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The arguments are wrong: by the page's own rules, or 400 or 422.
    Validation,
    /// 401.
    Auth,
    /// 403.
    Forbidden,
    /// 404 or 410.
    NotFound,
    /// Another 4xx, or an action that does not exist or cannot be sent.
    Client,
    /// A status that is no error.
    Unknown,
    /// 409 or 412: read the page again before another try.
    Conflict,
    /// 429.
    RateLimit,
    /// 408, or 500 and up.
    Server,
    /// There was no response.
    Network,
}

impl ActionError {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), status: None, retry_after: None }
    }

    /// Sorts a failed response. `now` is for a `Retry-After` that is a date.
    ///
    /// ```
    /// use agentic_html_microformats::{ActionError, ErrorKind, Response};
    ///
    /// let response = Response::new(429, vec![("retry-after".into(), "3".into())], "Slow down");
    /// let error = ActionError::from_response(&response, std::time::SystemTime::now());
    /// assert_eq!((error.kind, error.retry_after), (ErrorKind::RateLimit, Some(3.0)));
    /// assert!(error.is_retryable());
    /// ```
    pub fn from_response(response: &Response, now: SystemTime) -> Self {
        let status = response.status;
        let kind = match status {
            ..400 => ErrorKind::Unknown,
            400 | 422 => ErrorKind::Validation,
            401 => ErrorKind::Auth,
            403 => ErrorKind::Forbidden,
            404 | 410 => ErrorKind::NotFound,
            409 | 412 => ErrorKind::Conflict,
            429 => ErrorKind::RateLimit,
            408 | 500.. => ErrorKind::Server,
            _ => ErrorKind::Client,
        };
        let message = message(&response.body).map_or_else(|| format!("HTTP {status}"), str::to_owned);
        let retry_after = response.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("retry-after"));
        let retry_after = retry_after.filter(|_| matches!(status, 429 | 500 | 502..=504 | 529));
        Self {
            kind,
            message,
            status: Some(status),
            retry_after: retry_after.and_then(|(_, at)| wait(at, now)),
        }
    }

    /// Whether another try may succeed. Whether one is harmless depends on the action being idempotent.
    pub fn is_retryable(&self) -> bool {
        use ErrorKind::{Conflict, Network, RateLimit, Server};
        matches!(self.kind, Conflict | RateLimit | Server | Network)
    }
}

fn message(body: &Value) -> Option<&str> {
    let members = ["message", "error", "error_description", "detail", "title"].map(|key| &body[key]);
    let mut texts = [body].into_iter().chain(members).filter_map(Value::as_str).map(trim);
    texts.find(|text| !text.is_empty()).map(|text| head(text, MESSAGE_LENGTH))
}

fn wait(retry_after: &str, now: SystemTime) -> Option<f64> {
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(retry_after).ok()?;
        Some(date.duration_since(Timestamp::try_from(now).ok()?).as_secs_f64().round())
    };
    whole(retry_after).or_else(until_date).map(|seconds| seconds.max(0.0))
}

impl Serialize for ActionError {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut error = out.serialize_map(None)?;
        if let Some(status) = self.status {
            error.serialize_entry("status", &status)?;
            error.serialize_entry("message", &self.message)?;
        }
        error.serialize_entry("kind", &self.kind)?;
        error.serialize_entry("retryable", &self.is_retryable())?;
        if self.status.is_none() {
            error.serialize_entry("message", &self.message)?;
        }
        if self.kind == ErrorKind::Conflict {
            error.serialize_entry("requiresFreshState", &true)?;
        }
        if let Some(seconds) = self.retry_after {
            error.serialize_entry("retryAfter", &json::number(seconds))?;
        }
        error.end()
    }
}
