//! Where notes' elements begin in each version of their page.
//!
//! One new row at the top of a list changes the selector of every note in it. So a note is stored anew only when
//! what it points at changes. Otherwise it has an offset for each pin, which each [`Shift`] moves, and its anchors
//! are read from the page when someone asks for them.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_engine::{Anchor, Document, NodeId};
use agentic_html_model::{Note, NoteNo, Placement, Shift, VersionNo};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Each patch works them out for every note on its page, and most notes have one.
pub(crate) type Offsets = SmallVec<[u32; 4]>;

/// All that it takes to place a note in one version, but for the page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Position {
    #[serde(rename = "placement")]
    pub(crate) stored: Arc<Placement>,
    /// One for each of its anchors, which are then those of an earlier version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) offsets: Option<Offsets>,
}

impl Position {
    /// `page` is the note's page in that version.
    pub(crate) fn on(&self, page: Option<&Document>) -> Arc<Placement> {
        let Some(offsets) = &self.offsets else { return self.stored.clone() };
        let mut offsets = offsets.iter();
        Arc::new(self.stored.with_anchors(|earlier| page?.anchor_at(*offsets.next()? as usize, earlier)))
    }

    /// The elements of its main pin and of `more`, which is cheaper than their anchors.
    pub(crate) fn elements(&self, page: &Document) -> impl Iterator<Item = NodeId> {
        let under_a_region = self.stored.hits.iter().filter(|pin| pin.current.is_some()).count();
        let chosen = self.stored.anchors().take(self.stored.anchors().count() - under_a_region);
        chosen.enumerate().filter_map(move |(index, anchor): (_, &Anchor)| match &self.offsets {
            Some(offsets) => page.element_at(*offsets.get(index)? as usize),
            None => page.resolve(&anchor.selector).ok(),
        })
    }
}

/// By the `path` of the notes.
#[derive(Clone, Default)]
pub(crate) struct Tracks(BTreeMap<Option<String>, Arc<Track>>);

#[derive(Clone, Default)]
struct Track {
    shifts: Vec<Arc<(VersionNo, Shift)>>,
    /// What they all come to, in the order of notes and pins.
    latest: Vec<Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    note: NoteNo,
    joined_in: VersionNo,
    offset: u32,
}

impl Tracks {
    /// `version` is a head, and later than any that was added before.
    pub(super) fn add(&mut self, version: VersionNo, shift: Shift) {
        let Track { shifts, latest } = Arc::make_mut(self.0.entry(shift.path.clone()).or_default());
        latest.iter_mut().for_each(|mark| mark.offset = shift.moved(mark.offset));
        if !shift.joined.is_empty() {
            latest.retain(|mark| shift.joining(mark.note).is_none());
            for (note, offsets) in &shift.joined {
                latest.extend(offsets.iter().map(|&offset| Mark { note: *note, joined_in: version, offset }));
            }
            latest.sort_by_key(|mark| mark.note);
        }
        shifts.push(Arc::new((version, shift)));
    }

    /// `None` unless the note has joined since the version that it was last `stored_in`.
    pub(super) fn offsets(&self, note: &Note, stored_in: VersionNo, version: VersionNo) -> Option<Offsets> {
        let Track { shifts, latest } = &**self.0.get(&note.body.path)?;
        if shifts.last()?.0 <= version {
            let own = latest[latest.partition_point(|mark| mark.note < note.number)..].iter();
            let own = own.take_while(|mark| mark.note == note.number && mark.joined_in > stored_in);
            return Some(own.map(|mark| mark.offset).collect::<Offsets>()).filter(|own| !own.is_empty());
        }
        let after = |version| shifts.partition_point(|shift| shift.0 <= version);
        let mut offsets = None::<Offsets>;
        for (_, shift) in shifts[after(stored_in)..after(version)].iter().map(Arc::as_ref) {
            match shift.joining(note.number) {
                Some(joined) => offsets = Some(joined.into()),
                None => offsets.iter_mut().flatten().for_each(|offset| *offset = shift.moved(*offset)),
            }
        }
        offsets
    }
}
