//! TLS on the server's own ports.
//!
//! A peer on loopback may still speak plain HTTP, as the command line does to stop the server.

use std::{io, net::SocketAddr, path::Path, sync::Arc};

use rustls::{
    ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio::net::TcpStream;
use tokio_rustls::{TlsAcceptor, server::TlsStream};
use tokio_util::either::Either;

use crate::{CallError, TlsSettings};

/// The first byte of every TLS connection, and of no HTTP request.
const HANDSHAKE_RECORD: u8 = 0x16;

pub(crate) type Stream = Either<Box<TlsStream<TcpStream>>, TcpStream>;

#[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
pub(crate) fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub(crate) fn acceptor(TlsSettings { certificate, key }: &TlsSettings) -> Result<TlsAcceptor, CallError> {
    let unreadable = |flag, file: &Path| {
        CallError::invalid(
            flag,
            format!("must be a PEM file that can be read, and {} is not", file.display()),
        )
    };
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let chain =
        chain.ok().filter(|chain| !chain.is_empty()).ok_or_else(|| unreadable("--tls-cert", certificate))?;
    let key = PrivateKeyDer::from_pem_file(key).map_err(|_| unreadable("--tls-key", key))?;
    let config = ServerConfig::builder_with_provider(provider().into()).with_safe_default_protocol_versions();
    let config =
        config.expect("ring has the default versions").with_no_client_auth().with_single_cert(chain, key);
    let mut config = config
        .map_err(|error| CallError::invalid("--tls-key", format!("does not go with --tls-cert: {error}")))?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

pub(crate) async fn accept(
    acceptor: &TlsAcceptor,
    stream: TcpStream,
    peer: SocketAddr,
) -> io::Result<Stream> {
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first != [HANDSHAKE_RECORD] && peer.ip().to_canonical().is_loopback() {
        return Ok(Either::Right(stream));
    }
    // The handshake's state is large, and every connection's task would have room for it.
    Ok(Either::Left(Box::new(Box::pin(acceptor.accept(stream)).await?)))
}
