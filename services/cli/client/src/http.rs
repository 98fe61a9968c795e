//! What the HTTP clients of this process have in common.

use std::{error::Error, time::Duration};

use url::Url;

use crate::failure::Failure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The start of every HTTP client in this process. It follows no redirect.
#[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
pub fn builder() -> reqwest::ClientBuilder {
    // This fails only if it has been done already.
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none())
}

/// The token goes to the server and nowhere else: through no proxy, and after no redirect.
pub fn for_own_server() -> Result<reqwest::Client, Failure> {
    for_server(builder().no_proxy().tls_certs_only([]))
}

pub fn for_hosted_server() -> Result<reqwest::Client, Failure> {
    for_server(builder())
}

fn for_server(builder: reqwest::ClientBuilder) -> Result<reqwest::Client, Failure> {
    let client = builder.connect_timeout(CONNECT_TIMEOUT).build();
    client.map_err(|error| Failure::unavailable(format!("Could not set up an HTTP client: {error}.")))
}

pub fn parse_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("it must start with http:// or https://")
}

/// The outer errors say only that a request failed.
pub fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a dyn Error {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error)
}
