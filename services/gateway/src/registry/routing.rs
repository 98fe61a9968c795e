//! Takes a call to the node that owns its session, and runs those that other nodes bring.

use std::{sync::Arc, time::Duration};

use agentic_html_catalog::Command;
use agentic_html_model::{SessionId, SessionKey};
use agentic_html_session::Error;
use prost::Message;
use prost_reflect::{DynamicMessage, Value};

use super::Gateway;
use crate::{
    CallError,
    caller::Caller,
    cluster::{Answer, Forwarded, Unsealed},
    workload::Payer,
};

/// Owners asked before the caller is told to try again.
const ATTEMPTS: usize = 3;

/// A studio's own session, or else the first that the request names.
fn session_addressed(command: &Command, caller: &Caller, request: &DynamicMessage) -> Option<SessionKey> {
    let mut ids = command.parameters().iter().filter(|field| field.rules.routes);
    let first_in =
        |value: &Value| SessionId::named_by(value.as_list().map_or(Some(value), <[_]>::first)?.as_str()?);
    let named = || ids.find_map(|field| first_in(&request.get_field(&field.descriptor)));
    Some(SessionKey { tenant: caller.tenant.clone(), session: caller.scope.or_else(named)? })
}

impl Gateway {
    /// The owner's reply. `None` if the call is this node's to run.
    pub(super) async fn forward(
        &self,
        command: &Command,
        caller: &Caller,
        request: &DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Option<Vec<u8>>, CallError> {
        let Some(cluster) = &self.cluster else { return Ok(None) };
        let Some(key) = session_addressed(command, caller, request) else { return Ok(None) };
        for _ in 0..ATTEMPTS {
            let Some(owner) = self.sessions.owner_elsewhere(&key).await? else { return Ok(None) };
            let _memory = self.workload.take_memory(&Payer::of(caller), request.encoded_len())?;
            let call = Forwarded::new(command, caller, request, timeout, self.store.now())?;
            if let Some(reply) = cluster.send(&owner, &caller.tenant, call).await? {
                return Ok(Some(reply));
            }
        }
        Err(Error::Busy.into())
    }

    /// `None` if the call is not from a node of this cluster and release.
    pub(crate) async fn answer_peer(self: Arc<Self>, call: Forwarded) -> Option<Answer> {
        let Unsealed { command, caller, request, timeout } =
            self.cluster.as_ref()?.unseal(call, self.store.now())?;
        let outcome =
            match self.sessions.owner_elsewhere(&session_addressed(command, &caller, &request)?).await {
                Ok(Some(_)) => return Some(Answer::default()),
                Ok(None) => self.execute(command, caller, request, timeout).await,
                Err(error) => Err(error.into()),
            };
        Some(outcome.into())
    }
}
