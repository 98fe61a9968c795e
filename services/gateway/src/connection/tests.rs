//! Each test shortens only the timeouts that it is about, so a slow machine cannot trip another.

use agentic_html_backends::Certificate;
use axum::{
    body::{Body, to_bytes},
    extract::WebSocketUpgrade,
    routing::{get, post},
};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use hyper::client::conn::http2::{self, SendRequest};
use hyper_util::rt::TokioExecutor;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::sleep,
};

use super::*;
use crate::TlsSettings;

const SHORT: Duration = Duration::from_millis(50);
const OUTLASTS: Duration = Duration::from_millis(300);
const NEVER: Duration = Duration::from_hours(1);
const NONE: Timeouts = Timeouts {
    handshake: NEVER,
    headers: NEVER,
    idle: NEVER,
    stall: NEVER,
    body: NEVER,
    ping: NEVER,
    linger: NEVER,
};
/// More than the kernel buffers.
const LARGE: usize = 48 << 20;
/// The preface, and an empty SETTINGS frame.
const HTTP2: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

struct Server {
    address: SocketAddr,
    /// Cancelled when the body of `/endless` is dropped.
    gave_up: CancellationToken,
}

impl Server {
    async fn start(timeouts: Timeouts, tls: Option<TlsAcceptor>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self { address: listener.local_addr().unwrap(), gave_up: CancellationToken::new() };
        let gave_up = server.gave_up.clone();
        let endless = async move || {
            let chunk = |guard| async { Some((io::Result::Ok(vec![0; 1 << 20]), guard)) };
            Body::from_stream(stream::unfold(gave_up.drop_guard(), chunk))
        };
        let events = async || {
            let event = async |text| {
                sleep(OUTLASTS).await;
                io::Result::Ok(text)
            };
            Body::from_stream(stream::iter(["first", "last"]).then(event))
        };
        let socket = async |upgrade: WebSocketUpgrade| {
            upgrade.on_upgrade(async |mut socket| {
                sleep(OUTLASTS).await;
                socket.send("last".into()).await.unwrap();
            })
        };
        let wait = async || {
            sleep(OUTLASTS).await;
            "last"
        };
        let upload = async |body: Body| to_bytes(body, usize::MAX).await.map_or("late", |_| "whole");
        let router = Router::new()
            .route("/", get("hello"))
            .route("/wait", get(wait))
            .route("/events", get(events))
            .route("/socket", get(socket))
            .route("/large", get(async || vec![0_u8; LARGE]))
            .route("/endless", get(endless))
            .route("/upload", post(upload));
        tokio::spawn(Endpoint { router, tls, timeouts, closing: CancellationToken::new() }.serve(listener));
        server
    }

    async fn send(&self, bytes: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).await.unwrap();
        stream.write_all(bytes.as_ref()).await.unwrap();
        stream
    }

    /// All that comes back before the server closes the connection.
    async fn exchange(&self, bytes: impl AsRef<[u8]>) -> String {
        let (mut stream, mut reply) = (self.send(bytes).await, Vec::new());
        // A reset closes it too.
        let _ = soon(stream.read_to_end(&mut reply)).await;
        String::from_utf8_lossy(&reply).into_owned()
    }

    async fn http2(&self) -> SendRequest<Body> {
        let stream = TokioIo::new(self.send("").await);
        let (sender, connection) = http2::handshake(TokioExecutor::new(), stream).await.unwrap();
        tokio::spawn(connection);
        sender
    }
}

async fn soon<T>(event: impl Future<Output = T>) -> T {
    timeout(Duration::from_mins(1), event).await.expect("it never happened")
}

fn head(path: &str) -> String {
    format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n")
}

async fn ask(connection: &mut SendRequest<Body>, path: &str) -> Body {
    let request = Request::get(format!("http://test{path}")).body(Body::empty()).unwrap();
    Body::new(connection.send_request(request).await.unwrap().into_body())
}

async fn whole(body: Body) -> Bytes {
    to_bytes(body, usize::MAX).await.unwrap()
}

#[tokio::test]
async fn a_connection_that_sends_no_whole_request_is_closed() {
    let server = Server::start(Timeouts { headers: SHORT, linger: SHORT, ..NONE }, None).await;
    for opening in [&b""[..], b"GET / HTTP/1.1\r\nHost: te", &HTTP2[..9], HTTP2] {
        assert!(!server.exchange(opening).await.contains("hello"));
    }
}

#[tokio::test]
async fn a_handshake_that_stalls_is_closed() {
    let certificate = Certificate::issue();
    let files = TlsSettings { certificate: certificate.file("cert.pem"), key: certificate.file("key.pem") };
    let server =
        Server::start(Timeouts { handshake: SHORT, ..NONE }, Some(tls::acceptor(&files).unwrap())).await;
    for opening in [&b""[..], b"\x16\x03\x01"] {
        assert_eq!(server.exchange(opening).await, "");
    }
}

#[tokio::test]
async fn an_idle_connection_is_closed_and_one_that_waits_is_not() {
    let server = Server::start(Timeouts { idle: SHORT, stall: SHORT, body: SHORT, ..NONE }, None).await;
    let upgrade = "GET /socket HTTP/1.1\r\nHost: test\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\
                   Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
    for request in [&head("/wait"), &head("/events"), upgrade, &(head("/wait") + "GET / HT")] {
        assert!(server.exchange(request).await.contains("last"), "{request}");
    }
    for path in ["/wait", "/events"] {
        let mut connection = server.http2().await;
        assert!(whole(ask(&mut connection, path).await).await.ends_with(b"last"));
        soon(async {
            while !connection.is_closed() {
                sleep(SHORT).await;
            }
        })
        .await;
    }
}

#[tokio::test]
async fn a_request_that_is_answered_at_once_still_earns_the_idle_timeout() {
    let activity = Activity::default();
    drop(activity.begin_request());
    assert!(timeout(SHORT, activity.idle(Duration::ZERO, NEVER)).await.is_err());
}

#[tokio::test]
async fn an_http2_peer_that_answers_no_ping_is_dropped() {
    let server = Server::start(Timeouts { ping: SHORT, ..NONE }, None).await;
    assert!(server.exchange(HTTP2).await.contains("\0\0\x08\x06"), "no PING frame was sent");
}

#[tokio::test]
async fn a_body_that_stalls_or_trickles_is_given_up() {
    let start = "POST /upload HTTP/1.1\r\nHost: test\r\nContent-Length: 1000000\r\n\r\nx";
    let server = Server::start(Timeouts { stall: SHORT, ..NONE }, None).await;
    assert!(server.exchange(start).await.ends_with("late"));

    let server = Server::start(Timeouts { body: OUTLASTS, ..NONE }, None).await;
    let mut stream = server.send(start).await;
    soon(async {
        while stream.write_all(b"x").await.is_ok() {
            sleep(SHORT / 10).await;
        }
    })
    .await;
}

#[tokio::test]
async fn a_peer_that_stops_reading_loses_only_that_response() {
    let server = Server::start(Timeouts { stall: SHORT, ..NONE }, None).await;
    let _unread = server.send(head("/endless")).await;
    soon(server.gave_up.cancelled()).await;

    let server = Server::start(Timeouts { stall: SHORT, ..NONE }, None).await;
    let mut connection = server.http2().await;
    let unread = ask(&mut connection, "/endless").await;
    soon(server.gave_up.cancelled()).await;
    assert!(to_bytes(unread, usize::MAX).await.is_err());
    assert_eq!(whole(ask(&mut connection, "/").await).await, "hello");
}

#[tokio::test]
async fn a_connection_is_not_idle_while_a_response_is_being_read() {
    let server = Server::start(Timeouts { idle: SHORT, ..NONE }, None).await;
    let (mut stream, mut reply) = (server.send(head("/large")).await, Vec::new());
    sleep(OUTLASTS).await;
    soon(stream.read_to_end(&mut reply)).await.unwrap();
    let head = String::from_utf8_lossy(&reply[..reply.len() - LARGE]);
    assert!(head.contains(&format!("content-length: {LARGE}")) && head.ends_with("\r\n\r\n"), "{head}");
}

#[tokio::test]
async fn the_kernel_probes_a_silent_peer() {
    let stream = Server::start(NONE, None).await.send("").await;
    configure(&stream).unwrap();
    assert!(SockRef::from(&stream).keepalive().unwrap());
}
