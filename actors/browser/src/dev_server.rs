//! Requests to a running app. They reach its one port on loopback, and follow no redirect.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use agentic_html_model::DevServer;
use bytes::Bytes;
use http_body_util::{BodyExt, Empty, Limited};
use hyper::client::conn::http1;
use hyper::header::{CONTENT_TYPE, COOKIE, HOST};
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::timeout;

/// A framework may compile a route when it is first asked for.
const TIMEOUT: Duration = Duration::from_secs(30);
const MOST_BYTES: usize = 32 << 20;

/// No name is looked up, so none can lead off the machine.
pub async fn connect(server: &DevServer) -> io::Result<TcpStream> {
    let named = server.host.trim_matches(['[', ']']).parse::<IpAddr>().ok().filter(IpAddr::is_loopback);
    let addresses = named.map_or(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()], |ip| vec![ip]);
    let addresses: Vec<_> = addresses.into_iter().map(|ip| SocketAddr::new(ip, server.port)).collect();
    let stream = TcpStream::connect(&addresses[..]).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

pub struct Fetched {
    pub media_type: String,
    pub body: Bytes,
}

/// `target` is a path with its query. `None` unless the answer is 200.
pub async fn fetch(server: &DevServer, target: &str, cookies: &str) -> Option<Fetched> {
    let exchange = async {
        let request = Request::get(target).header(HOST, server.authority()).header(COOKIE, cookies);
        let request = request.body(Empty::<Bytes>::new()).ok().filter(|_| target.starts_with('/'))?;
        let (mut sender, connection) =
            http1::handshake(TokioIo::new(connect(server).await.ok()?)).await.ok()?;
        // It ends when the sender and the body are dropped.
        tokio::spawn(connection);
        let response = sender.send_request(request).await.ok().filter(|it| it.status() == StatusCode::OK)?;
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let media_type = media_type.unwrap_or_default().to_owned();
        let body = Limited::new(response.into_body(), MOST_BYTES).collect().await.ok()?.to_bytes();
        Some(Fetched { media_type, body })
    };
    timeout(TIMEOUT, exchange).await.ok()?
}
