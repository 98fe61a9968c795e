//! What the open canvases say of themselves. None of it is stored.
//!
//! A report is a lease that its tab renews, so a tab that crashes, or loses its network, stops counting.

use std::{collections::HashMap, time::Duration};

use agentic_html_model::SessionKey;
use agentic_html_sketch::ItemId;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::time::Instant;

/// A tab in a gesture reports every second.
const GESTURE_LIFE: Duration = Duration::from_secs(4);
/// Browsers wake a hidden tab's timers about once a minute.
const REPORT_LIFE: Duration = Duration::from_secs(90);
const MOST_TABS: usize = 64;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StudioReport {
    /// Random, and new each time that the canvas loads.
    pub tab: u32,
    /// Rises with each report, since they may overtake each other.
    pub seq: u64,
    /// `None` when the tab is leaving.
    pub mode: Option<StudioMode>,
    pub selection: Selection,
    pub mid_gesture: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StudioMode {
    Edit,
    Prototype,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    pub frame_id: Option<ItemId>,
    pub ids: Vec<ItemId>,
}

struct Tab {
    report: StudioReport,
    heard: Instant,
}

impl Tab {
    fn is_mid_gesture(&self) -> bool {
        self.report.mid_gesture && self.heard.elapsed() < GESTURE_LIFE
    }

    fn is_live(&self) -> bool {
        self.heard.elapsed() < REPORT_LIFE
    }
}

/// The tab that was used last comes last.
#[derive(Default)]
pub struct Studios(Mutex<HashMap<SessionKey, Vec<Tab>>>);

impl Studios {
    pub(super) fn is_mid_gesture(&self, key: &SessionKey) -> bool {
        self.0.lock().get(key).is_some_and(|tabs| tabs.iter().any(Tab::is_mid_gesture))
    }

    pub(crate) fn drop_silent(&self) {
        self.0.lock().retain(|_, tabs| {
            tabs.retain(Tab::is_live);
            !tabs.is_empty()
        });
    }

    pub fn report(&self, key: &SessionKey, report: StudioReport) {
        let mut studios = self.0.lock();
        let tabs = studios.entry(key.clone()).or_default();
        let mut place = tabs.len();
        if let Some(index) = tabs.iter().position(|tab| tab.report.tab == report.tab) {
            if tabs[index].report.seq > report.seq {
                return;
            }
            let old = tabs.remove(index).report;
            let only_renews =
                !report.mid_gesture && (old.mode, old.selection) == (report.mode, report.selection.clone());
            place = if only_renews { index } else { tabs.len() };
        }
        tabs.insert(place, Tab { report, heard: Instant::now() });
        tabs.drain(..tabs.len().saturating_sub(MOST_TABS));
    }

    /// The report of the open canvas that was used last, and whether any is in a gesture.
    pub fn latest(&self, key: &SessionKey) -> Option<StudioReport> {
        let studios = self.0.lock();
        let tabs = studios.get(key)?;
        let latest = tabs.iter().rfind(|tab| tab.is_live() && tab.report.mode.is_some())?;
        Some(StudioReport { mid_gesture: tabs.iter().any(Tab::is_mid_gesture), ..latest.report.clone() })
    }
}
