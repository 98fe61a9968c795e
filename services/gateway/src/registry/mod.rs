//! The one path from any transport to a command's handler: authorise, validate, meter, route, trace.

mod context;
mod gateway;
mod handlers;
mod recent;
mod routing;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use agentic_html_accounts::Rate;
use agentic_html_catalog::{self as catalog, Command, Field};
use agentic_html_session::Error;
use futures_util::FutureExt;
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::Value as Json;
use tracing::Instrument;

pub(crate) use self::{context::Context, gateway::Gateway, handlers::Handlers, recent::RecentSessions};
use crate::{CallError, caller::Caller, telemetry::ObservedCall, workload::Payer};

/// Translating a larger message would keep an async thread from its other calls.
const SMALL_MESSAGE: usize = 256 << 10;

impl Gateway {
    /// Runs a command, and returns its reply as protobuf.
    pub(crate) async fn call(
        self: &Arc<Self>,
        command: &'static Command,
        caller: Caller,
        mut request: DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Vec<u8>, CallError> {
        let observed = ObservedCall::begin(command, &caller);
        let call = async {
            caller.authorise(command)?;
            catalog::complete(&mut request)?;
            let _slot = self.workload.take_slot(&Payer::of(&caller))?;
            if self.settings.is_hosted() {
                self.metering.count(&caller.tenant, caller.rate_of(command)).await?;
                if command.renders || command.parameters().iter().any(|it| asks_for_a_render(it, &request)) {
                    self.metering.count(&caller.tenant, Rate::Renders).await?;
                }
            }
            match self.forward(command, &caller, &request, timeout).await? {
                Some(reply) => Ok(reply),
                None => self.execute(command, caller.clone(), request, timeout).await,
            }
        };
        let outcome = tokio::select! {
            outcome = call.instrument(observed.span.clone()) => outcome,
            refusal = self.authenticator.revocation(caller.key), if !command.mutates => Err(refusal.into()),
        };
        observed.end(outcome.as_ref().err().map(AsRef::as_ref));
        outcome
    }

    /// Runs an admitted call on this node.
    async fn execute(
        self: &Arc<Self>,
        command: &'static Command,
        caller: Caller,
        request: DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Vec<u8>, CallError> {
        let (workload, payer) = (&self.workload, Payer::of(&caller));
        let place = (!command.waits).then(|| workload.take_place(&payer)).transpose()?;
        let memory = workload.take_memory(&payer, request.encoded_len())?;
        let run = AssertUnwindSafe(self.clone().run(command, caller, request, timeout)).catch_unwind();
        let run = run.inspect(|_| drop((place, memory)));
        // A change is carried through even if its caller hangs up, and keeps what it holds until then.
        let outcome = match command.mutates {
            true => self.changes.spawn(run.in_current_span()).await.ok(),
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
    ) -> Result<Vec<u8>, CallError> {
        let (size, gateway) = (request.encoded_len(), self.clone());
        let unpack = move || {
            let (context, arguments) = Context::of_command(gateway, command, caller, request, timeout)?;
            Ok((context.gateway.handlers.begin(command, context.clone(), arguments), context))
        };
        let (work, context) = self.translate(size, unpack).await?;
        let reply = work.await.map_err(|error| error.raised_by(command));
        if command.mutates {
            self.authenticator.recheck();
        }
        let reply = if context.call.is_guest { reply.map_err(CallError::without_paths) } else { reply }?;
        context.remember_session();
        Ok(reply)
    }

    /// [`Gateway::call`] for the transports that speak JSON.
    pub(crate) async fn call_with_json(
        self: &Arc<Self>,
        command: &'static Command,
        caller: Caller,
        request: DynamicMessage,
    ) -> Result<Json, CallError> {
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
    ) -> Result<Reply, CallError> {
        let command = catalog::find(name)?;
        let reply =
            self.call(command, caller, catalog::from_json(&command.input(), arguments)?, None).await?;
        Reply::decode(reply.as_slice()).map_err(handlers::undecodable)
    }

    pub(crate) async fn translate<T: Send + 'static>(
        &self,
        size: usize,
        work: impl FnOnce() -> Result<T, CallError> + Send + 'static,
    ) -> Result<T, CallError> {
        if size <= SMALL_MESSAGE { work() } else { self.sessions.cores().run_over(size, work).await? }
    }
}

fn asks_for_a_render(field: &Field, request: &DynamicMessage) -> bool {
    let wanted = &field.rules.renders_when;
    !wanted.is_empty() && {
        let (given, kind) = (request.get_field(&field.descriptor), field.descriptor.kind());
        let named = kind.as_enum().and_then(|values| values.get_value_by_name(wanted));
        named.map_or(given.as_bool() == Some(true), |named| given.as_enum_number() == Some(named.number()))
    }
}
