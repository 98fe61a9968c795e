//! The names that this server answers to, and the URLs that it gives out.

use std::net::{IpAddr, SocketAddr};

use agentic_html_catalog::quoted;
use agentic_html_model::SessionId;
use agentic_html_proto::v1::ErrorCode;
use axum::http::{
    HeaderMap, Request,
    header::{COOKIE, HOST},
    uri::Authority,
};
use cookie::Cookie;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{CallError, Settings};

const GRANT_LENGTH: usize = 32;
/// The studio's `page/reach.js` sets it in a browser that cannot reach `*.localhost`.
const PORTS_COOKIE: &str = "agentic_html_ports";
const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) struct Origins {
    address: SocketAddr,
    public: Option<Url>,
    preview_domain: String,
    /// Pages are served on ports of their own, and not under the preview domain.
    has_preview_ports: bool,
    may_fall_back_to_ports: bool,
    /// Every call needs a key, so the name that it was sent to proves nothing either way.
    is_hosted: bool,
}

/// Which of our origins a request was sent to.
pub(crate) enum Addressee {
    Studio(StudioOrigin),
    Preview { grant: String },
}

/// The origin of the studio and the API, as this client reaches it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct StudioOrigin {
    url: Url,
    /// Its pages are on ports of their own. That is never so in a cluster, so it need not be forwarded.
    needs_ports: bool,
}

impl From<StudioOrigin> for String {
    fn from(origin: StudioOrigin) -> Self {
        origin.url.into()
    }
}

impl TryFrom<String> for StudioOrigin {
    type Error = url::ParseError;

    fn try_from(url: String) -> Result<Self, Self::Error> {
        url.parse().map(|url| Self { url, needs_ports: false })
    }
}

impl StudioOrigin {
    pub(crate) fn entry_url(&self, session: SessionId, token: Option<&str>) -> String {
        self.url.origin().ascii_serialization() + &entry_path(session, token)
    }

    pub(crate) fn is(&self, origin: &[u8]) -> bool {
        self.url.origin().ascii_serialization().as_bytes() == origin
    }

    pub(crate) fn is_loopback(&self) -> bool {
        is_loopback(self.host())
    }

    pub(crate) fn needs_ports(&self) -> bool {
        self.needs_ports
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.url.scheme() == "https"
    }

    fn scheme(&self) -> &str {
        self.url.scheme()
    }

    fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    fn port_suffix(&self) -> String {
        self.url.port().map(|port| format!(":{port}")).unwrap_or_default()
    }
}

impl Origins {
    pub(crate) fn new(settings: &Settings, address: SocketAddr) -> Result<Self, CallError> {
        let public = settings.public_url.as_deref().map(Url::parse).transpose();
        let public =
            public.map_err(|error| CallError::invalid("--public-url", format!("is not a URL: {error}")))?;
        let preview_domain =
            settings.preview_domain.as_deref().unwrap_or("localhost").trim_start_matches(['*', '.']);
        match url::Host::parse(preview_domain) {
            Ok(url::Host::Domain(preview_domain)) => {
                let (has_preview_ports, is_hosted) = (settings.preview_port.is_some(), settings.is_hosted());
                let may_fall_back_to_ports = may_fall_back_to_ports(settings);
                Ok(Self {
                    address,
                    public,
                    preview_domain,
                    has_preview_ports,
                    may_fall_back_to_ports,
                    is_hosted,
                })
            }
            _ => Err(CallError::invalid("--preview-domain", "must be a domain, such as preview.example.com")),
        }
    }

    /// Refusing other names keeps out a web page whose own name has been pointed at this machine.
    pub(crate) fn addressee<B>(&self, request: &Request<B>) -> Result<Addressee, CallError> {
        let authority = authority_of(request);
        let found = authority.as_ref().and_then(|authority| {
            let host = authority.host().to_ascii_lowercase();
            let label = host.strip_suffix(&self.preview_domain).and_then(|label| label.strip_suffix('.'));
            match label.filter(|label| label.find('-').unwrap_or(label.len()) == GRANT_LENGTH) {
                Some(grant) => Some(Addressee::Preview { grant: grant.into() }),
                None => self.studio_url(authority, &host).map(|url| {
                    let falls_back = self.may_fall_back_to_ports
                        && is_loopback(&host)
                        && asks_for_ports(request.headers());
                    Addressee::Studio(StudioOrigin { url, needs_ports: self.has_preview_ports || falls_back })
                }),
            }
        });
        found.ok_or_else(|| {
            let host = quoted(authority.as_ref().map_or("", Authority::as_str));
            let message =
                format!("This server does not answer to {host}. Use {}, or set --public-url.", self.url());
            CallError::new(ErrorCode::InvalidHost, message)
        })
    }

    fn studio_url(&self, authority: &Authority, host: &str) -> Option<Url> {
        let is_loopback = is_loopback(host);
        let is_public = |public: &&Url| {
            public.host_str() == Some(host) && (!is_loopback || public.port() == authority.port_u16())
        };
        match self.public.as_ref().filter(is_public) {
            Some(public) => Some(public.clone()),
            None => {
                (is_loopback || self.is_hosted).then(|| Url::parse(&format!("http://{authority}")).ok())?
            }
        }
    }

    pub(crate) fn url(&self) -> String {
        match &self.public {
            Some(public) => public.origin().ascii_serialization(),
            None => format!("http://{}", self.address),
        }
    }

    /// The link that lets a person into a review.
    pub(crate) fn entry_url(&self, port: Option<u16>, session: SessionId, token: Option<&str>) -> String {
        let origin = match port {
            Some(port) => format!("http://{}", SocketAddr::new(self.address.ip(), port)),
            None => self.url(),
        };
        origin + &entry_path(session, token)
    }

    /// Where the studio's frame loads a page from: under a host name, or on the page's own port.
    pub(crate) fn frame_url(
        &self,
        studio: &StudioOrigin,
        port: Option<u16>,
        label: &str,
        path: &str,
    ) -> String {
        let (scheme, path) = (studio.scheme(), utf8_percent_encode(path, ESCAPED_IN_PATH));
        match port {
            Some(port) => format!("{scheme}://{}:{port}/{label}/{path}", studio.host()),
            None => format!("{scheme}://{label}.{}{}/{path}", self.preview_domain, studio.port_suffix()),
        }
    }

    /// Every [`Origins::frame_url`], as a Content Security Policy names it.
    pub(crate) fn frame_source(&self, studio: &StudioOrigin) -> String {
        let scheme = studio.scheme();
        match (studio.needs_ports, studio.url.host()) {
            // A policy cannot name an IPv6 address.
            (true, Some(url::Host::Ipv6(_))) => format!("{scheme}://*:*"),
            (true, _) => format!("{scheme}://{}:*", studio.host()),
            (false, _) => format!("{scheme}://*.{}{}", self.preview_domain, studio.port_suffix()),
        }
    }
}

/// Only a browser on this machine can reach a port that the system chose.
pub(crate) fn may_fall_back_to_ports(settings: &Settings) -> bool {
    settings.host.is_loopback() && settings.cluster.is_none()
}

fn asks_for_ports(headers: &HeaderMap) -> bool {
    let lines = headers.get_all(COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    lines.flat_map(Cookie::split_parse).flatten().any(|cookie| cookie.name() == PORTS_COOKIE)
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

fn entry_path(session: SessionId, token: Option<&str>) -> String {
    format!("/s/{session}/{}", token.map(|token| format!("?token={token}")).unwrap_or_default())
}

/// HTTP/2 has it in the URI, and HTTP/1 in a header.
fn authority_of<B>(request: &Request<B>) -> Option<Authority> {
    let header = || Authority::try_from(request.headers().get(HOST)?.as_bytes()).ok();
    request.uri().authority().cloned().or_else(header)
}
