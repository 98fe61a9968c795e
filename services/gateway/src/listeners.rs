//! The ports that a server has open.

use std::{
    collections::HashSet,
    io,
    net::{IpAddr, SocketAddr},
};

use agentic_html_proto::v1::ErrorCode;
use axum::{Router, serve::ListenerExt};
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::ApiError;

const MOST_PORTS: usize = 64;

pub(crate) struct Bound {
    listener: TcpListener,
    pub(crate) address: SocketAddr,
}

pub(crate) struct Listeners {
    host: IpAddr,
    /// Those that serve the studio.
    studio_ports: Mutex<HashSet<u16>>,
    closing: CancellationToken,
    tasks: TaskTracker,
}

impl Listeners {
    pub(crate) fn new(host: IpAddr) -> Self {
        Self {
            host,
            studio_ports: Mutex::default(),
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
        }
    }

    pub(crate) async fn bind(&self, port: u16) -> Result<Bound, ApiError> {
        if self.studio_ports.lock().len() >= MOST_PORTS {
            let message = format!("The server already listens on {MOST_PORTS} ports. Leave `port` out.");
            return Err(ApiError::limit("ports", message));
        }
        let refused = |error: io::Error| {
            let cause = match error.kind() {
                io::ErrorKind::AddrInUse => "is in use".into(),
                _ => format!("cannot be opened: {error}"),
            };
            ApiError::new(
                ErrorCode::PreviewPortConflict,
                format!("Port {port} {cause}. Choose another with --port."),
            )
        };
        let listener = TcpListener::bind((self.host, port)).await.map_err(refused)?;
        Ok(Bound { address: listener.local_addr().map_err(refused)?, listener })
    }

    pub(crate) fn serves_studio_on(&self, port: u16) -> bool {
        self.studio_ports.lock().contains(&port)
    }

    pub(crate) fn serve_studio(&self, bound: Bound, router: Router) {
        self.studio_ports.lock().insert(bound.address.port());
        self.serve(bound, router);
    }

    pub(crate) fn serve(&self, bound: Bound, router: Router) {
        // Small replies would otherwise wait for the peer's delayed acknowledgement.
        let listener = bound.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving =
            axum::serve(listener, router).with_graceful_shutdown(self.closing.clone().cancelled_owned());
        self.tasks.spawn(serving.into_future());
    }

    pub(crate) fn is_closing(&self) -> bool {
        self.closing.is_cancelled()
    }

    /// Takes no more connections, and returns when those that are open have been answered.
    pub(crate) async fn close(&self) {
        self.closing.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}
