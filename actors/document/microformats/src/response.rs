//! What comes back for a request.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::json;

/// A site's reply.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// JSON if the text was, else the text, or null if there was none.
    pub body: Value,
    /// They reach the model, so leave out cookies.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_object")]
    pub headers: Vec<(String, String)>,
}

fn as_object<S: Serializer>(pairs: &[(String, String)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

impl Response {
    /// A reply with this text as its body.
    pub fn new(status: u16, headers: Vec<(String, String)>, text: &str) -> Self {
        let body =
            if text.is_empty() { Value::Null } else { json::parse(text).unwrap_or_else(|| text.into()) };
        Self { status, body, headers }
    }
}
