//! The one path from any door to a command's handler: authorise, validate, meter, route, trace.

mod context;
mod handlers;
mod recent;
mod shares;
mod workload;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use agentic_html_session::Error;
use futures_util::FutureExt;
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::Value as Json;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

pub(crate) use self::{context::Context, handlers::Handlers, shares::Account, workload::Memory};
use self::{recent::RecentSessions, workload::Workload};
use crate::{
    ApiError,
    caller::Caller,
    catalog::{self, Command},
    commands,
    gateway::Gateway,
    telemetry::ObservedCall,
};

/// Translating a larger message would keep an async thread from its other calls.
const SMALL_MESSAGE: usize = 256 << 10;

pub(crate) struct Registry {
    handlers: Handlers,
    recent: RecentSessions,
    pub(crate) workload: Workload,
    changes: TaskTracker,
}

impl Registry {
    pub(crate) fn new(request_bytes: usize) -> Self {
        Self {
            handlers: commands::handlers(),
            recent: RecentSessions::default(),
            workload: Workload::new(request_bytes),
            changes: TaskTracker::new(),
        }
    }

    pub(crate) fn is_quiet_for(&self, period: Duration) -> bool {
        self.workload.is_quiet_for(period)
    }

    pub(crate) async fn drain(&self) {
        self.changes.close();
        self.changes.wait().await;
    }
}

impl Gateway {
    /// Runs a command, and returns its reply as protobuf.
    pub(crate) async fn call(
        self: &Arc<Self>,
        command: &'static Command,
        caller: Caller,
        mut request: DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Vec<u8>, ApiError> {
        let observed = ObservedCall::begin(command, &caller);
        let call = async {
            caller.authorise(command)?;
            catalog::complete(&mut request)?;
            let _slot = self.registry.workload.take_slot(&Account::of(&caller))?;
            if self.settings.is_hosted() {
                self.meter(&caller.tenant, command, &request).await?;
            }
            match self.forward(command, &caller, &request, timeout).await? {
                Some(reply) => Ok(reply),
                None => self.execute(command, caller.clone(), request, timeout).await,
            }
        };
        let outcome = tokio::select! {
            outcome = call.instrument(observed.span.clone()) => outcome,
            refusal = self.admissions.revocation(&caller), if !command.mutates => Err(refusal),
        };
        observed.end(outcome.as_ref().err());
        outcome
    }

    /// Runs an admitted call on this node.
    pub(crate) async fn execute(
        self: &Arc<Self>,
        command: &'static Command,
        caller: Caller,
        request: DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Vec<u8>, ApiError> {
        let (workload, account) = (&self.registry.workload, Account::of(&caller));
        let place = (!command.waits()).then(|| workload.take_place(&account)).transpose()?;
        let memory = workload.take_memory(&account, request.encoded_len())?;
        let run = AssertUnwindSafe(self.clone().run(command, caller, request, timeout)).catch_unwind();
        let run = run.inspect(|_| drop((place, memory)));
        // A change is carried through even if its caller hangs up, and keeps what it holds until then.
        let outcome = match command.mutates {
            true => self.registry.changes.spawn(run.in_current_span()).await.ok(),
            false => Some(run.await),
        };
        outcome.and_then(Result::ok).unwrap_or_else(|| Err(Error::Crashed.into()))
    }

    async fn run(
        self: Arc<Self>,
        command: &'static Command,
        caller: Caller,
        request: DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Vec<u8>, ApiError> {
        let (size, gateway) = (request.encoded_len(), self.clone());
        let unpack = move || {
            let (context, arguments) = Context::of_command(gateway, command, caller, request, timeout)?;
            Ok((context.gateway.registry.handlers.begin(command, context.clone(), arguments), context))
        };
        let (work, context) = self.translate(size, unpack).await?;
        let reply = work.await.map_err(|error| error.raised_by(command).worded_for(&context.caller))?;
        context.remember_session();
        Ok(reply)
    }

    /// [`Gateway::call`] for the doors that speak JSON.
    pub(crate) async fn call_with_json(
        self: &Arc<Self>,
        command: &'static Command,
        caller: Caller,
        request: DynamicMessage,
    ) -> Result<Json, ApiError> {
        let reply = self.call(command, caller, request, None).await?;
        self.translate(reply.len(), move || {
            let reply = DynamicMessage::decode(command.method.output(), reply.as_slice());
            Ok(catalog::to_json(&reply.map_err(handlers::undecodable)?))
        })
        .await
    }

    /// [`Gateway::call`] for a route that gives one command's reply in a form of its own.
    pub(crate) async fn call_typed<Reply: Message + Default>(
        self: &Arc<Self>,
        name: &str,
        caller: Caller,
        arguments: Json,
    ) -> Result<Reply, ApiError> {
        let command = catalog::find(name)?;
        let reply =
            self.call(command, caller, catalog::from_json(&command.input(), arguments)?, None).await?;
        Reply::decode(reply.as_slice()).map_err(handlers::undecodable)
    }

    pub(crate) async fn translate<T: Send + 'static>(
        &self,
        size: usize,
        work: impl FnOnce() -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        if size <= SMALL_MESSAGE { work() } else { self.sessions.compute_over(size, work).await? }
    }
}
