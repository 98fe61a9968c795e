//! Follows a tab's events: what it is still loading, and what it failed to load.

use std::collections::HashMap;

use chromiumoxide::cdp::browser_protocol::css::CssStyleSheetHeader;
use chromiumoxide::cdp::browser_protocol::dom::StyleSheetId;
use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use chromiumoxide::cdp::browser_protocol::target::SessionId;
use serde::Deserialize;
use tokio::sync::{mpsc, watch};

use super::connection::{Connection, Event};
use super::login;
use crate::network::{Credentials, shorten};

const MAX_REQUESTS: usize = 4096;
const MAX_SHEETS: usize = 4096;
const MAX_URL_CHARS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Resource {
    Stylesheet,
    Script,
    Font,
    Image,
    /// What a script fetched.
    Data,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Request {
    pub resource: Resource,
    pub url: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Pending,
    Loaded,
    Failed,
}

#[derive(Default)]
pub(super) struct Traffic {
    /// How many documents have been parsed to their end, and how many have fired `load`.
    pub parsed: usize,
    pub loaded: usize,
    pub crashed: bool,
    /// The browser announces them only once it is asked about styles.
    pub sheets: HashMap<StyleSheetId, CssStyleSheetHeader>,
    requests: HashMap<String, (Request, Outcome)>,
}

impl Traffic {
    pub(super) fn is_quiet(&self) -> bool {
        self.requests.values().all(|(_, outcome)| *outcome != Outcome::Pending)
    }

    /// Each request, and whether it has been answered in full.
    pub(super) fn requests(&self) -> impl Iterator<Item = (Request, bool)> {
        self.requests.values().map(|(request, outcome)| (request.clone(), *outcome == Outcome::Loaded))
    }

    fn record(&mut self, Event { method, params, .. }: &Event) {
        let id = params["requestId"].as_str().unwrap_or_default();
        let outcome = match method.as_str() {
            "Page.domContentEventFired" => return self.parsed += 1,
            "Page.loadEventFired" => return self.loaded += 1,
            "Inspector.targetCrashed" => return self.crashed = true,
            "CSS.styleSheetAdded" if self.sheets.len() < MAX_SHEETS => {
                let header = CssStyleSheetHeader::deserialize(&params["header"]);
                return self.sheets.extend(header.map(|header| (header.style_sheet_id.clone(), header)));
            }
            "Network.requestWillBeSent" => {
                return self.begin(id, params["type"].as_str(), params["request"]["url"].as_str());
            }
            "Network.responseReceived" if params["response"]["status"].as_u64() >= Some(400) => {
                Outcome::Failed
            }
            "Network.loadingFailed" => Outcome::Failed,
            "Network.loadingFinished" => Outcome::Loaded,
            _ => return,
        };
        if let Some((_, state @ Outcome::Pending)) = self.requests.get_mut(id) {
            *state = outcome;
        }
    }

    fn begin(&mut self, id: &str, kind: Option<&str>, url: Option<&str>) {
        let resource = match kind {
            Some("Stylesheet") => Resource::Stylesheet,
            Some("Script") => Resource::Script,
            Some("Font") => Resource::Font,
            Some("Image") => Resource::Image,
            Some("XHR" | "Fetch") => Resource::Data,
            // Streams never end, and the rest do not show.
            _ => return,
        };
        if let Some(url) = url.filter(|url| url.starts_with("http") && self.requests.len() < MAX_REQUESTS) {
            let request = Request { resource, url: shorten(url).chars().take(MAX_URL_CHARS).collect() };
            // A redirect comes under the same id, and the author knows the first URL.
            self.requests.entry(id.to_owned()).or_insert((request, Outcome::Pending));
        }
    }
}

/// Runs until the browser ends or nobody watches.
pub(super) async fn follow(
    mut events: mpsc::Receiver<Event>,
    traffic: watch::Sender<Traffic>,
    connection: Connection,
    session: SessionId,
    credentials: Credentials,
) {
    while let Some(event) = tokio::select! { event = events.recv() => event, () = traffic.closed() => None } {
        if event.method == "Page.javascriptDialogOpening" {
            let leave = event.params["type"] == "beforeunload";
            drop(connection.call(Some(&session), HandleJavaScriptDialogParams::new(leave)));
        }
        login::resume(&event, &credentials, &connection, &session);
        traffic.send_modify(|traffic| traffic.record(&event));
    }
}
