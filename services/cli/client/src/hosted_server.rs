//! The hosted server that `--server` and `--api-key` name.

use agentic_html_catalog::ApiError;
use clap::ArgMatches;
use url::Url;

use crate::http;

#[derive(clap::Args)]
#[group(id = "remote")]
pub struct Options {
    /// Use this hosted server. Files are uploaded, and edits written back
    #[arg(long, global = true, env = "AGENTIC_HTML_SERVER", value_name = "URL", value_parser = http::parse_url, help_heading = "Global options")]
    server: Option<Url>,

    /// The key for --server
    #[arg(
        long,
        global = true,
        env = "AGENTIC_HTML_API_KEY",
        hide_env_values = true,
        value_name = "KEY",
        help_heading = "Global options"
    )]
    api_key: Option<String>,
}

#[derive(Clone)]
pub struct HostedServer {
    pub origin: String,
    pub api_key: String,
}

/// They show no secret.
macro_rules! opaque {
    ($($name:ident),*) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque!(Options, HostedServer);

impl HostedServer {
    pub fn named_in(matches: &ArgMatches) -> Result<Option<Self>, ApiError> {
        let key = matches.get_one::<String>("api_key").map(|key| key.trim().to_owned());
        let is_typed = matches.value_source("api_key") == Some(clap::parser::ValueSource::CommandLine);
        match (matches.get_one::<Url>("server"), key) {
            (None, _) if is_typed => Err(ApiError::invalid("--api-key", "needs --server")),
            (None, _) => Ok(None),
            (Some(url), Some(api_key)) if !api_key.is_empty() && !api_key.contains(char::is_control) => {
                Ok(Some(Self { origin: url.origin().ascii_serialization(), api_key }))
            }
            (Some(_), _) => Err(ApiError::invalid("--server", "needs --api-key, or AGENTIC_HTML_API_KEY")),
        }
    }
}
