//! Whether a node should be sent calls, as `/v1/ready` and gRPC's health service tell it.

use std::time::Duration;

use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::{Store, StoreError};
use tokio::{
    sync::Mutex,
    time::{Instant, timeout},
};

use crate::{CallError, listeners::Listeners};

/// Callers need no key, so however many there are, the database is asked only this often.
pub(crate) const FRESH_FOR: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(crate) struct Readiness {
    last_ping: Mutex<Option<(Instant, Result<(), StoreError>)>>,
}

impl Readiness {
    /// It does not ask Redis. A node serves without it, and its loss would fail every node at once.
    pub(crate) async fn check(&self, listeners: &Listeners, store: &dyn Store) -> Result<(), CallError> {
        if listeners.is_closing() {
            return Err(CallError::new(ErrorCode::Unavailable, "The server is stopping."));
        }
        let mut last_ping = self.last_ping.lock().await;
        if let Some((_, answer)) = last_ping.as_ref().filter(|(at, _)| at.elapsed() < FRESH_FOR) {
            return Ok(answer.clone()?);
        }
        let silent = |_| Err(StoreError::Backend("it does not answer".into()));
        let answer = timeout(TIMEOUT, store.ping()).await.unwrap_or_else(silent);
        *last_ping = Some((Instant::now(), answer.clone()));
        Ok(answer?)
    }
}
