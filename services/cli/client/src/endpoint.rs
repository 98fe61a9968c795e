//! One call to one server, be it the project's own or a hosted one.

use std::time::Duration;

use agentic_html_catalog::{CLIENT_HEADER, Command};
use agentic_html_files::model::new_secret;
use agentic_html_proto::v1::ErrorCode;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::failure::Failure;

/// Far longer than any call takes, so only a server that has frozen runs it out.
const TIMEOUT: Duration = Duration::from_secs(300);

pub(crate) struct Endpoint<'a> {
    pub(crate) origin: &'a str,
    pub(crate) bearer: &'a str,
    pub(crate) identity: Option<&'a str>,
}

impl Endpoint<'_> {
    /// After an error here, the call may or may not have been carried out.
    pub(crate) async fn send(
        &self,
        http: &reqwest::Client,
        command: &Command,
        arguments: &Json,
    ) -> reqwest::Result<Reply> {
        let waits_for =
            Duration::from_secs(arguments["timeout_s"].as_u64().unwrap_or(0).min(u32::MAX.into()));
        let mut request = http
            .post(format!("{}/v1/tools/{}", self.origin, command.name))
            .bearer_auth(self.bearer)
            .timeout(TIMEOUT + waits_for)
            .json(arguments);
        if let Some(identity) = self.identity {
            request = request.header(CLIENT_HEADER, identity);
        }
        request.send().await?.json().await
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Reply {
    Data(Json),
    Error(Failure),
}

/// The bytes or the text that a reply carries.
pub fn content(data: &Json) -> Result<Vec<u8>, Failure> {
    let in_a_url = || Some(data["data_url"].as_str()?.split_once(";base64,")?.1);
    let bytes = data["content_base64"]
        .as_str()
        .or_else(in_a_url)
        .and_then(|base64| BASE64_STANDARD.decode(base64).ok());
    let text = || data["content"].as_str().or(data["napkin"].as_str()).map(Vec::from);
    bytes
        .or_else(text)
        .ok_or_else(|| Failure::new(ErrorCode::InternalError, "The server's reply has no valid content."))
}

/// Gives a change a key, so that sending it again after a lost reply cannot apply it twice.
pub(crate) fn make_retry_safe(command: &Command, arguments: &mut Json) {
    // A change to a named head is safe as it is, since its repeat is replayed or refused as stale.
    // A key of ours would only hide from the server that the caller has repeated itself.
    let names_the_head =
        command.parameters().iter().any(|field| field.name == "fork") && arguments["fork"] != true;
    if command.mutates && !names_the_head && arguments["idempotency_key"].is_null() {
        arguments["idempotency_key"] = new_secret().into();
    }
}
