//! The HTTP proxy of one job. It follows no redirect itself, so each hop comes back to be judged.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use http_body_util::{Either, Full};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HOST, HeaderValue, PROXY_AUTHENTICATE, PROXY_AUTHORIZATION};
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode, Uri, client, server, upgrade};
use hyper_util::rt::{TokioIo, TokioTimer};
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

/// Any user of the machine can reach the proxy's port. Only its own tab has these.
#[derive(Clone)]
pub(crate) struct Credentials {
    pub password: String,
}

impl Credentials {
    pub(crate) const USER: &str = "tab";

    fn header(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", Self::USER, self.password)))
    }
}

/// Dropping it closes the port and every connection.
pub(crate) struct Proxy {
    pub address: SocketAddr,
    pub credentials: Credentials,
    filter: Arc<Filter>,
    _stop: DropGuard,
}

impl Proxy {
    /// It lets nothing through until it is given its policy.
    pub(crate) async fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let credentials = Credentials { password: format!("{:032x}", rand::random::<u128>()) };
        let authorization = blake3::hash(credentials.header().as_bytes());
        let filter =
            Arc::new(Filter { policy: OnceLock::new(), authorization, stop: CancellationToken::new() });
        let address = listener.local_addr()?;
        filter.spawn(filter.clone().accept(listener));
        Ok(Self { address, credentials, _stop: filter.stop.clone().drop_guard(), filter })
    }

    /// A proxy serves one job, so only the first counts.
    pub(crate) fn admit(&self, policy: &Policy) {
        self.filter.policy.get_or_init(|| policy.clone());
    }
}

struct Filter {
    policy: OnceLock<Policy>,
    /// Hashes compare in constant time.
    authorization: blake3::Hash,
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
            // With a timer, hyper closes a connection that sends no request for 30 seconds.
            let mut http = server::conn::http1::Builder::new();
            let connection = http.timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service);
            self.spawn(connection.with_upgrades());
        }
    }

    async fn answer(&self, mut request: Request<Incoming>) -> Result<Response, StatusCode> {
        let shown = request.headers_mut().remove(PROXY_AUTHORIZATION);
        if shown.is_none_or(|shown| blake3::hash(shown.as_bytes()) != self.authorization) {
            let mut challenge = refusal(StatusCode::PROXY_AUTHENTICATION_REQUIRED);
            challenge
                .headers_mut()
                .insert(PROXY_AUTHENTICATE, HeaderValue::from_static("Basic realm=render"));
            return Ok(challenge);
        }
        let (uri, policy) = (request.uri(), self.policy.get().ok_or(StatusCode::FORBIDDEN)?);
        let host = uri.host().ok_or(StatusCode::BAD_REQUEST)?;
        if let Some(site) = policy.site.as_ref().filter(|_| Site::is_at(host)) {
            if !matches!(*request.method(), Method::GET | Method::HEAD) {
                return Err(StatusCode::METHOD_NOT_ALLOWED);
            }
            let found = match site.get(uri.path()).await {
                None => site.fetch(uri.path_and_query().map_or("/", |target| target.as_str())).await,
                found => found,
            };
            let (media_type, content) = found.ok_or(StatusCode::NOT_FOUND)?;
            let mut response = Response::new(Either::Left(content.into()));
            response.headers_mut().extend(HeaderValue::try_from(media_type).map(|it| (CONTENT_TYPE, it)));
            return Ok(response);
        }
        let upstream = Self::dial(&policy.allow, host, uri.port_u16().unwrap_or(80)).await?;
        if request.method() == Method::CONNECT {
            self.spawn(tunnel(request, upstream));
            return Ok(Response::new(Either::Left(Full::default())));
        }
        self.forward(request, upstream).await.ok_or(StatusCode::BAD_GATEWAY)
    }

    async fn dial(allow: &AllowList, host: &str, port: u16) -> Result<TcpStream, StatusCode> {
        let dial = async {
            match &allow.resolve(host, port).await[..] {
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
        let response = sender.send_request(request).await.ok()?;
        // The browser would take such a challenge for ours, and forget its password.
        (response.status() != StatusCode::PROXY_AUTHENTICATION_REQUIRED).then(|| response.map(Either::Right))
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

#[cfg(test)]
mod tests {
    use agentic_html_engine::{Document, Limits};
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;
    use crate::Page;
    use crate::self_test::Stylesheet;

    #[tokio::test]
    async fn a_page_is_served_only_with_the_password_of_its_own_job() {
        let document = Arc::new(Document::parse(b"<h1>Private</h1>"[..].into(), Limits::default()).unwrap());
        let page =
            Page { document, path: "a.html".into(), fragment: String::new(), assets: Arc::new(Stylesheet) };
        let site = Arc::new(Site::new(&page));
        let policy = Policy { site: Some(site.clone()), allow: AllowList::default() };
        let (proxy, spare) = (Proxy::start().await.unwrap(), Proxy::start().await.unwrap());
        proxy.admit(&policy);

        let shown = |proxy: &Proxy| format!("Proxy-Authorization: {}\r\n", proxy.credentials.header());
        for (proxy, header, status) in [
            (&proxy, String::new(), 407),
            (&proxy, shown(&spare), 407),
            (&proxy, shown(&proxy), 200),
            (&spare, shown(&spare), 403),
        ] {
            let (mut stream, mut reply) = (TcpStream::connect(proxy.address).await.unwrap(), String::new());
            let request = format!("GET {} HTTP/1.1\r\nConnection: close\r\n{header}\r\n", site.url());
            stream.write_all(request.as_bytes()).await.unwrap();
            stream.read_to_string(&mut reply).await.unwrap();
            assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
            assert_eq!(reply.contains("Private"), status == 200);
        }
    }
}
