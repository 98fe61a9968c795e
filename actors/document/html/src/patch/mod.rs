//! Applies a batch of patches as byte splices against one frozen snapshot.
//!
//! Each patch is planned twice over: as cuts in the source, and as what the DOM operation would do to the
//! tree. The cuts are made, the result is parsed again, and the two trees must agree. Where they do
//! not, `seam` writes out the tags that the source only implied; what still differs is for the gate to refuse.
//!
//! All of this works on [`Document::written`], so that template logic between table rows stays where it is.

mod attribute;
mod budget;
mod css;
mod embedded;
mod plan;
mod planner;
mod references;
mod reword;
mod riders;
mod seam;
mod spelling;
mod structure;
mod target;
mod twins;
mod warning;

pub(crate) use self::css::SheetPlan;
use self::plan::Plan;
use self::seam::Seams;
use crate::compare::Intent;
use crate::edit::Splicer;
use crate::gate::{self, Attempt, Batch};
use crate::request::{Patch, PatchFailure};
use crate::tree_edit::{Cut, Filling, TreeEdit};
use crate::{Candidate, Document, Splice};

/// The outcome of a batch.
#[derive(Debug, Clone)]
pub struct Patched<D = Document> {
    /// In batch order, as is `applied`.
    pub failures: Vec<PatchFailure>,
    pub applied: Vec<usize>,
    /// None when nothing applied.
    pub candidate: Option<Candidate<D>>,
}

/// See [`Document::patch`].
pub(crate) fn patch(page: &Document, patches: &[Patch]) -> Patched {
    let Plan { changes, applied, failures, warnings, styles } = Plan::new(page, patches);
    let candidate = (!applied.is_empty()).then(|| {
        let intent = Intent::new(page.written(), &changes);
        let attempt = realise(page, &changes, &intent);
        let batch = Batch { old: page, patches, applied: &applied, changes: &changes, intent: &intent };
        let mut candidate = gate::judge(&batch, attempt, styles.judge(page.written(), patches), warnings);
        if let Some(new) = candidate.document.as_ref().ok().filter(|_| candidate.gate.ok()) {
            candidate.warnings.extend(twins::stale(page.written(), new.tree(), &changes, patches));
        }
        candidate
    });
    Patched { failures, applied, candidate }
}

/// Splices the source until it parses as intended, or no implied tag is left that could help.
fn realise(page: &Document, changes: &[TreeEdit], intent: &Intent) -> Attempt {
    let attempt = |repairs| Attempt::new(page, splice(page, changes, repairs), intent);
    let mut latest = attempt(Vec::new());
    let mut seams = None;
    while let Some(mismatch) = latest.mismatch() {
        let seams = seams.get_or_insert_with(|| Seams::new(page, changes, intent.whole()));
        let Some(repairs) = seams.repair(mismatch.expected) else { break };
        latest = attempt(repairs);
    }
    latest
}

/// Makes the changes' cuts, and those of the repairs beside them.
fn splice<'a>(page: &'a Document, changes: &[TreeEdit], repairs: Vec<(Turn, Cut)>) -> Splicer<'a> {
    let mut cuts: Vec<(Turn, &Cut)> = repairs.iter().map(|(turn, cut)| (*turn, cut)).collect();
    for (index, change) in changes.iter().enumerate() {
        let effective = change.cuts.iter().filter(|cut| cut.alters(page.text()));
        cuts.extend(effective.map(|cut| ((index, Part::TreeEdit), cut)));
    }
    cuts.sort_by_key(|(turn, cut)| (cut.range.start, cut.range.end, *turn));

    let carriers = riders::carriers(changes);
    let (mut riding, cuts): (Vec<_>, Vec<_>) =
        cuts.into_iter().partition(|((index, _), _)| carriers[*index].is_some());
    riding.sort_by_key(|((index, _), _)| carriers[*index]);

    let mut splicer = Splicer::new(page.bytes());
    for ((index, _), cut) in cuts {
        let splice =
            Splice { old: page.byte_range(cut.range.clone()), patch: cut.patch, ..Splice::default() };
        let Filling::Carried(source) = &cut.filling else {
            write(page, &mut splicer, splice, cut);
            continue;
        };
        // What moves arrives in pieces, with each rider's text between two. See `Edit::riders`.
        let carry = |splicer: &mut Splicer, piece| {
            let piece = page.byte_range(piece);
            splicer.push(Splice { moved_from: Some(piece.start), ..splice.clone() }, &page.bytes()[piece]);
        };
        let first = riding.partition_point(|((rider, _), _)| carriers[*rider] < Some(index));
        let mut at = source.start;
        for (_, rider) in riding[first..].iter().take_while(|((rider, _), _)| carriers[*rider] == Some(index))
        {
            let start = rider.range.start.clamp(at, source.end);
            carry(&mut splicer, at..start);
            write(page, &mut splicer, Splice { patch: rider.patch, ..splice.clone() }, rider);
            at = rider.range.end.clamp(start, source.end);
        }
        carry(&mut splicer, at..source.end);
    }
    splicer
}

fn write(page: &Document, splicer: &mut Splicer, splice: Splice, cut: &Cut) {
    let replaces_element = matches!(cut.filling, Filling::Replacement(_));
    splicer.push(Splice { replaces_element, ..splice }, &page.encode(cut.text(page.text())));
}

/// Orders the cuts at one offset: by change, which is document order, and then by part.
type Turn = (usize, Part);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    LeadingSeam,
    TreeEdit,
    TrailingSeam,
}
