//! A site in Chromium, used through its real controls.

use agentic_html_browser::{AllowList, Clock, LivePage, Renderer, Settings, Viewport};
use agentic_html_engine::encode_page;
use agentic_html_microformats::{Control, HostError, Page, Request, Response};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use url::Url;

use super::{Options, web};

/// The browser module's own way of filling in forms and sending requests, so that there is only one.
const CONTROLS: &str = include_str!("../../../../actors/document/microformats/browser/controls.js");
const STATUS: &str = "performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0";

pub(super) struct Browser {
    renderer: Renderer,
    cookies: Vec<(String, String)>,
    tab: Option<LivePage>,
}

impl Browser {
    pub(super) fn new(options: &Options) -> Self {
        let hosts = options.render_allow.clone().unwrap_or_else(AllowList::static_hosts);
        let allow = options.allow_origin.iter().fold(hosts, AllowList::with_origin);
        let settings = Settings {
            chromium: options.chromium.clone(),
            no_sandbox: options.browser_no_sandbox,
            allow,
            workers: 1,
            ..Settings::default()
        };
        Self { renderer: Renderer::new(settings), cookies: options.cookies().collect(), tab: None }
    }

    fn tab(&self) -> Result<&LivePage, HostError> {
        Ok(self.tab.as_ref().ok_or("No page is open.")?)
    }

    pub(super) async fn open(&mut self, url: &Url) -> Result<Page, HostError> {
        if let Some(tab) = &self.tab {
            tab.navigate(url).await?;
        } else {
            let tab = self.renderer.visit("operate", url, Viewport::DESKTOP, Clock::Running).await?;
            if !self.cookies.is_empty() {
                tab.set_cookies(url, &self.cookies).await?;
                tab.navigate(url).await?;
            }
            self.tab = Some(tab);
        }
        self.tab()?.settle().await?;
        self.read().await
    }

    /// What the tab shows now, scripts' changes included.
    pub(super) async fn read(&self) -> Result<Page, HostError> {
        let expression = format!("[location.href, {STATUS}, document.documentElement.outerHTML]");
        let (url, status, html) =
            <(String, u16, String)>::deserialize(self.tab()?.evaluate(&expression).await?)?;
        if !(200..300).contains(&status) {
            return Err(format!("The browser got HTTP {status} for {url}.").into());
        }
        Ok(Page::read(url, &web::parse(encode_page(&format!("<!doctype html>{html}")))?)?)
    }

    pub(super) async fn send(&self, request: &Request) -> Result<Response, HostError> {
        let Request { method, url, headers, body, cross_origin, .. } = request;
        let request = json!({ "method": method, "url": url, "headers": headers, "body": body, "crossOrigin": cross_origin });
        let reply = self.call("send", request).await?;
        let (status, headers, text): (_, _, String) =
            Deserialize::deserialize(json!([reply["status"], reply["headers"], reply["text"]]))?;
        Ok(web::response(status, headers, &text))
    }

    /// Fails if the control leads to an error page, which is how a plain form says no.
    pub(super) async fn drive(&self, control: &Control) -> Result<(), HostError> {
        self.call("driveAt", json!(control)).await?;
        self.tab()?.settle().await?;
        self.read().await.map(drop)
    }

    async fn call(&self, function: &str, argument: Json) -> Result<Json, HostError> {
        let script = CONTROLS.replace("\nexport ", "\n");
        let argument = Json::from(argument.to_string());
        let expression = format!("(() => {{\n{script}\nreturn {function}(JSON.parse({argument}));\n}})()");
        Ok(self.tab()?.evaluate(&expression).await?)
    }

    pub(super) async fn close(&mut self) {
        self.tab = None;
        self.renderer.close().await;
    }
}
