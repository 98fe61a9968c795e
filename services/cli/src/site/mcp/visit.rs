//! The current page of a site, and the tools that it gives.

use agentic_html_microformats::{
    Control, Executor, Graph, HostError, Mode, Page, Prepared, Request, Response, Sdk, SelectOptions,
    Selection, execute_tool, select_tools,
};
use rmcp::model::{JsonObject, Tool};
use serde_json::{Value as Json, json};
use url::Url;

use super::{
    consent::Consent,
    own_tools::{self, INVOKE, Invocation, NAVIGATE, READ_PAGE},
};
use crate::site::{Site, question};

/// Clients refuse longer lists and replies. An intent brings the rest into view.
const MAX_ACTIONS: usize = 100;
const MAX_GRAPH_BYTES: usize = 60_000;

pub(super) struct Visit {
    pub(super) site: Site,
    page: Page,
    intent: String,
}

impl Visit {
    pub(super) async fn open(mut site: Site, url: &Url) -> Result<Self, HostError> {
        let page = site.fetch(url.as_str()).await;
        if page.is_err() {
            site.close().await;
        }
        Ok(Self { site, page: page?, intent: String::new() })
    }

    fn selection(&self) -> Selection {
        select_tools(&self.page.graph, &self.intent, SelectOptions::default())
    }

    pub(super) fn tools(&self) -> Vec<Tool> {
        let actions = self.page.graph.sdk_tools_in(&self.selection().result, Sdk::Mcp).into_iter();
        let actions =
            actions.filter(|tool| [READ_PAGE, NAVIGATE, INVOKE].iter().all(|own| tool["name"] != *own));
        let tools = own_tools::definitions().into_iter().chain(actions.take(MAX_ACTIONS));
        tools.filter_map(|tool| serde_json::from_value(tool).ok()).collect()
    }

    /// The reply, which has `ok`.
    pub(super) async fn call(
        &mut self,
        tool: &str,
        arguments: &JsonObject,
        consent: &mut Consent<'_>,
    ) -> Json {
        let text = |name| arguments.get(name).and_then(Json::as_str);
        let looked = match tool {
            READ_PAGE => self.site.refresh(&self.page.url).await,
            NAVIGATE => self.navigate(text("url")).await,
            INVOKE => {
                return match serde_json::from_value(arguments.clone().into()) {
                    Ok(Invocation { tool, target, args }) => {
                        self.act(&tool, target.as_deref(), &args.unwrap_or_default(), consent).await
                    }
                    Err(error) => failure(&format!("The arguments are wrong: {error}.")),
                };
            }
            action => return self.act(action, None, arguments, consent).await,
        };
        match looked {
            Ok(page) => {
                (self.page, self.intent) = (page, text("intent").unwrap_or_default().to_owned());
                self.observation()
            }
            Err(error) => json!({ "ok": false, "error": { "message": error.to_string() } }),
        }
    }

    async fn navigate(&mut self, to: Option<&str>) -> Result<Page, HostError> {
        let url = Url::parse(&self.page.url)?.join(to.ok_or("`url` is required.")?)?;
        self.site.fetch(url.as_str()).await
    }

    async fn act(
        &mut self,
        tool: &str,
        target: Option<&str>,
        arguments: &JsonObject,
        consent: &mut Consent<'_>,
    ) -> Json {
        let Page { url, graph, .. } = &self.page;
        if let Some(doubt) = doubt(graph, tool, target) {
            return failure(&format!(
                "{doubt} {READ_PAGE} shows the actions of {url}, and {INVOKE} runs them."
            ));
        }
        let mut errand = Errand { site: &mut self.site, consent, url, has_acted: false };
        let outcome = execute_tool(&mut errand, graph, url, tool, target, arguments).await;
        if errand.has_acted
            && let Ok(page) = self.site.refresh(url).await
        {
            if page.url != *url {
                self.intent.clear();
            }
            self.page = page;
        }
        let mut reply = json!(outcome);
        reply["url"] = self.page.url.as_str().into();
        reply
    }

    fn observation(&self) -> Json {
        let mut selection = self.selection();
        let mut is_clipped = selection.result.all_actions().count() > MAX_ACTIONS;
        while selection.result.resources.len() > 1 && selection.compact().to_string().len() > MAX_GRAPH_BYTES
        {
            selection.result.resources.truncate(selection.result.resources.len() / 2);
            is_clipped = true;
        }
        let Page { url, content, .. } = &self.page;
        let mut reply = json!({ "ok": true, "url": url, "graph": selection.compact(), "content": content });
        if is_clipped {
            reply["clipped"] =
                "Not every resource and action is listed. Name what you want in `intent`.".into();
        }
        reply
    }
}

/// Why a call names no one action. A client with an old tool list may mean one on a page that it has left.
fn doubt(graph: &Graph, tool: &str, target: Option<&str>) -> Option<&'static str> {
    let Some(found) = graph.find_action(tool, target) else {
        return Some("The current page has no such action.");
    };
    let has_namesake = graph.all_actions().any(|other| other.name == tool && other.target != found.target);
    (target.is_none() && has_namesake).then_some("The current page has that action for several targets.")
}

fn failure(message: &str) -> Json {
    json!({ "ok": false, "error": { "kind": "client", "retryable": false, "message": message } })
}

/// One action, on its way to the site.
struct Errand<'a, 'c> {
    site: &'a mut Site,
    consent: &'a mut Consent<'c>,
    url: &'a str,
    has_acted: bool,
}

impl Executor for Errand<'_, '_> {
    async fn send(&mut self, request: &Request) -> Result<Response, HostError> {
        self.has_acted = true;
        self.site.send(request).await
    }

    async fn confirm(&mut self, tool: &str, prepared: &Prepared) -> bool {
        self.consent.ask(question(self.url, tool, prepared)).await
    }

    fn mode(&self) -> Mode {
        self.site.mode()
    }

    async fn drive(&mut self, control: &Control) -> Result<(), HostError> {
        self.has_acted = true;
        self.site.drive(control).await
    }
}
