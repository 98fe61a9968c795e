//! Which servers' certificates are believed.

use std::sync::Arc;

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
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

fn is_out_of_date(fault: &Error) -> bool {
    use CertificateError::{ExpiredContext, NotValidYetContext};
    matches!(fault, Error::InvalidCertificate(ExpiredContext { .. } | NotValidYetContext { .. }))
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
        let all = self.algorithms.all;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, all) {
            // The dates are checked first, so any later fault is one that listing it excuses.
            Err(fault) if is_out_of_date(&fault) || !self.listed.iter().any(|listed| listed == own) => {
                return Err(fault);
            }
            _ => {}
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

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use agentic_html_backends::Certificate;

    use super::*;

    #[test]
    #[expect(deprecated, reason = "as in `connector`")]
    fn a_listed_certificate_is_believed_until_it_expires() {
        let listed = read(Certificate::issue().file("ca.pem").to_str().unwrap()).unwrap();
        let algorithms = rustls::crypto::ring::default_provider().signature_verification_algorithms;
        let verifier = Verifier { roots: RootCertStore::empty(), listed, checks_name: false, algorithms };
        let is_believed_after = |days: u64| {
            let then =
                UnixTime::since_unix_epoch(Duration::from_secs(UnixTime::now().as_secs() + days * 86_400));
            verifier
                .verify_server_cert(&verifier.listed[0], &[], &"localhost".try_into().unwrap(), &[], then)
                .is_ok()
        };
        assert_eq!([1, 3].map(is_believed_after), [true, false]);
    }
}
