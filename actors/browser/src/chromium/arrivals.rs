//! Hands a page's scripts their data in the order in which they asked for it.
//!
//! Requests still go out together. Only the responses wait, so whichever wins the race, the page is the same.

use std::collections::VecDeque;
use std::future::pending;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::fetch::{ContinueRequestParams, RequestPattern, RequestStage};
use chromiumoxide::cdp::browser_protocol::network::ResourceType;
use chromiumoxide::cdp::browser_protocol::target::SessionId;
use tokio::time::{Instant, sleep_until};

use super::connection::{Connection, Event};

/// A stream or a long poll would hold up all that follows it.
const STALL_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_AWAITED: usize = 1024;

pub(super) fn patterns() -> [RequestPattern; 2] {
    [ResourceType::Xhr, ResourceType::Fetch].map(|kind| RequestPattern {
        resource_type: Some(kind),
        request_stage: Some(RequestStage::Response),
        url_pattern: None,
    })
}

pub(super) struct Arrivals {
    connection: Connection,
    tab: SessionId,
    /// The requests that have not ended, oldest first.
    awaited: VecDeque<String>,
    held: Vec<Held>,
    has_given_up: bool,
}

struct Held {
    request: String,
    /// What lets it go on.
    pause: String,
    since: Instant,
}

impl Arrivals {
    pub(super) fn new(connection: Connection, tab: SessionId) -> Self {
        Self { connection, tab, awaited: VecDeque::new(), held: Vec::new(), has_given_up: false }
    }

    /// Hears every event, and returns whether it is a paused response, which it sees to.
    pub(super) fn take(&mut self, Event { method, params, .. }: &Event) -> bool {
        let text = |name: &str| params[name].as_str().unwrap_or_default().to_owned();
        let is_data = |name: &str| params[name] == "XHR" || params[name] == "Fetch";
        let is_response = method == "Fetch.requestPaused" && is_data("resourceType");
        match method.as_str() {
            _ if is_response => {
                self.held.push(Held {
                    request: text("networkId"),
                    pause: text("requestId"),
                    since: Instant::now(),
                });
            }
            "Network.requestWillBeSent" if is_data("type") && !self.has_given_up => {
                self.awaited.push_back(text("requestId"));
                self.has_given_up = self.awaited.len() > MAX_AWAITED;
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                self.awaited.retain(|request| params["requestId"] != **request);
                self.held.retain(|held| params["requestId"] != *held.request);
            }
            _ => return false,
        }
        self.release();
        is_response
    }

    /// Never returns while responses flow.
    pub(super) async fn give_up_when_stalled(&mut self) {
        let Some(oldest) = self.held.first() else { return pending().await };
        sleep_until(oldest.since + STALL_TIMEOUT).await;
        self.has_given_up = true;
        self.release();
    }

    fn release(&mut self) {
        let is_due = |held: &mut Held| self.has_given_up || self.awaited.front() == Some(&held.request);
        for Held { pause, .. } in self.held.extract_if(.., is_due) {
            drop(self.connection.call(Some(&self.tab), ContinueRequestParams::new(pause)));
        }
    }
}
