//! Calls a hosted server, through the loss of a node.

use std::time::Duration;

use agentic_html_catalog::{self as catalog, ApiError, Command};
use clap::ArgMatches;
use serde_json::Value as Json;
use url::Url;

use crate::{
    client::{Endpoint, Reply, http, make_retry_safe},
    failure::Failure,
};

/// Together, longer than a dead node's leases last.
const PAUSES_MS: [u64; 6] = [100, 400, 1000, 2000, 4000, 4000];

#[derive(clap::Args)]
#[group(id = "remote")]
pub(crate) struct Options {
    /// Use this hosted server. Files are uploaded, and edits written back
    #[arg(long, global = true, env = "AGENTIC_HTML_SERVER", value_name = "URL", value_parser = http::parse_url, help_heading = "Global options")]
    server: Option<Url>,

    /// The key for --server
    #[arg(
        long,
        global = true,
        env = "AGENTIC_HTML_API_KEY",
        hide_env_values = true,
        value_name = "KEY",
        help_heading = "Global options"
    )]
    api_key: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Server {
    pub(super) origin: String,
    api_key: String,
}

/// They show no secret.
macro_rules! opaque {
    ($($name:ident),*) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque!(Options, Server);

impl Server {
    pub(crate) fn named_in(matches: &ArgMatches) -> Result<Option<Self>, ApiError> {
        let key = matches.get_one::<String>("api_key").map(|key| key.trim().to_owned());
        let is_typed = matches.value_source("api_key") == Some(clap::parser::ValueSource::CommandLine);
        match (matches.get_one::<Url>("server"), key) {
            (None, _) if is_typed => Err(ApiError::invalid("--api-key", "needs --server")),
            (None, _) => Ok(None),
            (Some(url), Some(api_key)) if !api_key.is_empty() && !api_key.contains(char::is_control) => {
                Ok(Some(Self { origin: url.origin().ascii_serialization(), api_key }))
            }
            (Some(_), _) => Err(ApiError::invalid("--server", "needs --api-key, or AGENTIC_HTML_API_KEY")),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Connection {
    server: Server,
    http: reqwest::Client,
    identity: Option<String>,
}

impl Connection {
    pub(super) fn new(server: Server, identity: Option<String>) -> Result<Self, Failure> {
        Ok(Self { server, http: http::for_hosted_server()?, identity })
    }

    pub(super) async fn ask(&self, name: &str, arguments: Json) -> Result<Json, Failure> {
        self.call(catalog::find(name)?, &arguments).await
    }

    pub(super) async fn call(&self, command: &Command, arguments: &Json) -> Result<Json, Failure> {
        let (Server { origin, api_key }, mut arguments) = (&self.server, arguments.clone());
        make_retry_safe(command, &mut arguments);
        let endpoint = Endpoint { origin, bearer: api_key, identity: self.identity.as_deref() };
        let mut pauses = PAUSES_MS.into_iter().map(Duration::from_millis);
        loop {
            let (failure, may_pass) = match endpoint.send(&self.http, command, &arguments).await {
                Ok(Reply::Data(data)) => return Ok(data),
                Ok(Reply::Error(error)) => {
                    // A missing renderer is not worth waiting for.
                    let may_pass =
                        error["code"] == "UNAVAILABLE" && !command.renders && error["details"].is_null();
                    (Failure(error), may_pass)
                }
                Err(error) => {
                    let message = format!(
                        "The server at {origin} gave no answer: {}. Check --server.",
                        http::root_cause(&error)
                    );
                    (Failure::unavailable(message), !error.is_timeout())
                }
            };
            tokio::time::sleep(pauses.next().filter(|_| may_pass).ok_or(failure)?).await;
        }
    }
}
