//! The one way onto the version chain, for pages and sketches alike.

use std::sync::Arc;

use agentic_html_model::{EventKind, Origin, Run, Version};

use super::{Turn, notes, verdicts};
use crate::{Error, Result};

/// Links a version whose content is among the turn's writes. A sketch gives its own `summary`.
pub(crate) fn append(turn: &mut Turn, version: &Version, summary: Option<&str>) -> Result<()> {
    // It was prepared before another node had the session for a while.
    if version.number != turn.state.next_version() {
        return Err(Error::Busy);
    }
    let (head, origin) = (!version.fork, version.origin);
    let committed = |author| EventKind::VersionCommitted { head, origin, author };
    let changed = EventKind::VersionChanged { head, origin };
    let (kind, what) = match origin {
        Origin::Patch => (committed(None), "a patch"),
        Origin::Rewrite => (committed(None), "a rewrite"),
        Origin::Revert => (committed(None), "undoing a note"),
        Origin::Recorded => (committed(None), "an edit with another tool"),
        Origin::BeforeRecorded => (changed, "going back to before an edit"),
        Origin::Checkout => (changed, "going back"),
        Origin::Opened | Origin::OutsideEdit => (changed, "the author's own edit"),
        Origin::Assets => (changed, "changed assets"),
        Origin::Drawing | Origin::Undo | Origin::Redo => (committed(Some(version.author.clone())), "drawing"),
    };
    let event =
        turn.log(kind, summary.map_or_else(|| format!("v{} was made by {what}", version.number), Into::into));
    (event.version, event.run) = (Some(version.number), version.run);

    turn.state.record.counts.versions = version.number.0;
    if version.fork {
        Arc::make_mut(&mut turn.state.forks).insert(version.number);
        return Ok(());
    }
    (turn.state.record.head, turn.state.record.head_request) = (version.number, None);
    notes::mark_answered(turn, version);
    verdicts::follow_head(turn, version);
    match turn.state.run.clone() {
        Some(run) if version.run == Some(run.number) => {
            turn.put_run(Run { last_version: Some(version.number), ..run });
        }
        Some(run) => turn.put_run(Run { base_stale: true, ..run }),
        None => {}
    }
    Ok(())
}
