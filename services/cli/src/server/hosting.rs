//! The flags that make `serve` a hosted service.

use std::{net::IpAddr, path::PathBuf};

use agentic_html_catalog::ApiError;
use agentic_html_gateway::{Advertised, ClusterSettings, OidcSettings, TlsSettings};
use url::{Host, Url};

#[derive(clap::Args)]
#[command(next_help_heading = "Hosting")]
pub(super) struct HostingOptions {
    /// Require an API key on every call. Any --host but a loopback address implies it
    #[arg(long, env = "AGENTIC_HTML_AUTH", value_parser = clap::builder::BoolishValueParser::new())]
    auth: bool,
    /// A secret whose bearer may make tenants and set quotas
    #[arg(long, env = "AGENTIC_HTML_OPERATOR_KEY", hide_env_values = true, value_name = "SECRET")]
    pub(super) operator_key: Option<String>,
    /// Keep the data in PostgreSQL, not in the project
    #[arg(long, env = "AGENTIC_HTML_DATABASE_URL", hide_env_values = true, value_name = "URL")]
    pub(super) database_url: Option<String>,
    /// Keep large files at s3://bucket/prefix or file:///folder, not in PostgreSQL
    #[arg(long, env = "AGENTIC_HTML_BUCKET", hide_env_values = true, value_name = "URL")]
    pub(super) bucket: Option<String>,
    /// Join the cluster that shares this Redis and the database
    #[arg(long, env = "AGENTIC_HTML_REDIS_URL", hide_env_values = true, value_name = "URL")]
    redis_url: Option<String>,
    /// Ask these sentinels for the primary that --redis-url has as its host
    #[arg(
        long,
        env = "AGENTIC_HTML_REDIS_SENTINELS",
        hide_env_values = true,
        value_name = "URL,…",
        value_delimiter = ','
    )]
    redis_sentinels: Vec<String>,
    /// The secret that a cluster's nodes know each other by
    #[arg(long, env = "AGENTIC_HTML_CLUSTER_SECRET", hide_env_values = true, value_name = "SECRET")]
    cluster_secret: Option<String>,
    /// Where the other nodes reach this one: a URL, or only an IP address [default: the address that it listens on]
    #[arg(long, env = "AGENTIC_HTML_ADVERTISE_URL", value_name = "URL", value_parser = advertised)]
    advertise_url: Option<Advertised>,

    /// Serve TLS with this certificate chain, in PEM
    #[arg(long, env = "AGENTIC_HTML_TLS_CERT", value_name = "FILE")]
    tls_cert: Option<PathBuf>,

    /// The certificate's private key, in PEM
    #[arg(long, env = "AGENTIC_HTML_TLS_KEY", value_name = "FILE")]
    tls_key: Option<PathBuf>,

    /// Let members sign in through this OpenID Connect provider. It sends them back to /team/callback
    #[arg(long, env = "AGENTIC_HTML_OIDC_ISSUER", value_name = "URL", value_parser = issuer)]
    oidc_issuer: Option<String>,

    /// What the provider knows this server as
    #[arg(long, env = "AGENTIC_HTML_OIDC_CLIENT_ID", value_name = "ID")]
    oidc_client_id: Option<String>,

    /// The secret that goes with --oidc-client-id, if the provider gave one
    #[arg(long, env = "AGENTIC_HTML_OIDC_CLIENT_SECRET", hide_env_values = true, value_name = "SECRET")]
    oidc_client_secret: Option<String>,
}

/// It shows no secret.
impl std::fmt::Debug for HostingOptions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("HostingOptions").field("auth", &self.auth).finish_non_exhaustive()
    }
}

impl HostingOptions {
    pub(super) fn needs_keys(&self, host: IpAddr) -> bool {
        self.auth || !host.is_loopback()
    }

    /// These are judged here because clap would print a value that it refuses.
    pub(super) fn check(&self, host: IpAddr, public_url: Option<&str>) -> Result<(), ApiError> {
        const SHORTEST_SECRET: usize = 16;
        let is_short =
            |secret: &Option<String>| secret.as_ref().is_some_and(|secret| secret.len() < SHORTEST_SECRET);
        let lacks_scheme = |urls: &[String], schemes: [&str; 2]| {
            urls.iter().any(|url| !url.split_once("://").is_some_and(|(scheme, _)| schemes.contains(&scheme)))
        };
        let in_cluster = self.redis_url.is_some();
        let (has_tls, has_oidc) = (self.tls_cert.is_some(), self.oidc_issuer.is_some());
        let is_https = |url: &str| url.starts_with("https:");
        let faults = [
            (is_short(&self.operator_key), "--operator-key", "must have at least 16 characters"),
            (is_short(&self.cluster_secret), "--cluster-secret", "must have at least 16 characters"),
            (
                lacks_scheme(self.database_url.as_slice(), ["postgres", "postgresql"]),
                "--database-url",
                "must start with postgres://",
            ),
            (
                lacks_scheme(self.redis_url.as_slice(), ["redis", "rediss"]),
                "--redis-url",
                "must start with redis:// or rediss://",
            ),
            (
                lacks_scheme(&self.redis_sentinels, ["redis", "rediss"]),
                "--redis-sentinels",
                "must each start with redis:// or rediss://",
            ),
            (!in_cluster && !self.redis_sentinels.is_empty(), "--redis-sentinels", "needs --redis-url"),
            (self.database_url.is_some() && !self.needs_keys(host), "--database-url", "needs --auth"),
            (self.bucket.is_some() && self.database_url.is_none(), "--bucket", "needs --database-url"),
            (in_cluster && self.database_url.is_none(), "--redis-url", "needs --database-url"),
            (in_cluster && self.cluster_secret.is_none(), "--redis-url", "needs --cluster-secret"),
            (
                in_cluster && !host.is_loopback() && self.advertise_url.is_none(),
                "--redis-url",
                "needs --advertise-url off loopback",
            ),
            (!in_cluster && self.cluster_secret.is_some(), "--cluster-secret", "needs --redis-url"),
            (has_tls && self.tls_key.is_none(), "--tls-cert", "needs --tls-key"),
            (!has_tls && self.tls_key.is_some(), "--tls-key", "needs --tls-cert"),
            (has_tls && !public_url.is_some_and(is_https), "--tls-cert", "needs an https --public-url"),
            (
                has_tls && matches!(&self.advertise_url, Some(Advertised::Url(url)) if !is_https(url)),
                "--tls-cert",
                "needs an https --advertise-url",
            ),
            (has_oidc && !self.needs_keys(host), "--oidc-issuer", "needs --auth"),
            (has_oidc && self.oidc_client_id.is_none(), "--oidc-issuer", "needs --oidc-client-id"),
            (has_oidc && public_url.is_none(), "--oidc-issuer", "needs --public-url"),
            (!has_oidc && self.oidc_client_id.is_some(), "--oidc-client-id", "needs --oidc-issuer"),
        ];
        let fault = faults.into_iter().find(|(is_so, ..)| *is_so);
        fault.map_or(Ok(()), |(_, flag, fault)| Err(ApiError::invalid(flag, fault)))
    }

    pub(super) fn tls(&self) -> Option<TlsSettings> {
        Some(TlsSettings { certificate: self.tls_cert.clone()?, key: self.tls_key.clone()? })
    }

    pub(super) fn oidc(&self) -> Option<OidcSettings> {
        Some(OidcSettings {
            issuer: self.oidc_issuer.clone()?,
            client_id: self.oidc_client_id.clone()?,
            client_secret: self.oidc_client_secret.clone(),
        })
    }

    pub(super) fn cluster(&self) -> Option<ClusterSettings> {
        Some(ClusterSettings {
            redis_url: self.redis_url.clone()?,
            redis_sentinels: self.redis_sentinels.clone(),
            secret: self.cluster_secret.clone()?,
            advertised: self.advertise_url.clone(),
        })
    }
}

fn advertised(text: &str) -> Result<Advertised, &'static str> {
    let url = || super::options::public_url(text).map(Advertised::Url);
    text.parse().map(Advertised::Address).or_else(|_| url()).map_err(
        |_| "it must be an IP address alone, or an http or https URL, which has an IPv6 address in brackets",
    )
}

/// It is kept as it was written, since the provider's own spelling must equal it.
fn issuer(text: &str) -> Result<String, &'static str> {
    let is_safe = |url: Url| match (url.scheme(), url.host()) {
        ("https", _) => true,
        ("http", Some(Host::Domain(name))) => name == "localhost",
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        _ => false,
    };
    Url::parse(text)
        .is_ok_and(is_safe)
        .then(|| text.to_owned())
        .ok_or("it must be an https URL, or one on loopback")
}
