//! Serves a port's connections, and closes those whose peer has gone quiet.
//!
//! No timeout runs while the peer waits for us, so waits and event streams last as long as they need. A
//! WebSocket leaves this module when it is upgraded, and sends its own pings.

mod activity;
mod request;
mod response;
#[cfg(test)]
mod tests;

use std::{convert::Infallible, io, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{Router, serve::Listener};
use hyper::{Request, body::Incoming, service::service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::conn::auto::Builder,
};
use socket2::{SockRef, TcpKeepalive};
use tokio::{
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_rustls::TlsAcceptor;
use tokio_util::{either::Either, sync::CancellationToken, task::TaskTracker};
use tower::ServiceExt;

use self::{
    activity::Activity,
    request::RequestBody,
    response::{ResponseBody, WriteTimeout},
};
use crate::tls;

/// As many as a tenant may have open. Another node sends them all over one connection, and a call past this
/// limit would queue behind waits.
const MOST_STREAMS: u32 = 10_000;

#[derive(Clone, Copy)]
pub(crate) struct Timeouts {
    handshake: Duration,
    /// For the headers of a connection's first request.
    headers: Duration,
    /// From the end of one response to the end of the next request's headers.
    idle: Duration,
    /// For a peer that sends none of a request's body, or takes none of a response's.
    stall: Duration,
    /// For the whole of a request's body.
    body: Duration,
    /// Before an HTTP/2 ping, and then for its answer.
    ping: Duration,
    /// For a peer that was asked to close, and never sent a request.
    linger: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            handshake: Duration::from_secs(10),
            headers: Duration::from_secs(30),
            // Longer than most clients and proxies keep a connection, so that they close it first and never
            // send a request into one that is closing.
            idle: Duration::from_mins(2),
            stall: Duration::from_mins(1),
            body: Duration::from_mins(5),
            ping: Duration::from_secs(30),
            linger: Duration::from_secs(5),
        }
    }
}

/// What a port serves, and until when.
pub(crate) struct Endpoint {
    pub(crate) router: Router,
    pub(crate) tls: Option<TlsAcceptor>,
    pub(crate) timeouts: Timeouts,
    pub(crate) closing: CancellationToken,
}

impl Endpoint {
    /// Returns when it has been closed, and the requests that were open have been answered.
    pub(crate) async fn serve(mut self, mut listener: TcpListener) {
        // Otherwise the routes are built again for each request.
        self.router = self.router.with_state(());
        let (endpoint, connections) = (Arc::new(self), TaskTracker::new());
        while let Some((stream, peer)) =
            endpoint.closing.run_until_cancelled(Listener::accept(&mut listener)).await
        {
            let connection = endpoint.clone().serve_connection(stream, peer);
            connections.spawn(WriteTimeout(endpoint.timeouts.stall).watch(connection));
        }
        drop(listener);
        connections.close();
        connections.wait().await;
    }

    async fn open(&self, stream: TcpStream, peer: SocketAddr) -> Option<tls::Stream> {
        // Some systems refuse these once the peer has hung up, which reading will show.
        let _ = configure(&stream);
        let Some(acceptor) = &self.tls else { return Some(Either::Right(stream)) };
        let handshake = timeout(self.timeouts.handshake, tls::accept(acceptor, stream, peer));
        self.closing.run_until_cancelled(handshake).await?.ok()?.ok()
    }

    async fn serve_connection(self: Arc<Self>, stream: TcpStream, peer: SocketAddr) {
        let Some(stream) = self.open(stream, peer).await else { return };
        let (timeouts, activity) = (self.timeouts, Activity::default());
        let service = service_fn(|request: Request<Incoming>| {
            let (router, open) = (self.router.clone(), activity.begin_request());
            async move {
                let response = router.oneshot(request.map(|body| RequestBody::new(body, timeouts))).await?;
                Ok::<_, Infallible>(response.map(|body| ResponseBody::new(body, open)))
            }
        });
        // HTTP/2's extended CONNECT stays off, so browsers open WebSockets over HTTP/1.1.
        let mut http = Builder::new(WriteTimeout(timeouts.stall));
        http.http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(timeouts.ping)
            .keep_alive_timeout(timeouts.ping);
        http.http2().max_concurrent_streams(MOST_STREAMS);
        let mut connection = pin!(http.serve_connection_with_upgrades(TokioIo::new(stream), service));

        tokio::select! {
            biased;
            _ = connection.as_mut() => return,
            () = activity.idle(timeouts.headers, timeouts.idle) => {}
            () = self.closing.cancelled() => {}
        }
        connection.as_mut().graceful_shutdown();
        // A peer can ignore that. After a last response, it gets time to read what is still buffered.
        tokio::select! {
            biased;
            _ = connection => {}
            () = activity.idle(timeouts.linger, timeouts.stall) => {}
        }
    }
}

fn configure(stream: &TcpStream) -> io::Result<()> {
    // Small replies would otherwise wait for the peer's delayed acknowledgement.
    stream.set_nodelay(true)?;
    // A peer that vanishes during a long wait is found only by probing.
    let socket = SockRef::from(stream);
    let probes = TcpKeepalive::new().with_time(Duration::from_mins(1)).with_interval(Duration::from_secs(10));
    socket.set_tcp_keepalive(&probes)?;
    // No probe is sent while data is unacknowledged, as an event stream's soon is.
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(Duration::from_mins(2)))?;
    Ok(())
}
