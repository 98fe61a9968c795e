//! Where a webhook may connect to.

use std::{net::IpAddr, str::FromStr};

use agentic_html_model::is_public;
use ipnet::IpNet;
use url::{Host, Url};

const LONGEST_URL: usize = 2000;

/// Any public address by HTTPS, and the places that the operator lists, by HTTP too.
/// Those are written `HOST,HOST:PORT,CIDR,…`.
#[derive(Clone, Debug, Default)]
pub struct Reach(Vec<Place>);

#[derive(Clone, Debug)]
enum Place {
    /// The host as a URL spells it, wherever that leads. Without a port, any.
    Host(Host, Option<u16>),
    Network(IpNet),
}

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a host, a host:port, or a network such as 10.1.0.0/16")]
pub struct InvalidReach(String);

impl FromStr for Reach {
    type Err = InvalidReach;

    fn from_str(list: &str) -> Result<Self, InvalidReach> {
        let place = |text: &str| {
            let with_port = text.rsplit_once(':').and_then(|(host, port)| Some((host, port.parse().ok()?)));
            let (host, port) = with_port.map_or((text, None), |(host, port)| (host, Some(port)));
            let host =
                || Host::parse(host).ok().filter(|_| !text.contains('*')).map(|host| Place::Host(host, port));
            text.parse().ok().map(Place::Network).or_else(host).ok_or_else(|| InvalidReach(text.into()))
        };
        list.split(',')
            .map(str::trim)
            .filter(|text| !text.is_empty())
            .map(place)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl Reach {
    /// Whether a request for `url` may be sent to `address`.
    pub(super) fn admits(&self, url: &Url, address: IpAddr) -> bool {
        let holds = |place: &Place| matches!(place, Place::Network(network) if network.contains(&address.to_canonical()));
        self.names(url) || self.0.iter().any(holds) || url.scheme() == "https" && is_public(address)
    }

    fn names(&self, url: &Url) -> bool {
        self.0.iter().any(|place| match place {
            Place::Host(host, port) => {
                url.host().is_some_and(|it| it.to_owned() == *host)
                    && port.is_none_or(|port| url.port_or_known_default() == Some(port))
            }
            Place::Network(_) => false,
        })
    }

    /// Refuses a URL that could never be admitted. Where a name leads is judged at each attempt.
    pub(super) fn check(&self, text: &str) -> Result<Url, &'static str> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.filter(|url| url.as_str().len() <= LONGEST_URL);
        let url = url.ok_or("must be an https URL of up to 2,000 characters")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("must hold no user name or password. The signature says who is calling");
        }
        let has_networks = || self.0.iter().any(|place| matches!(place, Place::Network(_)));
        let is_possible = match address_in(&url) {
            Some(address) => self.admits(&url, address),
            None => url.scheme() == "https" || self.names(&url) || has_networks(),
        };
        is_possible
            .then_some(url)
            .ok_or("must be https and public, unless the operator lists it in --webhook-allow")
    }
}

/// `None` if its host is a name.
pub(super) fn address_in(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn by_default_a_url_must_be_https_and_public_however_it_is_spelled() {
        let hosts = "127.0.0.1 127.1 2130706433 0x7f.1 0.0.0.0 10.0.0.1 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 \
                     [::1] [::] [fd00::1] [fe80::1] [::ffff:10.0.0.1] [64:ff9b::a00:1] a:b@hooks.test";
        for host in hosts.split(' ') {
            assert!(Reach::default().check(&format!("https://{host}/")).is_err(), "{host}");
        }
        for url in ["http://hooks.test/", "http://203.0.113.7/", "file:///a", "hooks.test", ""] {
            assert!(Reach::default().check(url).is_err(), "{url}");
        }
        for url in ["https://hooks.test:8443/a?b", "https://203.0.113.7/"] {
            assert_eq!(Reach::default().check(url).map(String::from), Ok(url.into()));
        }
    }

    #[test]
    fn a_private_address_is_admitted_only_for_a_listed_host_or_network() {
        let reach: Reach = "Agent.test:8080, ci.test, 10.1.0.0/16, [fd00::1]".parse().unwrap();
        for (url, address, is_admitted) in [
            ("https://hooks.test", "203.0.113.7", true),
            ("http://hooks.test", "203.0.113.7", false),
            ("https://hooks.test", "10.2.0.1", false),
            ("https://hooks.test", "::ffff:10.2.0.1", false),
            ("http://hooks.test", "10.1.0.1", true),
            ("http://hooks.test", "::ffff:10.1.0.1", true),
            ("http://agent.test:8080", "10.2.0.1", true),
            ("https://agent.test", "10.2.0.1", false),
            ("http://ci.test:9", "10.2.0.1", true),
            ("https://a.ci.test", "10.2.0.1", false),
            ("http://[fd00::1]:9", "fd00::1", true),
        ] {
            assert_eq!(
                reach.admits(&url.parse().unwrap(), address.parse().unwrap()),
                is_admitted,
                "{url} {address}"
            );
        }
        for list in ["https://a.test", "*.a.test", "10.0.0.0/33", "a.test:99999"] {
            assert!(list.parse::<Reach>().is_err(), "{list}");
        }
    }
}
