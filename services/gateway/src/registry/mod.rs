//! The one path from any door to a command's handler: authorise, validate, meter, route, trace.

mod context;
mod handlers;
mod recent;
mod workload;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use agentic_html_session::Error;
use futures_util::FutureExt;
use parking_lot::Mutex;
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::Value as Json;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Instant,
};
use tokio_util::task::TaskTracker;
use tracing::Instrument;

pub(crate) use self::{context::Context, handlers::Handlers};
use self::{recent::RecentSessions, workload::Workload};
use crate::{
    ApiError,
    caller::Caller,
    catalog::{self, Command},
    commands,
    gateway::Gateway,
    telemetry::ObservedCall,
};

/// Calls, waits and streams together.
const MOST_IN_FLIGHT: usize = 20_000;
pub(crate) const BODY_ROOM_KIB: usize = 512 << 10;
/// Translating a larger message would keep an async thread from its other calls.
const SMALL_MESSAGE: usize = 256 << 10;

pub(crate) struct Registry {
    handlers: Handlers,
    recent: RecentSessions,
    slots: Arc<Semaphore>,
    workload: Arc<Workload>,
    /// A permit for each KiB of large request bodies that may be in memory.
    pub(crate) body_room: Semaphore,
    changes: TaskTracker,
    last_call: Mutex<Instant>,
}

impl Registry {
    pub(crate) fn new() -> Self {
        Self {
            handlers: commands::handlers(),
            recent: RecentSessions::default(),
            slots: Arc::new(Semaphore::new(MOST_IN_FLIGHT)),
            workload: Arc::default(),
            body_room: Semaphore::new(BODY_ROOM_KIB),
            changes: TaskTracker::new(),
            last_call: Mutex::new(Instant::now()),
        }
    }

    /// A call or stream holds its slot for as long as it lasts.
    pub(crate) fn take_slot(&self) -> Result<OwnedSemaphorePermit, ApiError> {
        *self.last_call.lock() = Instant::now();
        Ok(self.slots.clone().try_acquire_owned().map_err(|_| Error::Busy)?)
    }

    pub(crate) fn is_quiet_for(&self, period: Duration) -> bool {
        self.slots.available_permits() == MOST_IN_FLIGHT && self.last_call.lock().elapsed() >= period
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
            let _slot = self.registry.take_slot()?;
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
        let place = || self.registry.workload.take_place(&caller.tenant).ok_or(Error::Busy);
        let place = (!command.waits()).then(place).transpose()?;
        let run = AssertUnwindSafe(self.clone().run(command, caller, request, timeout)).catch_unwind();
        let run = run.inspect(|_| drop(place));
        // A change is carried through even if its caller hangs up, and keeps its place until then.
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
