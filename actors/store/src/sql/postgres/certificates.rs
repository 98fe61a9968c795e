//! Which servers' certificates are believed.

use std::sync::Arc;

use rustls::{
    ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Result, StoreError};

#[derive(Debug, PartialEq)]
pub(super) enum Trust {
    /// They vouch for anybody's server, so its name is always checked.
    SystemRoots,
    File {
        path: String,
        checks_name: bool,
    },
}

#[derive(Debug)]
struct Verifier {
    roots: RootCertStore,
    /// A server that signed its own certificate is trusted by listing that.
    listed: Vec<CertificateDer<'static>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

#[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
pub(super) fn connector(trust: &Trust) -> Result<MakeRustlsConnect> {
    let mut roots = RootCertStore::empty();
    let (listed, checks_name) = match trust {
        Trust::SystemRoots => {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            (Vec::new(), true)
        }
        Trust::File { path, checks_name } => (read(path)?, *checks_name),
    };
    roots.add_parsable_certificates(listed.iter().cloned());
    let provider = rustls::crypto::ring::default_provider();
    let verifier =
        Verifier { roots, listed, checks_name, algorithms: provider.signature_verification_algorithms };
    let config = ClientConfig::builder_with_provider(provider.into());
    let config = config.with_safe_default_protocol_versions().expect("ring has the default versions");
    let config = config.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    Ok(MakeRustlsConnect::new(config.with_no_client_auth()))
}

fn read(path: &str) -> Result<Vec<CertificateDer<'static>>> {
    let unusable = |why: &dyn std::fmt::Display| {
        StoreError::Backend(format!("`sslrootcert` must name a file of PEM certificates. {path}: {why}"))
    };
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(listed) if listed.is_empty() => Err(unusable(&"it has none")),
        listed => listed.map_err(|error| unusable(&error)),
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let parsed = ParsedCertificate::try_from(own)?;
        if !self.listed.iter().any(|listed| listed == own) {
            verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &self.roots,
                intermediates,
                now,
                self.algorithms.all,
            )?;
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
