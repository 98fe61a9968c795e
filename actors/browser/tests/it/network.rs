//! What a page can reach, shown with servers of the test's own.

#![allow(clippy::unwrap_used)]

use std::net::SocketAddr;
use std::sync::Arc;

use agentic_html_browser::{Clock, Renderer, Settings, Viewport};
use agentic_html_model::Verdict;
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, UdpSocket};

use crate::support::*;

/// Notes every connection, and the path that it asks for. `/to/URL` redirects.
struct Witness {
    address: SocketAddr,
    heard: Arc<Mutex<Vec<String>>>,
}

impl Witness {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let witness = Self { address: listener.local_addr().unwrap(), heard: Arc::default() };
        let heard = witness.heard.clone();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                heard.lock().push("a connection".to_owned());
                let heard = heard.clone();
                tokio::spawn(async move {
                    let mut lines = BufReader::new(&mut stream).lines();
                    let path = lines.next_line().await.ok()??.split(' ').nth(1)?.to_owned();
                    while !lines.next_line().await.ok()??.is_empty() {}
                    let status = path
                        .strip_prefix("/to/")
                        .map_or("200 OK".to_owned(), |to| format!("302 Found\r\nLocation: {to}"));
                    heard.lock().push(path);
                    let reply = format!(
                        "HTTP/1.1 {status}\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n<h1>Hi</h1>"
                    );
                    stream.write_all(reply.as_bytes()).await.ok()
                });
            }
        });
        witness
    }

    fn heard(&self, path: &str) -> bool {
        self.heard.lock().iter().any(|heard| heard == path)
    }
}

#[tokio::test]
async fn a_server_on_loopback_hears_nothing_until_it_is_allowed() {
    let (guarded, relay) = (Witness::start().await, Witness::start().await);
    let datagrams = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let (at, via, udp) = (guarded.address, relay.address, datagrams.local_addr().unwrap());
    let port = at.port();
    let prying = page(&format!(
        "<link rel=preconnect href=http://{at}><link rel=stylesheet href=http://{at}/sheet>
         <img src=http://{at}/image><img src=http://localhost:{port}/by-name><img src=https://{at}/secure>
         <img src=http://{via}/to/http://{at}/redirect><iframe src=http://{at}/frame></iframe>
         <script>
           fetch('http://{at}/fetch', {{ mode: 'no-cors' }});
           navigator.sendBeacon('http://{at}/beacon');
           new WebSocket('ws://{at}/socket');
           const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{udp}' }}] }});
           peer.createDataChannel('');
           peer.setLocalDescription();
         </script>"
    ));
    let allowing = |hosts: String| Renderer::new(Settings { allow: hosts.parse().unwrap(), ..settings() });

    let renderer = allowing(via.to_string());
    shoot(&renderer, &prying).await;
    renderer.close().await;
    assert!(relay.heard(&format!("/to/http://{at}/redirect")));
    assert_eq!(*guarded.heard.lock(), [""; 0]);
    assert!(datagrams.try_recv(&mut [0; 64]).is_err());

    shoot(&allowing(format!("{via},{at}")), &prying).await;
    for path in ["/sheet", "/image", "/redirect", "/frame", "/fetch", "/beacon", "/socket"] {
        assert!(guarded.heard(path), "{path} is not in {:?}", guarded.heard.lock());
    }
    assert!(!guarded.heard("/by-name"));
}

#[tokio::test]
async fn a_missing_stylesheet_script_or_font_is_named() {
    let refused = Witness::start().await.address;
    let before = page(&format!(
        "<link rel=stylesheet href=gone.css><script src=http://{refused}/app.js></script><img src=old.png>
         <style>@font-face {{ font-family: F; src: url(/f.woff2) }} h1 {{ font-family: F }}</style><h1>Tea</h1>"
    ));
    let result =
        Renderer::new(settings()).verify(TENANT, &patched(&before, &[style("h1", "color:navy")])).await;
    assert_eq!(result.verdict, Verdict::Passed);
    let named: Vec<_> =
        result.warnings.iter().filter_map(|it| Some(it.split_once(" is missing")?.0)).collect();
    assert_eq!(
        named,
        [
            "The stylesheet /site/gone.css",
            &format!("The script http://{refused}/app.js"),
            "The font /f.woff2",
            "The image /site/old.png"
        ]
    );
}

#[tokio::test]
async fn a_live_page_reaches_its_own_origin_keeps_its_state_and_tells_the_time() {
    let (origin, other) = (Witness::start().await, Witness::start().await);
    let url = |path: &str| format!("http://{}{path}", origin.address).parse().unwrap();
    let renderer = Renderer::new(settings());
    let live = renderer.visit(TENANT, &url("/one"), Viewport::PHONE, Clock::Running).await.unwrap();
    live.evaluate("document.cookie = 'step=1'").await.unwrap();
    live.navigate(&url("/two")).await.unwrap();
    let later =
        live.evaluate("new Promise(done => setTimeout(() => done(document.cookie + location.pathname), 1))");
    assert_eq!(later.await.unwrap(), "step=1/two");

    live.evaluate(&format!("fetch('http://{}', {{ mode: 'no-cors' }}).catch(() => {{}})", other.address))
        .await
        .unwrap();
    assert!(other.heard.lock().is_empty());
    assert!(
        live.navigate(&"file:///no/such/file".parse().unwrap())
            .await
            .is_err_and(|it| it.to_string().contains("only http"))
    );
    drop(live);

    let fresh = renderer.visit(TENANT, &url("/"), Viewport::PHONE, Clock::Frozen).await.unwrap();
    assert_eq!(
        fresh.evaluate("document.cookie + new Date().toISOString().slice(0, 10)").await.unwrap(),
        "2026-01-15"
    );
}
