//! TLS on the server's own ports.
//!
//! A peer on loopback may still speak plain HTTP, as the command line does to stop the server.

use std::{io, net::SocketAddr, path::Path, sync::Arc, time::Duration};

use axum::serve::Listener;
use rustls::{
    ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::timeout,
};
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_util::either::Either;

use crate::{ApiError, TlsSettings};

const HANDSHAKE: Duration = Duration::from_secs(10);
const MOST_HANDSHAKES: usize = 4096;
/// The first byte of every TLS connection, and of no HTTP request.
const HANDSHAKE_RECORD: u8 = 0x16;

type Connection = Either<Box<TlsStream<TcpStream>>, TcpStream>;

#[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
pub(crate) fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub(crate) fn acceptor(TlsSettings { certificate, key }: &TlsSettings) -> Result<TlsAcceptor, ApiError> {
    let unreadable = |flag, file: &Path| {
        ApiError::invalid(flag, format!("must be a PEM file that can be read, and {} is not", file.display()))
    };
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain =
        chain.ok().filter(|chain| !chain.is_empty()).ok_or_else(|| unreadable("--tls-cert", certificate))?;
    let key = PrivateKeyDer::from_pem_file(key).map_err(|_| unreadable("--tls-key", key))?;
    let config = ServerConfig::builder_with_provider(provider().into()).with_safe_default_protocol_versions();
    let config =
        config.expect("ring has the default versions").with_no_client_auth().with_single_cert(chain, key);
    let mut config = config
        .map_err(|error| ApiError::invalid("--tls-key", format!("does not go with --tls-cert: {error}")))?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

/// Shakes hands with many at once, so that a slow peer keeps no other waiting.
pub(crate) struct TlsListener {
    tcp: TcpListener,
    acceptor: TlsAcceptor,
    handshakes: JoinSet<Option<(Connection, SocketAddr)>>,
}

impl TlsListener {
    pub(crate) fn new(tcp: TcpListener, acceptor: TlsAcceptor) -> Self {
        Self { tcp, acceptor, handshakes: JoinSet::new() }
    }
}

async fn greet(stream: TcpStream, peer: SocketAddr, acceptor: TlsAcceptor) -> io::Result<Connection> {
    stream.set_nodelay(true)?;
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first != [HANDSHAKE_RECORD] && peer.ip().to_canonical().is_loopback() {
        return Ok(Either::Right(stream));
    }
    Ok(Either::Left(Box::new(acceptor.accept(stream).await?)))
}

impl Listener for TlsListener {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.tcp), if self.handshakes.len() < MOST_HANDSHAKES => {
                    let greeting = timeout(HANDSHAKE, greet(stream, peer, self.acceptor.clone()));
                    self.handshakes.spawn(async move { Some((greeting.await.ok()?.ok()?, peer)) });
                }
                Some(greeted) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = greeted {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}
