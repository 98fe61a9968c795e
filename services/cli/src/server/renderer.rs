//! The flags that set up the renderer.

use std::{path::PathBuf, time::Duration};

use agentic_html_browser::{AllowList, Settings, Viewport};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Rendering")]
pub(crate) struct RendererOptions {
    /// The executable of Chromium or Chrome [default: found on PATH, or where it is usually installed]
    #[arg(long, env = "AGENTIC_HTML_CHROMIUM", value_name = "PATH")]
    chromium: Option<PathBuf>,
    /// Start the browser without its sandbox, where that cannot start. A hostile page may then take over the server
    #[arg(long, env = "AGENTIC_HTML_BROWSER_NO_SANDBOX", value_parser = clap::builder::BoolishValueParser::new())]
    browser_no_sandbox: bool,

    /// What a rendered page may load besides its assets [default: well-known CDNs and font hosts]
    #[arg(long, env = "AGENTIC_HTML_RENDER_ALLOW", value_name = "HOST,…|none")]
    render_allow: Option<AllowList>,
    /// The window sizes at which edits are verified
    #[arg(long, env = "AGENTIC_HTML_RENDER_VIEWPORTS", value_name = "WxH,…", value_delimiter = ',', default_values_t = Settings::default().viewports)]
    render_viewports: Vec<Viewport>,
    /// Browsers at most [default: one a core, from 2 to 4]
    #[arg(long, env = "AGENTIC_HTML_RENDER_WORKERS", value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    render_workers: Option<u8>,
    /// Calls that may wait for a browser
    #[arg(long, env = "AGENTIC_HTML_RENDER_QUEUE", value_name = "N", default_value_t = Settings::default().queue)]
    render_queue: usize,
    /// Seconds for one render. A whole call gets two and a half times as long
    #[arg(long, env = "AGENTIC_HTML_RENDER_TIMEOUT_S", value_name = "SECONDS", default_value_t = Settings::default().job_timeout.as_secs(), value_parser = clap::value_parser!(u64).range(1..=3600))]
    render_timeout_s: u64,
}

impl RendererOptions {
    pub(crate) fn settings(&self) -> Settings {
        let (defaults, job_timeout) = (Settings::default(), Duration::from_secs(self.render_timeout_s));
        Settings {
            chromium: self.chromium.clone(),
            no_sandbox: self.browser_no_sandbox,
            allow: self.render_allow.clone().unwrap_or(defaults.allow),
            viewports: self.render_viewports.clone(),
            workers: self.render_workers.map_or(defaults.workers, usize::from),
            queue: self.render_queue,
            job_timeout,
            call_timeout: job_timeout * 5 / 2,
            ..defaults
        }
    }
}
