//! The ports that a server has open.

use std::{
    collections::HashMap,
    io,
    net::{IpAddr, SocketAddr},
};

use agentic_html_proto::v1::ErrorCode;
use agentic_html_store::Store;
use axum::Router;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use crate::{
    CallError,
    connection::{Endpoint, Timeouts},
};

const MOST_PORTS: usize = 64;

pub(crate) struct Bound {
    listener: TcpListener,
    pub(crate) address: SocketAddr,
}

pub(crate) struct Listeners {
    host: IpAddr,
    tls: Option<TlsAcceptor>,
    /// Those that serve the studio. One that a review asked for can be closed alone.
    studio_ports: Mutex<HashMap<u16, Option<CancellationToken>>>,
    /// What those ports serve.
    studio: Mutex<Router>,
    closing: CancellationToken,
    tasks: TaskTracker,
}

impl Listeners {
    pub(crate) fn new(host: IpAddr, tls: Option<TlsAcceptor>) -> Self {
        Self {
            host,
            tls,
            studio_ports: Mutex::default(),
            studio: Mutex::default(),
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }
    }

    pub(crate) async fn bind(&self, port: u16) -> Result<Bound, CallError> {
        if self.studio_ports.lock().len() >= MOST_PORTS {
            let message = format!("The server already listens on {MOST_PORTS} ports. Leave `port` out.");
            return Err(CallError::limit("ports", message));
        }
        let refused = |error: io::Error| {
            let cause = match error.kind() {
                io::ErrorKind::AddrInUse => "is in use".into(),
                _ => format!("cannot be opened: {error}"),
            };
            CallError::new(
                ErrorCode::PreviewPortConflict,
                format!("Port {port} {cause}. Choose another with --port."),
            )
        };
        let listener = TcpListener::bind((self.host, port)).await.map_err(refused)?;
        Ok(Bound { address: listener.local_addr().map_err(refused)?, listener })
    }

    pub(crate) fn serves_studio_on(&self, port: u16) -> bool {
        self.studio_ports.lock().contains_key(&port)
    }

    pub(crate) fn serve_studio(&self, bound: Bound, router: Router) {
        self.studio_ports.lock().insert(bound.address.port(), None);
        *self.studio.lock() = router.clone();
        self.serve(bound, router);
    }

    pub(crate) fn serve_for_review(&self, bound: Bound) {
        let closing = self.closing.child_token();
        self.studio_ports.lock().insert(bound.address.port(), Some(closing.clone()));
        self.serve_until(bound, self.studio.lock().clone(), closing);
    }

    pub(crate) fn serve(&self, bound: Bound, router: Router) {
        self.serve_until(bound, router, self.closing.clone());
    }

    pub(crate) fn serve_while_held(&self, bound: Bound, router: Router) -> DropGuard {
        let closing = self.closing.child_token();
        self.serve_until(bound, router, closing.clone());
        closing.drop_guard()
    }

    fn serve_until(&self, bound: Bound, router: Router, closing: CancellationToken) {
        let endpoint = Endpoint { router, tls: self.tls.clone(), timeouts: Timeouts::default(), closing };
        self.tasks.spawn(endpoint.serve(bound.listener));
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.closing.is_cancelled()
    }

    /// Takes no more connections, and returns when those that are open have been answered.
    pub(crate) async fn close(&self) {
        self.closing.cancel();
        // The router holds the gateway, which holds this.
        *self.studio.lock() = Router::new();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Closes the ports that were opened for reviews which have ended.
    pub(crate) async fn close_unused(&self, store: &dyn Store) -> Result<(), CallError> {
        let ports = self.studio_ports.lock().clone();
        for (port, closing) in ports.into_iter().filter_map(|(port, closing)| Some((port, closing?))) {
            if !ports_of_reviews(store).await?.contains(&port) {
                self.studio_ports.lock().remove(&port);
                closing.cancel();
            }
        }
        Ok(())
    }
}

/// The extra ports that open reviews name.
pub(crate) async fn ports_of_reviews(store: &dyn Store) -> Result<Vec<u16>, CallError> {
    Ok(store.open_sessions().await?.into_iter().filter_map(|(_, record)| record.review?.port).collect())
}
