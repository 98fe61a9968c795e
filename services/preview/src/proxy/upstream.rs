//! Connections to the dev server. None outlives the access that opened it.

use std::{sync::Arc, time::Duration};

use agentic_html_model::{DevServer, ViewerCredential};
use agentic_html_session::app;
use agentic_html_store::Store;
use axum::{body::Body, extract::Request, response::Response};
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::{sync::OwnedSemaphorePermit, time::sleep};

/// A link can also expire, which no event announces.
const CHECKED_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub(crate) struct Access {
    store: Arc<dyn Store>,
    grant: String,
    permit: Option<Arc<OwnedSemaphorePermit>>,
}

impl Access {
    pub(crate) fn new(store: Arc<dyn Store>, grant: String) -> Self {
        Self { store, grant, permit: None }
    }

    /// Keeps the permit until every task of this access has ended.
    pub(super) fn hold(&mut self, permit: OwnedSemaphorePermit) {
        self.permit.replace(Arc::new(permit));
    }

    /// Runs a task for as long as the grant holds.
    pub(super) fn spawn(self, task: impl Future + Send + 'static) {
        tokio::spawn(async move {
            tokio::select! {
                _ = task => {}
                () = self.ended() => {}
            }
        });
    }

    async fn ended(&self) {
        loop {
            sleep(CHECKED_EVERY).await;
            if let Ok(None) = self.store.viewer(ViewerCredential::Grant(self.grant.clone())).await {
                return;
            }
        }
    }
}

/// Each request has a connection of its own. On loopback that is cheap, and none goes stale when the server restarts.
///
/// There is no timeout: a first build can take minutes, and a browser that gives up ends the wait.
pub(super) async fn send(server: &DevServer, request: Request, access: Access) -> Option<Response> {
    let stream = app::connect(server).await.ok()?;
    stream.set_nodelay(true).ok()?;
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await.ok()?;
    access.spawn(connection.with_upgrades());
    let reply = sender.send_request(request).await;
    Some(
        reply
            .inspect_err(|error| tracing::debug!(%error, "a dev server did not answer"))
            .ok()?
            .map(Body::new),
    )
}
