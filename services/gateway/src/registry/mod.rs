//! The one path from any door to a command's handler: authorise, validate, admit, trace.

mod context;
mod handlers;
mod recent;

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use agentic_html_proto::v1::ErrorCode;
use agentic_html_session::Error;
use futures_util::FutureExt;
use parking_lot::Mutex;
use prost_reflect::DynamicMessage;
use serde_json::Value as Json;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Instant,
};
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use self::recent::RecentSessions;
pub(crate) use self::{context::Context, handlers::Handlers};
use crate::{
    ApiError,
    caller::Caller,
    catalog::{self, Command},
    commands,
    gateway::Gateway,
};

/// Calls, waits and streams together.
const MOST_IN_FLIGHT: usize = 20_000;
/// Translating a larger message would keep an async thread from its other calls.
const SMALL_MESSAGE: usize = 256 << 10;

pub(crate) struct Registry {
    handlers: Handlers,
    recent: RecentSessions,
    slots: Arc<Semaphore>,
    changes: TaskTracker,
    last_call: Mutex<Instant>,
}

impl Registry {
    pub(crate) fn new() -> Self {
        Self {
            handlers: commands::handlers(),
            recent: RecentSessions::default(),
            slots: Arc::new(Semaphore::new(MOST_IN_FLIGHT)),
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
        request: DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Vec<u8>, ApiError> {
        let span =
            tracing::info_span!("call", command = command.name, principal = caller.principal.author.id);
        let run = AssertUnwindSafe(self.clone().run(command, caller, request, timeout)).catch_unwind();
        let run = run.instrument(span);
        // A change is carried through even if its caller hangs up.
        let outcome = match command.mutates {
            true => self.registry.changes.spawn(run).await.ok(),
            false => Some(run.await),
        };
        outcome.and_then(Result::ok).unwrap_or_else(|| Err(Error::Crashed.into()))
    }

    async fn run(
        self: Arc<Self>,
        command: &'static Command,
        caller: Caller,
        mut request: DynamicMessage,
        timeout: Option<Duration>,
    ) -> Result<Vec<u8>, ApiError> {
        if caller.role < command.role {
            return Err(ApiError::new(
                ErrorCode::Forbidden,
                format!("Your role may not call `{}`.", command.name),
            ));
        }
        catalog::complete(&mut request)?;
        let _slot = self.registry.take_slot()?;
        let (context, arguments) = Context::of_command(self.clone(), command, caller, request, timeout)?;

        let started = Instant::now();
        let outcome = self.registry.handlers.run(command, context.clone(), arguments).await;
        tracing::debug!(elapsed = ?started.elapsed(), refused = ?outcome.as_ref().err().map(ApiError::code), "answered");
        let reply = outcome.map_err(|error| error.as_raised_by(command))?;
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

    pub(crate) async fn translate<T: Send + 'static>(
        &self,
        size: usize,
        work: impl FnOnce() -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        if size <= SMALL_MESSAGE { work() } else { self.sessions.compute(work).await? }
    }
}
