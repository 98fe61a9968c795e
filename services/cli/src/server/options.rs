//! The flags of `serve`. A background server has only their variables.

use std::net::{IpAddr, Ipv4Addr};

use agentic_html_catalog::ApiError;
use agentic_html_client::{Project, http};
use agentic_html_gateway::{Access, Limits, Settings};
use agentic_html_model::new_secret;
use clap::Parser;

use super::{
    hosting::HostingOptions, notifications::NotificationOptions, renderer::RendererOptions,
    telemetry::TelemetryOptions,
};
use crate::usage::usage_error;

/// The port of an explicit `serve`.
pub(super) const DEFAULT_PORT: u16 = 4173;

#[derive(Debug, Parser)]
pub(crate) struct Options {
    /// The address to listen on
    #[arg(long, env = "AGENTIC_HTML_HOST", default_value = "127.0.0.1", value_parser = host)]
    pub(super) host: IpAddr,
    /// The port for the studio, HTTP, gRPC and MCP; 0 takes any [default: 4173]
    #[arg(long, env = "AGENTIC_HTML_PORT")]
    pub(super) port: Option<u16>,
    /// The URL at which browsers reach the server, as through a forwarded port
    #[arg(long, env = "AGENTIC_HTML_PUBLIC_URL", value_name = "URL", value_parser = public_url)]
    public_url: Option<String>,
    /// The wildcard domain that pages are served under [default: localhost]
    #[arg(long, env = "AGENTIC_HTML_PREVIEW_DOMAIN", value_name = "DOMAIN")]
    preview_domain: Option<String>,
    /// Serve pages on this port and those after it, for where *.localhost cannot be reached
    #[arg(long, env = "AGENTIC_HTML_PREVIEW_PORT", value_name = "PORT")]
    preview_port: Option<u16>,
    /// Seconds that a background server stays with no open preview and no call
    #[arg(long, env = "AGENTIC_HTML_IDLE_S", value_name = "SECONDS", default_value_t = 600, value_parser = positive::<u64>)]
    pub(super) idle_s: u64,
    /// Run as a client's background server
    #[arg(long, hide = true)]
    pub(super) background: bool,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    pub(crate) renderer: RendererOptions,
    #[command(flatten)]
    sketches: crate::sketch::Options,
    #[command(flatten)]
    hosting: HostingOptions,
    #[command(flatten)]
    notifications: NotificationOptions,

    #[command(flatten)]
    pub(super) telemetry: TelemetryOptions,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitOptions {
    /// Bytes in a page
    #[arg(long, env = "AGENTIC_HTML_MAX_PAGE_BYTES", value_name = "N", default_value_t = Limits::default().page_bytes, value_parser = positive::<usize>)]
    max_page_bytes: usize,
    /// Levels of nesting in a page
    #[arg(long, env = "AGENTIC_HTML_MAX_DEPTH", value_name = "N", default_value_t = Limits::default().depth, value_parser = positive::<usize>)]
    max_depth: usize,
    /// Nodes in a page
    #[arg(long, env = "AGENTIC_HTML_MAX_NODES", value_name = "N", default_value_t = Limits::default().nodes, value_parser = positive::<usize>)]
    max_nodes: usize,
    /// Bytes of assets in a session
    #[arg(long, env = "AGENTIC_HTML_MAX_ASSET_BYTES", value_name = "N", default_value_t = Limits::default().asset_bytes)]
    max_asset_bytes: u64,
    /// Patches in a call
    #[arg(long, env = "AGENTIC_HTML_MAX_PATCHES", value_name = "N", default_value_t = Limits::default().patches, value_parser = positive::<usize>)]
    max_patches: usize,
    /// Notes in a submission
    #[arg(long, env = "AGENTIC_HTML_MAX_NOTES", value_name = "N", default_value_t = Limits::default().notes, value_parser = positive::<usize>)]
    max_notes: usize,
    /// Characters in a comment
    #[arg(long, env = "AGENTIC_HTML_MAX_COMMENT_CHARS", value_name = "N", default_value_t = Limits::default().comment_chars, value_parser = positive::<usize>)]
    max_comment_chars: usize,
    /// Bytes of parsed pages kept in memory
    #[arg(long, env = "AGENTIC_HTML_CACHE_BYTES", value_name = "N", default_value_t = Limits::default().cache_bytes)]
    cache_bytes: u64,
}

impl Options {
    /// What a background server started from this environment would be given.
    pub(crate) fn from_environment() -> Result<Self, ApiError> {
        Self::try_parse_from(["serve"]).map_err(|error| usage_error(&error))
    }

    /// What clap cannot judge flag by flag.
    pub(super) fn check(&self) -> Result<(), ApiError> {
        let is_hosted = self.hosting.needs_keys(self.host);
        if self.background && is_hosted {
            return Err(ApiError::invalid(
                "AGENTIC_HTML_AUTH",
                "or a host off loopback needs `agentic-html serve`",
            ));
        }
        self.notifications.check(is_hosted, self.public_url.is_some())?;
        self.hosting.check(self.host, self.public_url.as_deref())
    }

    pub(crate) fn settings(&self, project: &Project, port: u16) -> Settings {
        let limits = &self.limits;
        Settings {
            project: project.root.clone(),
            host: self.host,
            port,
            public_url: self.public_url.clone(),
            preview_domain: self.preview_domain.clone(),
            preview_port: self.preview_port,
            token: new_secret(),
            skill_installer: agentic_html_client::skills::installer,
            renderer: self.renderer.settings(),
            sketches: self.sketches.settings(),
            access: match self.background {
                true => Access::TokenOnly,
                false if self.hosting.needs_keys(self.host) => Access::Keys,
                false => Access::Loopback,
            },
            operator_key: self.hosting.operator_key.clone(),
            database_url: self.hosting.database_url.clone(),
            bucket: self.hosting.bucket.clone(),
            cluster: self.hosting.cluster(),
            tls: self.hosting.tls(),
            oidc: self.hosting.oidc(),
            notifications: self.notifications.settings(),
            limits: Limits {
                page_bytes: limits.max_page_bytes,
                depth: limits.max_depth,
                nodes: limits.max_nodes,
                asset_bytes: limits.max_asset_bytes,
                patches: limits.max_patches,
                notes: limits.max_notes,
                comment_chars: limits.max_comment_chars,
                cache_bytes: limits.cache_bytes,
            },
        }
    }
}

fn host(text: &str) -> Result<IpAddr, &'static str> {
    let address = match text {
        "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
        _ => text.trim_matches(['[', ']']).parse().ok(),
    };
    address.ok_or("it must be an IP address, such as 127.0.0.1 or 0.0.0.0")
}

fn positive<T: std::str::FromStr + Default + PartialOrd>(text: &str) -> Result<T, &'static str> {
    text.parse().ok().filter(|number| *number > T::default()).ok_or("it must be a whole number, 1 or more")
}

pub(super) fn public_url(text: &str) -> Result<String, &'static str> {
    http::parse_url(text).map(|_| text.to_owned())
}
