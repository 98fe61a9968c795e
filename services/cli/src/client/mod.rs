//! Calls the project's server, across its restarts, or the hosted one that stands in for it.

pub(crate) mod http;

use std::time::Duration;

use agentic_html_catalog::{ApiError, Command};
use agentic_html_gateway::{CLIENT_HEADER, new_secret};
use agentic_html_proto::v1::ErrorCode;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    failure::Failure,
    files,
    project::Project,
    remote::Remote,
    server::{self, Record},
};

const ATTEMPTS: u32 = 4;
const PAUSE: Duration = Duration::from_millis(50);
/// Far longer than any call takes, so only a server that has frozen runs it out.
const PATIENCE: Duration = Duration::from_secs(300);
/// The parameters that name something on this machine.
const PATHS: [&str; 2] = ["file_path", "root"];

#[derive(Clone, Debug)]
pub(crate) struct Client {
    project: Project,
    http: reqwest::Client,
    /// Makes this process a principal of its own. Without it, it is the local user.
    identity: Option<String>,
    remote: Option<Remote>,
}

impl Client {
    pub(crate) fn new(project: Project, identity: Option<String>) -> Result<Self, Failure> {
        let remote = project
            .server
            .clone()
            .map(|server| Remote::new(&project, server, identity.clone()))
            .transpose()?;
        Ok(Self { project, http: http::for_own_server()?, identity, remote })
    }

    /// Starts the server if none is running.
    pub(crate) async fn call(&self, command: &Command, mut arguments: Json) -> Result<Json, Failure> {
        make_paths_absolute(&mut arguments)?;
        if let Some(remote) = &self.remote {
            return Box::pin(remote.call(command, arguments)).await;
        }
        make_retry_safe(command, &mut arguments);
        let mut attempt = 1;
        loop {
            let server = server::find_or_start(&self.project).await?;
            let endpoint = Endpoint {
                origin: &server.origin(),
                bearer: &server.token,
                identity: self.identity.as_deref(),
            };
            let (failure, was_cut_off) = match endpoint.send(&self.http, command, &arguments).await {
                Ok(Reply::Data(data)) => return Ok(data),
                Ok(Reply::Error(error)) => match Failure(error) {
                    refusal if matches!(refusal.code(), "UNAVAILABLE" | "UNAUTHENTICATED") => {
                        (refusal, false)
                    }
                    refusal => return Err(refusal),
                },
                Err(error) => (no_answer(&server, &error), !error.is_timeout()),
            };
            tokio::time::sleep(PAUSE * attempt).await;
            // A server that is staying has given its answer. One that is leaving has a successor.
            let is_final = !was_cut_off && Record::live(&self.project)?.is_some_and(|live| live == server);
            if is_final || attempt == ATTEMPTS || !self.project.has_data() {
                return Err(failure);
            }
            attempt += 1;
        }
    }
}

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
            .timeout(PATIENCE + waits_for)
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
    Error(Json),
}

/// The bytes or the text that a reply carries.
pub(crate) fn content(data: &Json) -> Result<Vec<u8>, Failure> {
    let bytes = data["content_base64"].as_str().and_then(|base64| BASE64_STANDARD.decode(base64).ok());
    let text = || data["content"].as_str().or(data["napkin"].as_str()).map(Vec::from);
    bytes
        .or_else(text)
        .ok_or_else(|| Failure::new(ErrorCode::InternalError, "The server's reply has no valid content."))
}

fn no_answer(server: &Record, error: &reqwest::Error) -> Failure {
    let (origin, cause) = (server.origin(), http::root_cause(error));
    Failure::unavailable(format!(
        "The server at {origin} gave no answer: {cause}. Run `agentic-html doctor`."
    ))
}

/// The server has another working directory.
fn make_paths_absolute(arguments: &mut Json) -> Result<(), Failure> {
    for name in PATHS {
        let Some(Json::String(path)) = arguments.get_mut(name).filter(|path| *path != "") else { continue };
        if path.starts_with("http://") || path.starts_with("https://") {
            return Err(ApiError::invalid(name, "must be a file. Save the page from a browser first").into());
        }
        let absolute = std::path::absolute(files::named_by(path))
            .map_err(|error| Failure::io(&format!("resolve {path}"), &error))?;
        let not_unicode = |_| ApiError::invalid(name, "is in a folder whose name is not Unicode");
        *path = absolute.into_os_string().into_string().map_err(not_unicode)?;
    }
    Ok(())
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
