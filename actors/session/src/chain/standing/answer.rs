//! What one version did for one note.

use std::{collections::BTreeSet, sync::Arc};

use agentic_html_engine::Splice;
use agentic_html_model::{Edits, NoteNo, Origin, SourceChange, VersionNo};

use super::fate::OwnChange;
use crate::{Result, Session, Snapshot, state::State};

pub(crate) struct Answer {
    pub(crate) before: Arc<Snapshot>,
    pub(crate) after: Arc<Snapshot>,
    /// The files that it changed for the note.
    pub(crate) paths: BTreeSet<String>,
    /// The indexes of its patches that named the note.
    pub(crate) patches: Vec<usize>,
    edits: Edits,
}

impl Answer {
    pub(crate) async fn load(
        session: &Session,
        state: &State,
        note: NoteNo,
        version: VersionNo,
    ) -> Result<Self> {
        let after = session.snapshot_in(&state.record, version).await?;
        let before =
            session.snapshot_in(&state.record, after.version.compared_with().unwrap_or(version)).await?;
        let edits = session.contents().edits(&session.key, version).await?;
        let patches = after
            .version
            .notes
            .iter()
            .filter(|(_, named)| **named == note)
            .map(|(index, _)| *index)
            .collect();
        let mut answer = Self { paths: BTreeSet::new(), before, after, patches, edits };
        let changed = answer.before.files.differences(&answer.after.files).into_iter();
        answer.paths =
            changed.filter(|path| answer.is_recorded() || !answer.own_splices(path).is_empty()).collect();
        Ok(answer)
    }

    /// Then all of it is the note's, and there are no splices.
    pub(crate) fn is_recorded(&self) -> bool {
        self.after.version.origin == Origin::Recorded
    }

    pub(crate) fn only_made_files(&self) -> bool {
        self.paths.iter().all(|path| !self.before.files.contains(path))
            && self.edits.sources.values().all(|change| change.before.is_none())
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = (String, SourceChange)> {
        self.edits.sources.clone().into_iter()
    }

    fn own_splices(&self, path: &str) -> Vec<Splice> {
        let edit =
            if path == self.after.entry { Some(&self.edits.entry) } else { self.edits.files.get(path) };
        edit.map(|edit| edit.splices_of(&self.patches)).unwrap_or_default()
    }

    pub(crate) async fn change_to(&self, session: &Session, path: &str) -> Result<OwnChange> {
        let (before, after) = (
            session.read_or_empty(&self.before, path).await?,
            session.read_or_empty(&self.after, path).await?,
        );
        let whole = || vec![Splice { old: 0..before.len(), new: 0..after.len(), ..Splice::default() }];
        Ok(OwnChange::new(
            &before,
            &after,
            &if self.is_recorded() { whole() } else { self.own_splices(path) },
        ))
    }
}
