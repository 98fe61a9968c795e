//! When the connection is encrypted. The certificate is then always verified.

use std::net::IpAddr;

use deadpool_postgres::tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Result, StoreError};

/// Settles `sslmode`, so that nothing falls back to plain text. Unless the URL says `disable` or
/// `require`, TLS is required of any server that is not on this machine.
pub(super) fn configure(url: &str) -> Result<Config> {
    let url =
        url.replace("sslmode=verify-full", "sslmode=require").replace("sslmode=verify-ca", "sslmode=require");
    let mut config: Config = url.parse()?;
    if !matches!(config.get_ssl_mode(), SslMode::Disable | SslMode::Require) {
        config.ssl_mode(if is_on_this_machine(&config) { SslMode::Disable } else { SslMode::Require });
    }
    Ok(config)
}

fn is_on_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => {
            name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    match config.get_hostaddrs() {
        [] => config.get_hosts().iter().all(is_local),
        addresses => addresses.iter().all(IpAddr::is_loopback),
    }
}

/// Adds what to do, if it was TLS that failed.
pub(super) fn with_remedy(error: StoreError) -> StoreError {
    match error {
        StoreError::Backend(cause) if cause.contains("TLS") => StoreError::Backend(format!(
            "{cause}. PostgreSQL needs a certificate that the system's roots or SSL_CERT_FILE vouch for. \
             To send everything in plain text over a network that you trust, put `sslmode=disable` in the URL"
        )),
        other => other,
    }
}

#[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
pub(super) fn connector() -> MakeRustlsConnect {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let config = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().expect("ring has the default versions");
    MakeRustlsConnect::new(config.with_root_certificates(roots).with_no_client_auth())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_is_for_this_machine_or_for_those_who_ask() {
        let plain = [
            "localhost/a",
            "127.0.0.1/a",
            "[::1]/a?sslmode=prefer",
            "/a?host=/run/postgresql",
            "db.example/a?hostaddr=127.0.0.1",
            "db.example/a?sslmode=disable",
        ];
        let encrypted = [
            "db.example/a",
            "192.0.2.1/a",
            "localhost.example/a",
            "localhost,db.example/a",
            "localhost/a?hostaddr=192.0.2.1",
            "db.example/a?sslmode=prefer",
            "localhost/a?sslmode=verify-full",
        ];
        for (urls, mode) in [(&plain[..], SslMode::Disable), (&encrypted[..], SslMode::Require)] {
            for url in urls {
                assert_eq!(configure(&format!("postgres://{url}")).unwrap().get_ssl_mode(), mode, "{url}");
            }
        }
    }
}
