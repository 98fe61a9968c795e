//! Calls the project's server, across its restarts, or the hosted one that stands in for it.

use std::time::Duration;

use agentic_html_catalog::{self as catalog, ApiError, Command};
use serde_json::Value as Json;

use crate::{
    endpoint::{Endpoint, Reply, make_retry_safe},
    failure::Failure,
    files, http,
    local::{self, CheckSettings, Record},
    project::Project,
    remote::Remote,
    sandbox,
};

const ATTEMPTS: u32 = 4;
const PAUSE: Duration = Duration::from_millis(50);
/// The parameters that name something on this machine.
const PATHS: [&str; 2] = ["file_path", "root"];

#[derive(Clone, Debug)]
pub struct Client {
    project: Project,
    http: reqwest::Client,
    /// Makes this process a principal of its own. Without it, it is the local user.
    identity: Option<String>,
    remote: Option<Remote>,
    check_settings: CheckSettings,
}

impl Client {
    pub fn new(
        project: Project,
        identity: Option<String>,
        check_settings: CheckSettings,
    ) -> Result<Self, Failure> {
        let remote = project
            .server
            .clone()
            .map(|server| Remote::new(&project, server, identity.clone()))
            .transpose()?;
        Ok(Self { project, http: http::for_own_server()?, identity, remote, check_settings })
    }

    /// What a sandbox will do to the server that a call now would start.
    pub(crate) fn sandbox_warning(&self) -> Option<&'static str> {
        let would_start_one =
            || self.remote.is_none() && Record::live(&self.project).is_ok_and(|live| live.is_none());
        sandbox::warning_for_a_new_server().filter(|_| would_start_one())
    }

    /// [`Self::call`] with the protos' types.
    pub async fn ask<R: prost::Name + Default>(&self, request: &impl prost::Name) -> Result<R, Failure> {
        let data = self.call(catalog::taking(request), catalog::typed_to_json(request)).await?;
        catalog::read_reply(&data).map_err(Failure::unreadable)
    }

    /// Starts the server if none is running.
    pub async fn call(&self, command: &Command, arguments: Json) -> Result<Json, Failure> {
        self.send(command, arguments).await.map_err(sandbox::explain)
    }

    async fn send(&self, command: &Command, mut arguments: Json) -> Result<Json, Failure> {
        take_address_for_url(&mut arguments);
        make_paths_absolute(&mut arguments)?;
        if let Some(remote) = &self.remote {
            return Box::pin(remote.call(command, arguments)).await;
        }
        make_retry_safe(command, &mut arguments);
        let mut attempt = 1;
        loop {
            let server = local::find_or_start(&self.project, self.check_settings).await?;
            let endpoint = Endpoint {
                origin: &server.origin(),
                bearer: &server.token,
                identity: self.identity.as_deref(),
            };
            let (failure, was_cut_off) = match endpoint.send(&self.http, command, &arguments).await {
                Ok(Reply::Data(data)) => return Ok(data),
                Ok(Reply::Error(refusal)) if matches!(refusal.code(), "UNAVAILABLE" | "UNAUTHENTICATED") => {
                    (refusal, false)
                }
                Ok(Reply::Error(refusal)) => return Err(refusal),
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

/// The MCP bridge: stdio in front of a server.
fn no_answer(server: &Record, error: &reqwest::Error) -> Failure {
    let (origin, cause) = (server.origin(), http::root_cause(error));
    Failure::unavailable(format!(
        "The server at {origin} gave no answer: {cause}. Run `agentic-html doctor`."
    ))
}

/// `preview` has one positional, for a file or for a running app.
fn take_address_for_url(arguments: &mut Json) {
    let given = arguments.get("file_path").and_then(Json::as_str).unwrap_or_default();
    let url = match given {
        _ if given.starts_with("http://") || given.starts_with("https://") => given.to_owned(),
        _ if given.starts_with("localhost:") || given.starts_with("127.0.0.1:") => format!("http://{given}"),
        _ => return,
    };
    if let Some(fields) = arguments.as_object_mut().filter(|fields| !fields.contains_key("url")) {
        fields.shift_remove("file_path");
        fields.insert("url".into(), url.into());
    }
}

/// The server has another working directory.
fn make_paths_absolute(arguments: &mut Json) -> Result<(), Failure> {
    // An upload's `root` is one of its own folders.
    if arguments.get("file_path").is_none_or(Json::is_null) {
        return Ok(());
    }
    for name in PATHS {
        let Some(Json::String(path)) = arguments.get_mut(name).filter(|path| *path != "") else { continue };
        let absolute = std::path::absolute(files::named_by(path))
            .map_err(|error| Failure::io(&format!("resolve {path}"), &error))?;
        let not_unicode = |_| ApiError::invalid(name, "is in a folder whose name is not Unicode");
        *path = absolute.into_os_string().into_string().map_err(not_unicode)?;
    }
    Ok(())
}
