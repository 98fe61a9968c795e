//! One request to the provider.

use reqwest::{RequestBuilder, header::ACCEPT};
use serde::{Deserialize, de::DeserializeOwned};

const LONGEST_ANSWER: usize = 1 << 20;

/// For the operator's log.
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

#[derive(Default, Deserialize)]
struct Refusal {
    error: String,
}

pub(super) async fn fetch<T: DeserializeOwned>(what: &str, request: RequestBuilder) -> Result<T, Fault> {
    let mut response = request.header(ACCEPT, "application/json").send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > LONGEST_ANSWER {
            return Err(format!("the provider sent over 1 MiB as its {what}").into());
        }
    }
    let status = response.status();
    if !status.is_success() {
        let Refusal { error } = serde_json::from_slice(&body).unwrap_or_default();
        return Err(format!("the provider gave no {what}: {status} {error:.80}").into());
    }
    serde_json::from_slice(&body)
        .map_err(|error| format!("cannot read the provider's {what}: {error}").into())
}
