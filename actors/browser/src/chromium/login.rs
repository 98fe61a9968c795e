//! Logs a tab in to its proxy, with a password that no page can read.
//!
//! A tab's first request is for a document. Its context then remembers the password for all others.

use chromiumoxide::cdp::browser_protocol::fetch::{
    AuthChallengeResponse, AuthChallengeResponseResponse, ContinueRequestParams, ContinueWithAuthParams,
    EnableParams, RequestPattern,
};
use chromiumoxide::cdp::browser_protocol::network::ResourceType;
use chromiumoxide::cdp::browser_protocol::target::SessionId;

use super::connection::{Connection, Event};
use crate::network::Credentials;

/// Chromium reports a challenge only for a request that it has paused.
pub(super) fn pause_documents() -> EnableParams {
    let documents = RequestPattern { resource_type: Some(ResourceType::Document), ..Default::default() };
    EnableParams { patterns: Some(vec![documents]), handle_auth_requests: Some(true) }
}

/// Lets a paused request go on.
pub(super) fn resume(event: &Event, credentials: &Credentials, connection: &Connection, tab: &SessionId) {
    let request = || event.params["requestId"].as_str().unwrap_or_default().to_owned();
    match event.method.as_str() {
        "Fetch.requestPaused" => drop(connection.call(Some(tab), ContinueRequestParams::new(request()))),
        "Fetch.authRequired" => {
            // A site that asks for a password must not get this one.
            let answer = match event.params["authChallenge"]["source"].as_str() {
                Some("Proxy") => AuthChallengeResponse {
                    response: AuthChallengeResponseResponse::ProvideCredentials,
                    username: Some(Credentials::USER.to_owned()),
                    password: Some(credentials.password.clone()),
                },
                _ => AuthChallengeResponse::new(AuthChallengeResponseResponse::CancelAuth),
            };
            drop(connection.call(Some(tab), ContinueWithAuthParams::new(request(), answer)));
        }
        _ => {}
    }
}
