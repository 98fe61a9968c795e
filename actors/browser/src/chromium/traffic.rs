//! Follows a tab's events: what it is still loading, and what it failed to load.

use std::collections::HashMap;

use chromiumoxide::cdp::browser_protocol::css::CssStyleSheetHeader;
use chromiumoxide::cdp::browser_protocol::dom::StyleSheetId;
use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use chromiumoxide::cdp::browser_protocol::target::SessionId;
use serde::Deserialize;
use tokio::sync::{mpsc, watch};

use super::arrivals::Arrivals;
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
    Frame,
    Media,
}

impl Resource {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Stylesheet => "stylesheet",
            Self::Script => "script",
            Self::Font => "font",
            Self::Image => "image",
            Self::Data => "file",
            Self::Frame => "frame",
            Self::Media => "media file",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Request {
    pub resource: Resource,
    pub url: String,
}

impl Request {
    /// Whether it is for the page's own origin.
    pub(crate) fn is_local(&self) -> bool {
        self.url.starts_with('/')
    }

    /// Without the query, which often only defeats caches.
    pub(crate) fn path(&self) -> &str {
        self.url.split('?').next().unwrap_or_default()
    }
}

/// From the worst to the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    /// It would fail for a reader too.
    Failed,
    /// Its host is not allowed or did not answer, which says nothing about a reader's browser.
    Unreachable,
    Pending,
    Loaded,
}

#[derive(Default)]
pub(super) struct Traffic {
    /// How many documents have been parsed to their end, and how many have fired `load`.
    pub parsed: usize,
    pub loaded: usize,
    pub crashed: bool,
    /// The browser announces them only once it is asked about styles.
    pub sheets: HashMap<StyleSheetId, CssStyleSheetHeader>,
    /// The first document is the page itself.
    has_begun: bool,
    requests: HashMap<String, (Request, Outcome)>,
}

impl Traffic {
    pub(super) fn is_quiet(&self) -> bool {
        self.pending().next().is_none()
    }

    /// Whether what is being waited for is on another host, which may never answer.
    pub(super) fn awaits_only_others(&self) -> bool {
        self.pending().next().is_some() && !self.pending().any(Request::is_local)
    }

    fn pending(&self) -> impl Iterator<Item = &Request> {
        self.requests().filter(|(_, outcome)| *outcome == Outcome::Pending).map(|(request, _)| request)
    }

    pub(super) fn requests(&self) -> impl Iterator<Item = &(Request, Outcome)> {
        self.requests.values()
    }

    fn record(&mut self, Event { method, params, .. }: &Event) {
        let id = params["requestId"].as_str().unwrap_or_default();
        match method.as_str() {
            "Page.domContentEventFired" => return self.parsed += 1,
            "Page.loadEventFired" => return self.loaded += 1,
            // What the page that was left still awaited will never be heard of again.
            "Page.frameNavigated" if params["frame"]["parentId"].is_null() => {
                return self.requests.retain(|_, (_, outcome)| *outcome != Outcome::Pending);
            }
            "Inspector.targetCrashed" => return self.crashed = true,
            "CSS.styleSheetAdded" if self.sheets.len() < MAX_SHEETS => {
                let header = CssStyleSheetHeader::deserialize(&params["header"]);
                return self.sheets.extend(header.map(|header| (header.style_sheet_id.clone(), header)));
            }
            // A worker's script ends in the worker, where we do not hear of it.
            "Network.requestWillBeSent" if params["loaderId"] != "" => {
                return self.begin(id, params["type"].as_str(), params["request"]["url"].as_str());
            }
            _ => {}
        }
        let Some((request, outcome @ Outcome::Pending)) = self.requests.get_mut(id) else { return };
        *outcome = match method.as_str() {
            "Network.responseReceived" => match params["response"]["status"].as_u64() {
                // The proxy's own refusals, and a host's bad moments.
                Some(401 | 403 | 407 | 429 | 502..=504) => Outcome::Unreachable,
                Some(400..) => Outcome::Failed,
                // A stream may never end, and a frame may end in another process.
                _ if matches!(request.resource, Resource::Media | Resource::Frame) => Outcome::Loaded,
                _ => return,
            },
            // The page no longer wants it.
            "Network.loadingFailed" if params["canceled"] == true => return drop(self.requests.remove(id)),
            "Network.loadingFailed" if request.is_local() => Outcome::Failed,
            "Network.loadingFailed" => Outcome::Unreachable,
            "Network.loadingFinished" => Outcome::Loaded,
            _ => return,
        };
    }

    fn begin(&mut self, id: &str, kind: Option<&str>, url: Option<&str>) {
        let resource = match kind {
            Some("Stylesheet") => Resource::Stylesheet,
            Some("Script") => Resource::Script,
            Some("Font") => Resource::Font,
            Some("Image") => Resource::Image,
            Some("XHR" | "Fetch") => Resource::Data,
            Some("Document") if self.has_begun => Resource::Frame,
            Some("Document") => return self.has_begun = true,
            Some("Media") => Resource::Media,
            // Event streams never end, and the rest do not show.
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
    let mut arrivals = Arrivals::new(connection.clone(), session.clone());
    loop {
        let event = tokio::select! {
            event = events.recv() => event,
            () = arrivals.give_up_when_stalled() => continue,
            () = traffic.closed() => None,
        };
        let Some(event) = event else { return };
        if event.method == "Page.javascriptDialogOpening" {
            let leave = event.params["type"] == "beforeunload";
            drop(connection.call(Some(&session), HandleJavaScriptDialogParams::new(leave)));
        }
        if !arrivals.take(&event) {
            login::resume(&event, &credentials, &connection, &session);
        }
        traffic.send_modify(|traffic| traffic.record(&event));
    }
}
