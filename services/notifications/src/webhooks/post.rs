//! One request to a receiver. It goes to an address that was checked, through no proxy, and follows no redirect.

use std::{net::SocketAddr, sync::LazyLock, time::Duration};

use reqwest::{
    StatusCode,
    header::{CONTENT_TYPE, RETRY_AFTER},
    redirect,
};
use tokio::net::lookup_host;
use url::Url;

use super::reach::{Reach, address_in};

/// The two causes read alike, or an admin could learn which private names exist.
const UNREACHABLE: &str = "The host has no address that webhooks may reach";

/// Reading the system's roots is the slow part of making a client.
static TLS: LazyLock<rustls::ClientConfig> = LazyLock::new(|| {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    #[expect(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster")]
    let config = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().expect("ring has the default versions");
    config.with_root_certificates(roots).with_no_client_auth()
});

/// Its body is never read.
pub(super) struct Answer {
    pub(super) status: StatusCode,
    pub(super) retry_after: Option<Duration>,
}

/// The error is in our own words, and quotes neither the URL nor the receiver.
pub(super) async fn post(
    reach: &Reach,
    url: &str,
    headers: [(&'static str, String); 3],
    body: String,
) -> Result<Answer, &'static str> {
    let url = Url::parse(url).or(Err(UNREACHABLE))?;
    let addresses = admitted_addresses(reach, &url).await.ok_or(UNREACHABLE)?;
    let client = reqwest::Client::builder()
        // The name is not looked up again, so it cannot lead elsewhere the second time.
        .resolve_to_addrs(url.host_str().unwrap_or_default(), &addresses)
        .no_proxy()
        .redirect(redirect::Policy::none())
        .tls_backend_preconfigured(TLS.clone())
        .user_agent(concat!("agentic-html/", env!("CARGO_PKG_VERSION")));
    let request =
        client.build().map_err(explain)?.post(url).header(CONTENT_TYPE, "application/json").body(body);
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    let response = request.send().await.map_err(explain)?;
    let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    Ok(Answer { status: response.status(), retry_after: seconds.map(Duration::from_secs) })
}

/// `None` if there are none.
async fn admitted_addresses(reach: &Reach, url: &Url) -> Option<Vec<SocketAddr>> {
    let port = url.port_or_known_default()?;
    let mut addresses = match address_in(url) {
        Some(address) => vec![SocketAddr::new(address, port)],
        None => lookup_host((url.host_str()?, port)).await.ok()?.collect(),
    };
    addresses.retain(|address| reach.admits(url, address.ip()));
    (!addresses.is_empty()).then_some(addresses)
}

fn explain(error: reqwest::Error) -> &'static str {
    match error.is_connect() {
        true => "The connection was refused, or its certificate is not trusted",
        false => "The connection ended without an answer",
    }
}
