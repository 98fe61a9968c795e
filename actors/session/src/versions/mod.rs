//! The version chain: reading it, going back along it, and changes that replace whole files.

mod checkout;
mod compare;
mod uploads;
mod whole;

use std::collections::HashMap;

use agentic_html_model::{Version, VersionNo};

pub(crate) use self::uploads::take_uploads;
pub use self::{
    checkout::checkout,
    compare::{Comparison, compare},
    uploads::{AssetChanges, put_assets},
    whole::{Rewrite, create, fork, sync_source},
};
use crate::{Result, Session};

pub struct History {
    /// Each with the number of notes sent from it.
    pub versions: Vec<(Version, usize)>,
    pub head: VersionNo,
    /// Where the next page starts.
    pub next: Option<VersionNo>,
}

pub async fn history(session: &Session, first: VersionNo, limit: u32) -> Result<History> {
    let state = session.state().await?;
    let mut versions = session.store().versions(&session.key, first, limit).await?;
    // One that was committed since would be newer than the head in the same reply.
    versions.retain(|version| state.has_version(version.number));
    let next =
        versions.last().map(|last| VersionNo(last.number.0 + 1)).filter(|&next| state.has_version(next));

    let mut notes = HashMap::<VersionNo, usize>::new();
    for tracked in state.sent_notes() {
        *notes.entry(tracked.note.made_on).or_default() += 1;
    }
    let versions = versions.into_iter().map(|mut version| {
        version
            .touched
            .iter_mut()
            .filter(|_| session.call.is_guest)
            .for_each(|touched| touched.sources.clear());
        version.touched.take_if(|_| session.call.is_guest && state.record.dev_server().is_some());
        let count = notes.get(&version.number).copied().unwrap_or(0);
        (version, count)
    });
    Ok(History { versions: versions.collect(), head: state.record.head, next })
}
