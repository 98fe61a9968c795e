//! Where a note points.

use std::ops::Deref;

use agentic_html_engine::{Anchor, Quote};
use serde::{Deserialize, Serialize};

use crate::{NoteNo, Rect};

/// The elements that a note points at, in one version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub main: Pin,
    pub more: Vec<Pin>,
    /// What lay under a circled region.
    pub hits: Vec<Pin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredPin", into = "StoredPin")]
pub struct Pin {
    /// What the reviewer pointed at.
    pub original: Anchor,
    /// `None` when the element is gone.
    pub current: Option<Anchor>,
    pub seen_at: Option<Rect>,
}

impl Placement {
    /// Those of the pins whose element is there: the main one, then `more`, then `hits`.
    pub fn anchors(&self) -> impl Iterator<Item = &Anchor> {
        [&self.main].into_iter().chain(&self.more).chain(&self.hits).filter_map(|pin| pin.current.as_ref())
    }

    /// With each of its [anchors](Self::anchors) replaced, in their order.
    pub fn with_anchors(&self, mut next: impl FnMut(&Anchor) -> Option<Anchor>) -> Self {
        let mut pin = |Pin { original, current, seen_at }: &Pin| Pin {
            original: original.clone(),
            current: current.as_ref().and_then(&mut next),
            seen_at: *seen_at,
        };
        Self {
            main: pin(&self.main),
            more: self.more.iter().map(&mut pin).collect(),
            hits: self.hits.iter().map(&mut pin).collect(),
        }
    }
}

/// How a head moved the elements of the notes on one page, by the bytes at which their start tags begin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    /// As those notes have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// In order. From each offset up to the next, elements moved by this much.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<(u32, i32)>,
    /// In order, the notes that go by offsets from this version until their next placement, with one for each anchor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub joined: Vec<(NoteNo, Vec<u32>)>,
}

impl Shift {
    /// The one that takes each of these notes, which are in order, from its offsets, if it has any, to its new ones.
    pub fn of<O: Deref<Target = [u32]>>(path: Option<String>, notes: Vec<(NoteNo, Option<O>, O)>) -> Self {
        let pairs =
            notes.iter().flat_map(|(_, from, to)| from.as_deref().unwrap_or_default().iter().zip(&**to));
        let mut runs: Vec<_> = pairs.map(|(&from, to)| (from, to.wrapping_sub(from).cast_signed())).collect();
        runs.sort_unstable();
        runs.dedup_by_key(|(from, _)| *from);
        runs.dedup_by_key(|(_, by)| *by);
        if runs.first().is_some_and(|(_, by)| *by == 0) {
            runs.remove(0);
        }
        let mut shift = Self { path, runs, joined: Vec::new() };
        for (note, from, to) in notes {
            // Two notes on one element may part, and then one of them joins anew.
            if !from.is_some_and(|from| from.iter().map(|&at| shift.moved(at)).eq(to.iter().copied())) {
                shift.joined.push((note, to.to_vec()));
            }
        }
        shift
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.joined.is_empty()
    }

    pub fn moved(&self, offset: u32) -> u32 {
        let earlier = &self.runs[..self.runs.partition_point(|(from, _)| *from <= offset)];
        earlier.last().map_or(offset, |(_, by)| offset.wrapping_add_signed(*by))
    }

    pub fn joining(&self, note: NoteNo) -> Option<&[u32]> {
        Some(&self.joined[self.joined.binary_search_by_key(&note, |(note, _)| *note).ok()?].1)
    }
}

// The engine's types are free to change. These are not.

#[derive(Serialize, Deserialize)]
struct StoredPin {
    original: StoredAnchor,
    current: Option<StoredAnchor>,
    seen_at: Option<Rect>,
}

#[derive(Serialize, Deserialize)]
struct StoredAnchor {
    selector: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    quote: Option<StoredQuote>,
    tag: String,
    summary: String,
    #[serde(default)]
    text_selection: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredQuote {
    exact: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    prefix: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    suffix: Option<String>,
}

impl From<StoredPin> for Pin {
    fn from(StoredPin { original, current, seen_at }: StoredPin) -> Self {
        Self { original: original.into(), current: current.map(Into::into), seen_at }
    }
}

impl From<Pin> for StoredPin {
    fn from(Pin { original, current, seen_at }: Pin) -> Self {
        Self { original: original.into(), current: current.map(Into::into), seen_at }
    }
}

impl From<StoredAnchor> for Anchor {
    fn from(StoredAnchor { selector, quote, tag, summary, text_selection }: StoredAnchor) -> Self {
        let quote = quote.map(|StoredQuote { exact, prefix, suffix }| Quote { exact, prefix, suffix });
        Self { selector, quote, tag, summary, text_selection }
    }
}

impl From<Anchor> for StoredAnchor {
    fn from(Anchor { selector, quote, tag, summary, text_selection }: Anchor) -> Self {
        let quote = quote.map(|Quote { exact, prefix, suffix }| StoredQuote { exact, prefix, suffix });
        Self { selector, quote, tag, summary, text_selection }
    }
}
