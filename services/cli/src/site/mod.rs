//! Someone else's annotated site, used on the user's behalf by `operate` and by `mcp --site`.

mod browser;
pub(crate) mod mcp;
mod pace;
mod web;

use std::path::PathBuf;

use agentic_html_browser::AllowList;
use agentic_html_client::{Failure, http};
use agentic_html_microformats::{Control, HostError, Mode, Page, Prepared, Request, Response};
use agentic_html_proto::v1::ErrorCode;
use serde_json::json;
use url::{Origin, Url};

use self::{browser::Browser, pace::Pace};
pub(crate) use self::{
    pace::Retries,
    web::{Reply, Web},
};

#[derive(Debug, clap::Args)]
#[group(id = "site options")]
#[command(next_help_heading = "Using a site")]
pub(crate) struct Options {
    /// How to carry out actions: by requests to their endpoints, or with the real controls in Chromium
    #[arg(long, value_parser = ["http", "browser"], default_value = "http")]
    mode: String,
    /// Another origin that may be visited, or called by an action that opts in. May be repeated
    #[arg(long, value_name = "URL", value_parser = http::parse_url)]
    allow_origin: Vec<Url>,
    /// Cookies for the site, as in a Cookie header, so as to act as a signed-in user
    #[arg(long, value_name = "NAME=VALUE; …", env = "AGENTIC_HTML_SITE_COOKIE", hide_env_values = true)]
    cookie: Option<String>,
    /// In browser mode, the other hosts that pages may load from [default: well-known static CDNs]
    #[arg(long, value_name = "HOST,…|none", env = "AGENTIC_HTML_RENDER_ALLOW")]
    render_allow: Option<AllowList>,
    /// In browser mode, the browser's executable [default: looked for]
    #[arg(long, value_name = "FILE", env = "AGENTIC_HTML_CHROMIUM")]
    chromium: Option<PathBuf>,
    /// In browser mode, start the browser without its sandbox, where that cannot start. A hostile page may then act as you
    #[arg(long, env = "AGENTIC_HTML_BROWSER_NO_SANDBOX", value_parser = clap::builder::BoolishValueParser::new())]
    browser_no_sandbox: bool,
}

impl Options {
    fn cookies(&self) -> impl Iterator<Item = (String, String)> {
        let pairs = self.cookie.iter().flat_map(|header| header.split(';'));
        pairs.filter_map(|pair| pair.trim().split_once('=')).map(|(name, value)| (name.into(), value.into()))
    }
}

pub(crate) fn unreachable(url: &Url, error: &HostError) -> Failure {
    Failure::new(ErrorCode::FileNotAccessible, format!("Could not load {url}: {error}"))
}

/// Keeps to the allowed origins and to the site's pace.
pub(crate) struct Site {
    road: Road,
    origins: Vec<Origin>,
    pace: Pace,
}

enum Road {
    Http(Web),
    Browser(Box<Browser>),
}

impl Site {
    pub(crate) fn new(start: &Url, options: &Options) -> Result<Self, HostError> {
        let road = if options.mode == "browser" {
            Road::Browser(Box::new(Browser::new(options)))
        } else {
            let web = Web::new()?;
            for (name, value) in options.cookies() {
                web.cookies.add_cookie_str(&format!("{name}={value}; Path=/"), start);
            }
            Road::Http(web)
        };
        let origins = [start].into_iter().chain(&options.allow_origin).map(Url::origin).collect();
        Ok(Self { road, origins, pace: Pace::default() })
    }

    pub(crate) fn mode(&self) -> Mode {
        if matches!(self.road, Road::Browser(_)) { Mode::Browser } else { Mode::Http }
    }

    fn allowed(&self, url: &str) -> Result<Url, HostError> {
        let allowed = Url::parse(url).ok().filter(|url| self.origins.contains(&url.origin()));
        Ok(allowed.ok_or_else(|| format!("{url} is not on an allowed origin. --allow-origin adds one."))?)
    }

    fn adopt(&mut self, page: Page) -> Result<Page, HostError> {
        self.allowed(&page.url)?;
        self.pace.interval = page.graph.request_interval();
        Ok(page)
    }

    pub(crate) async fn fetch(&mut self, url: &str) -> Result<Page, HostError> {
        let url = self.allowed(url)?;
        let page = match &mut self.road {
            Road::Browser(browser) => self.pace.turn(browser.open(&url)).await?,
            Road::Http(web) => {
                let (origins, mut retries) = (&self.origins, Retries::new(true));
                let reply = loop {
                    let get = web.get(url.clone(), |next| origins.contains(&next.origin()));
                    let reply = self.pace.turn(get).await;
                    if !retries.allow(reply.as_ref().ok().map(Reply::to_response)).await {
                        break reply?;
                    }
                };
                let (reply, page) = reply.into_page()?;
                Page::read(reply.url, &page)?
            }
        };
        self.adopt(page)
    }

    /// The page after an action on the one at `url`. A browser that was led to an error goes back.
    pub(crate) async fn refresh(&mut self, url: &str) -> Result<Page, HostError> {
        if let Road::Browser(browser) = &self.road
            && let Ok(page) = browser.read().await
            && let Ok(page) = self.adopt(page)
        {
            return Ok(page);
        }
        self.fetch(url).await
    }

    pub(crate) async fn send(&mut self, request: &Request) -> Result<Response, HostError> {
        self.allowed(&request.url)?;
        let mut retries = Retries::new(request.idempotent);
        loop {
            let response = match &self.road {
                Road::Http(web) => self.pace.turn(web.send(request)).await,
                Road::Browser(browser) => self.pace.turn(browser.send(request)).await,
            };
            if !retries.allow(response.as_ref().ok().cloned()).await {
                return response;
            }
        }
    }

    pub(crate) async fn drive(&mut self, control: &Control) -> Result<(), HostError> {
        let Road::Browser(browser) = &self.road else { return Err("There is no browser.".into()) };
        self.pace.turn(browser.drive(control)).await
    }

    pub(crate) async fn close(&mut self) {
        if let Road::Browser(browser) = &mut self.road {
            browser.close().await;
        }
    }
}

/// What a person is shown before they agree to an action. The page's words are quoted, each on one line.
pub(crate) fn question(page_url: &str, tool: &str, prepared: &Prepared) -> String {
    let url = Url::parse(page_url).and_then(|page| page.join(&prepared.url));
    let (method, url) = (prepared.method.as_str(), url.as_ref().map_or(page_url, Url::as_str));
    let warnings = prepared.warnings.join(" ").replace(char::is_control, " ");
    format!("The agent wants to run {tool:?}.\n{method} {url}\n{}\n{warnings}", json!(prepared.body))
}
