//! Calls a hosted server, through the loss of a node.

use std::time::Duration;

use agentic_html_catalog::{self as catalog, Command};
use agentic_html_proto::v1::ErrorCode;
use serde_json::Value as Json;

use crate::{
    endpoint::{Endpoint, Reply, make_retry_safe},
    failure::Failure,
    hosted_server::HostedServer,
    http,
};

/// Together, longer than a dead node's leases last.
const PAUSES_MS: [u64; 6] = [100, 400, 1000, 2000, 4000, 4000];

#[derive(Clone, Debug)]
pub(crate) struct Connection {
    server: HostedServer,
    http: reqwest::Client,
    identity: Option<String>,
}

impl Connection {
    pub(crate) fn new(server: HostedServer, identity: Option<String>) -> Result<Self, Failure> {
        Ok(Self { server, http: http::for_hosted_server()?, identity })
    }

    pub(crate) fn named(&self, identity: &str) -> Self {
        Self { identity: Some(identity.into()), ..self.clone() }
    }

    pub(crate) async fn ask<R: prost::Name + Default>(
        &self,
        request: &impl prost::Name,
    ) -> Result<R, Failure> {
        let data = self.call(catalog::taking(request), &catalog::typed_to_json(request)).await?;
        catalog::read_reply(&data).map_err(Failure::unreadable)
    }

    pub(crate) async fn call(&self, command: &Command, arguments: &Json) -> Result<Json, Failure> {
        let (HostedServer { origin, api_key }, mut arguments) = (&self.server, arguments.clone());
        make_retry_safe(command, &mut arguments);
        let endpoint = Endpoint { origin, bearer: api_key, identity: self.identity.as_deref() };
        let mut pauses = PAUSES_MS.into_iter().map(Duration::from_millis);
        loop {
            let (failure, may_pass) = match endpoint.send(&self.http, command, &arguments).await {
                Ok(Reply::Data(data)) => return Ok(data),
                // This program knows the command, so the server is an earlier release.
                Ok(Reply::Error(refusal)) if refusal.code() == "UNKNOWN_TOOL" => {
                    let message = format!(
                        "The server at {origin} is older than this program. Ask its operator to upgrade it."
                    );
                    return Err(Failure::new(ErrorCode::UnknownTool, message));
                }
                Ok(Reply::Error(refusal)) => {
                    // A missing renderer is not worth waiting for.
                    let may_pass = refusal.code() == "UNAVAILABLE"
                        && !command.renders
                        && refusal.details() == Default::default();
                    (refusal, may_pass)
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
