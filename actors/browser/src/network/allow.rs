//! Which hosts a page may load from.

use std::net::SocketAddr;
use std::str::FromStr;

use agentic_html_model::is_public;
use tokio::net::lookup_host;
use url::{Host, Url};

const STATIC_HOSTS: [&str; 11] = [
    "ajax.googleapis.com",
    "cdn.jsdelivr.net",
    "cdn.tailwindcss.com",
    "cdnjs.cloudflare.com",
    "code.jquery.com",
    "fonts.bunny.net",
    "fonts.googleapis.com",
    "fonts.gstatic.com",
    "stackpath.bootstrapcdn.com",
    "unpkg.com",
    "use.fontawesome.com",
];

/// Written `none` or `HOST,HOST:PORT,…`. A bare host means ports 80 and 443 at its public addresses.
/// A host with a port means that port, wherever the host is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AllowList(Vec<Entry>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Entry {
    host: Host,
    port: Option<u16>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a host or host:port. Give hosts with commas, or `none` alone")]
pub struct InvalidAllowList(String);

impl AllowList {
    /// Well-known CDNs and font hosts.
    pub fn static_hosts() -> Self {
        Self(STATIC_HOSTS.map(|name| Entry { host: Host::Domain(name.to_owned()), port: None }).into())
    }

    pub fn with_origin(mut self, url: &Url) -> Self {
        self.0.extend(
            url.host().map(|host| Entry { host: host.to_owned(), port: url.port_or_known_default() }),
        );
        self
    }

    pub fn with(mut self, others: &Self) -> Self {
        self.0.extend(others.0.iter().cloned());
        self
    }

    /// Whether a page at this URL could be loaded.
    pub async fn admits(&self, url: &Url) -> bool {
        let (Some(host), Some(port)) = (url.host_str(), url.port_or_known_default()) else { return false };
        !self.resolve(host, port).await.is_empty()
    }

    /// The addresses that may be dialled for a request. The caller dials these very ones, so a name cannot
    /// resolve differently the second time. A name that is not listed is not even looked up.
    pub(crate) async fn resolve(&self, host: &str, port: u16) -> Vec<SocketAddr> {
        let Ok(host) = Host::parse(host) else { return Vec::new() };
        let lists = |port| self.0.iter().any(|entry| entry.host == host && entry.port == port);
        let anywhere = lists(Some(port));
        if !(anywhere || lists(None) && matches!(port, 80 | 443)) {
            return Vec::new();
        }
        let addresses = lookup_host(format!("{host}:{port}")).await.into_iter().flatten();
        addresses.filter(|address| anywhere || is_public(address.ip())).collect()
    }
}

impl FromStr for AllowList {
    type Err = InvalidAllowList;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let entry = |text: &str| {
            let with_port = text.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
            let (host, port) = with_port.map_or((text, None), |(host, port)| (host, Some(port)));
            let host = Host::parse(host).ok().filter(|_| !text.contains('*') && text != "none");
            Ok(Entry { host: host.ok_or_else(|| InvalidAllowList(text.to_owned()))?, port })
        };
        match list.trim() {
            "none" => Ok(Self::default()),
            list => list.split(',').map(str::trim).map(entry).collect::<Result<_, _>>().map(Self),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_listed_name_is_refused_when_it_resolves_to_loopback_unless_its_port_is_listed() {
        let list: AllowList = "LocalHost, 127.0.0.1, localhost:8123".parse().unwrap();
        assert_eq!(list.resolve("localhost", 80).await, []);
        assert_eq!(list.resolve("127.0.0.1", 443).await, []);
        assert_eq!(list.resolve("localhost", 8124).await, []);
        assert_ne!(list.resolve("localhost", 8123).await, []);
    }

    #[test]
    fn refuses_what_is_not_a_host() {
        assert_eq!("none".parse(), Ok(AllowList::default()));
        assert!("[::1]:80,a.test".parse::<AllowList>().is_ok());
        for text in ["", "https://a.test", "a.test/path", "*.a.test", "a.test:99999"] {
            assert!(text.parse::<AllowList>().is_err(), "{text}");
        }
    }
}
