//! The HTTP proxy of one job. It follows no redirect itself, so each hop comes back to be judged.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{Either, Full};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HOST, HeaderValue};
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode, Uri, client, server, upgrade};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{AllowList, Site};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

type Response = hyper::Response<Either<Full<Bytes>, Incoming>>;

/// What one job may reach.
#[derive(Clone)]
pub(crate) struct Policy {
    pub site: Option<Arc<Site>>,
    pub allow: AllowList,
}

/// Dropping it closes the port and every connection.
pub(crate) struct Proxy {
    pub address: SocketAddr,
    _stop: DropGuard,
}

impl Proxy {
    pub(crate) async fn start(policy: Policy) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let filter = Arc::new(Filter { policy, stop: CancellationToken::new() });
        let proxy = Self { address: listener.local_addr()?, _stop: filter.stop.clone().drop_guard() };
        filter.spawn(filter.clone().accept(listener));
        Ok(proxy)
    }
}

struct Filter {
    policy: Policy,
    stop: CancellationToken,
}

impl Filter {
    fn spawn(&self, task: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(task));
    }

    async fn accept(self: Arc<Self>, listener: TcpListener) -> io::Result<()> {
        loop {
            let (stream, _) = listener.accept().await?;
            // Some systems refuse this once the peer has hung up, which must not end the proxy.
            let _ = stream.set_nodelay(true);
            let filter = self.clone();
            let service = service_fn(move |request| {
                let filter = filter.clone();
                async move { Ok::<_, Infallible>(filter.answer(request).await.unwrap_or_else(refusal)) }
            });
            let connection =
                server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service);
            self.spawn(connection.with_upgrades());
        }
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Response, StatusCode> {
        let uri = request.uri();
        let host = uri.host().ok_or(StatusCode::BAD_REQUEST)?;
        if let Some(site) = self.policy.site.as_ref().filter(|_| Site::is_at(host)) {
            if !matches!(*request.method(), Method::GET | Method::HEAD) {
                return Err(StatusCode::METHOD_NOT_ALLOWED);
            }
            let (media_type, content) = site.get(uri.path()).await.ok_or(StatusCode::NOT_FOUND)?;
            let mut response = Response::new(Either::Left(content.into()));
            response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
            return Ok(response);
        }
        let upstream = self.dial(host, uri.port_u16().unwrap_or(80)).await?;
        if request.method() == Method::CONNECT {
            self.spawn(tunnel(request, upstream));
            return Ok(Response::new(Either::Left(Full::default())));
        }
        self.forward(request, upstream).await.ok_or(StatusCode::BAD_GATEWAY)
    }

    async fn dial(&self, host: &str, port: u16) -> Result<TcpStream, StatusCode> {
        let dial = async {
            match &self.policy.allow.resolve(host, port).await[..] {
                [] => Err(StatusCode::FORBIDDEN),
                addresses => TcpStream::connect(addresses).await.map_err(|_| StatusCode::BAD_GATEWAY),
            }
        };
        timeout(CONNECT_TIMEOUT, dial).await.unwrap_or(Err(StatusCode::GATEWAY_TIMEOUT))
    }

    async fn forward(&self, mut request: Request<Incoming>, upstream: TcpStream) -> Option<Response> {
        let authority = HeaderValue::from_str(request.uri().authority()?.as_str()).ok()?;
        request.headers_mut().insert(HOST, authority);
        request.headers_mut().remove("proxy-connection");
        *request.uri_mut() = Uri::from(request.uri().path_and_query()?.clone());
        let (mut sender, connection) = client::conn::http1::handshake(TokioIo::new(upstream)).await.ok()?;
        self.spawn(connection);
        Some(sender.send_request(request).await.ok()?.map(Either::Right))
    }
}

async fn tunnel(request: Request<Incoming>, mut upstream: TcpStream) -> io::Result<(u64, u64)> {
    let browser = upgrade::on(request).await.map_err(io::Error::other)?;
    tokio::io::copy_bidirectional(&mut TokioIo::new(browser), &mut upstream).await
}

fn refusal(status: StatusCode) -> Response {
    let mut response = Response::new(Either::Left(Full::default()));
    *response.status_mut() = status;
    response
}
