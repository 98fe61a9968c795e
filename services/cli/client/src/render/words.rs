//! How values are put into words, wherever they appear.

use agentic_html_proto::v1::{Place, Viewport};
use prost_types::Timestamp;

pub(super) fn counted(count: impl Into<u64>, one: &str, many: &str) -> String {
    let count = count.into();
    format!("{count} {}", if count == 1 { one } else { many })
}

/// As editors and terminals link to it.
pub(super) fn place(Place { path, line }: &Place) -> String {
    format!("{path}:{line}")
}

pub(super) fn size(viewport: Option<Viewport>) -> String {
    viewport.map(|Viewport { width, height }| format!("{width}x{height}")).unwrap_or_default()
}

pub(super) fn time(time: Option<Timestamp>) -> String {
    time.map(|time| Timestamp { nanos: 0, ..time }.to_string()).unwrap_or_default()
}
