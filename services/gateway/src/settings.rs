use std::{net::IpAddr, path::PathBuf};

use agentic_html_accounts::identity::OidcSettings;
use agentic_html_browser::AllowList;
use agentic_html_model::Hash;
use agentic_html_session::Limits;

/// It holds secrets, and so is not `Debug`.
#[derive(Clone)]
pub struct Settings {
    pub project: PathBuf,
    pub host: IpAddr,
    /// Zero takes any.
    pub port: u16,
    pub public_url: Option<String>,
    pub preview_domain: Option<String>,
    pub preview_port: Option<u16>,
    /// The local user's secret. Its holder may stop the server and open files outside the project.
    pub token: String,
    pub access: Access,
    /// Admits an operator from elsewhere, as the token does on this machine.
    pub operator_key: Option<String>,
    /// PostgreSQL. By default the data is in the project, in SQLite.
    pub database_url: Option<String>,
    /// Where large files go, if not into PostgreSQL.
    pub bucket: Option<String>,
    pub cluster: Option<ClusterSettings>,
    pub tls: Option<TlsSettings>,
    pub oidc: Option<OidcSettings>,
    pub notifications: agentic_html_notifications::Settings,
    pub limits: Limits,
    /// Writes the script that `/install.sh` serves, given the server's URL.
    pub skill_installer: fn(&str) -> String,
    pub sketches: SketchSettings,
    pub renderer: agentic_html_browser::Settings,
}

/// Who may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Any program on this machine.
    Loopback,
    TokenOnly,
    /// Holders of API keys, each in its tenant. The server is hosted, and its files are out of reach.
    Keys,
}

#[derive(Clone)]
pub struct ClusterSettings {
    pub redis_url: String,
    /// If there are any, the host in `redis_url` is the name that they know the primary by.
    pub redis_sentinels: Vec<String>,
    /// The same on every node.
    pub secret: String,
    /// By default, the address that it listens on.
    pub advertised: Option<Advertised>,
}

/// Where the other nodes reach this one.
#[derive(Clone)]
pub enum Advertised {
    Url(String),
    /// With the server's own scheme and port. No template makes a URL of both IPv4 and IPv6 addresses.
    Address(IpAddr),
}

/// PEM files.
#[derive(Clone)]
pub struct TlsSettings {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

#[derive(Clone, Debug, Default)]
pub struct SketchSettings {
    /// The hosts that can be captured by callers who are not on this machine.
    pub capture_allow: AllowList,
    /// A hosted server's relay needs no key.
    pub anonymous_relay: bool,
}

impl Settings {
    pub(crate) fn is_hosted(&self) -> bool {
        self.access == Access::Keys
    }

    /// What admits the home page to its few commands, where the API needs the token.
    pub(crate) fn home_key(&self) -> String {
        format!("{:.32}", Hash::of_parts(&[b"home page", self.token.as_bytes()]).to_string())
    }

    /// Room for a page at the limit, even if JSON escapes every byte of it to six.
    pub(crate) fn request_bytes(&self) -> usize {
        self.limits.page_bytes.saturating_mul(6).max(64 << 20).saturating_add(1 << 20)
    }
}
