use std::collections::HashMap;

use agentic_html_store::{SessionId, Version, VersionNo};

use crate::{Call, Result, Sessions};

pub struct History {
    /// Each with the number of notes sent from it.
    pub versions: Vec<(Version, usize)>,
    pub head: VersionNo,
    /// Where the next page starts.
    pub next: Option<VersionNo>,
}

impl Sessions {
    pub async fn history(
        &self,
        call: &Call,
        session: SessionId,
        first: VersionNo,
        limit: u32,
    ) -> Result<History> {
        let state = self.state(call, session).await?;
        let mut versions = self.node.store.versions(&call.key(session), first, limit).await?;
        // One that was committed since would be newer than the head in the same reply.
        versions.retain(|version| state.has_version(version.number));
        let next =
            versions.last().map(|last| VersionNo(last.number.0 + 1)).filter(|&next| state.has_version(next));

        let mut notes = HashMap::<VersionNo, usize>::new();
        for tracked in state.sent_notes() {
            *notes.entry(tracked.note.made_on).or_default() += 1;
        }
        let versions = versions.into_iter().map(|version| {
            let count = notes.get(&version.number).copied().unwrap_or(0);
            (version, count)
        });
        Ok(History { versions: versions.collect(), head: state.record.head, next })
    }
}
