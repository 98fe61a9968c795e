//! Applies a batch of patches as byte splices against one frozen snapshot.
//!
//! Each patch is planned twice over: as cuts in the source, and as what the DOM operation would do to the
//! tree. The cuts are made, the result is parsed again, and the two trees must agree. Where they do
//! not, `seam` writes out the tags that the source only implied; what still differs is for the gate to refuse.
//!
//! All of this works on [`Document::written`], so that template logic between table rows stays where it is.

mod attribute;
mod fragment;
mod plan;
mod references;
mod request;
mod reword;
mod seam;
mod spelling;
mod structure;
mod target;
mod tree_edit;
mod warning;

pub(crate) use self::fragment::Fragment;
use self::plan::Plan;
pub use self::request::{Action, FailureCode, Patch, PatchFailure, Patched, Position};
use self::seam::Seams;
use self::tree_edit::{Cut, Filling};
pub(crate) use self::tree_edit::{Effect, TreeEdit};
use crate::compare::Intent;
use crate::edit::Splicer;
use crate::gate::{Attempt, Batch};
use crate::{Document, Splice};

impl Document {
    /// Applies every patch that can be applied, and has the gate judge the result.
    pub fn patch(&self, patches: &[Patch]) -> Patched {
        let Plan { changes, applied, failures, warnings } = Plan::new(self, patches);
        let candidate = (!applied.is_empty()).then(|| {
            let intent = Intent::new(self.written(), &changes);
            let attempt = self.realise(&changes, &intent);
            Batch { old: self, patches, applied: &applied, changes: &changes, intent: &intent }
                .judge(attempt, warnings)
        });
        Patched { failures, applied, candidate }
    }

    /// Splices the source until it parses as intended, or no implied tag is left that could help.
    fn realise(&self, changes: &[TreeEdit], intent: &Intent) -> Attempt {
        let attempt = |repairs| Attempt::new(self, self.splice(changes, repairs), intent);
        let mut latest = attempt(Vec::new());
        let mut seams = None;
        while let Some(mismatch) = latest.mismatch() {
            let seams = seams.get_or_insert_with(|| Seams::new(self, changes, intent.whole()));
            let Some(repairs) = seams.repair(mismatch.expected) else { break };
            latest = attempt(repairs);
        }
        latest
    }

    /// Makes the changes' cuts, and those of the repairs beside them.
    fn splice(&self, changes: &[TreeEdit], repairs: Vec<(Turn, Cut)>) -> Splicer<'_> {
        let mut cuts: Vec<(Turn, &Cut)> = repairs.iter().map(|(turn, cut)| (*turn, cut)).collect();
        for (index, change) in changes.iter().enumerate() {
            let effective = change.cuts.iter().filter(|cut| cut.alters(self.text()));
            cuts.extend(effective.map(|cut| ((index, Part::TreeEdit), cut)));
        }
        cuts.sort_by_key(|(turn, cut)| (cut.range.start, cut.range.end, *turn));

        let mut splicer = Splicer::new(self.bytes());
        for (_, cut) in cuts {
            let old = self.byte_range(cut.range.clone());
            let splice = Splice { old, patch: cut.patch, ..Splice::default() };
            match &cut.filling {
                Filling::Text(text) => splicer.push(splice, &self.encode(text)),
                Filling::Replacement(markup) => {
                    splicer.push(Splice { replaces_element: true, ..splice }, &self.encode(markup));
                }
                Filling::Carried(source) => {
                    let source = self.byte_range(source.clone());
                    splicer.push(Splice { moved_from: Some(source.start), ..splice }, &self.bytes()[source]);
                }
            }
        }
        splicer
    }
}

/// Orders the cuts at one offset: by change, which is document order, and then by part.
type Turn = (usize, Part);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    LeadingSeam,
    TreeEdit,
    TrailingSeam,
}
