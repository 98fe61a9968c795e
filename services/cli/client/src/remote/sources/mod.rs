//! The part of a recorded edit that no hosted session holds: what it did to Sass, templates and the like.
//!
//! Copies of those files stay on this machine. When a note is undone, its edit is taken out of them here.

mod ledger;

use std::{collections::BTreeMap, path::Path};

use agentic_html_files::model::{Hash, Id, VersionNo};
use agentic_html_files::{FileId, FileWrite, Outcome, Site, WorkingCopy, merge, read_source, sources_but};
use agentic_html_proto::v1::{RecordEditRequest, WaitForSubmissionResponse};

pub(super) use self::ledger::Ledger;
use self::ledger::{Baseline, Change, Files, Recording};
use super::{
    hosted::{Hosted, parse},
    link::Link,
};
use crate::failure::Failure;

const MOST_BYTES: u64 = 16 << 20;
const PATHS_NAMED: usize = 5;

/// The caller holds the session's lock.
impl Ledger {
    /// Copies the sources as they are for the notes that arrive now.
    pub(super) fn receive(
        mut self,
        link: &Link,
        site: &Site,
        waited: &WaitForSubmissionResponse,
    ) -> Result<(), Failure> {
        let open: Vec<_> = waited.annotations.iter().map(|note| note.id.clone()).collect();
        // The reply to this wait has warned of them for the last time.
        self.recordings.retain(|recording| !recording.is_stuck);
        // A note that was closed starts afresh if it is sent again.
        for baseline in self.baselines.iter_mut().filter(|_| !waited.truncated) {
            baseline.notes.retain(|note| open.contains(note));
        }
        self.baselines.retain(|baseline| !baseline.notes.is_empty());
        let is_new = |note: &String| self.baselines.iter().all(|baseline| !baseline.notes.contains(note));
        let notes: Vec<_> = open.into_iter().filter(is_new).collect();
        if !notes.is_empty() {
            let files = self.copy_sources(link, site)?;
            self.baselines.push(Baseline { notes, files });
        }
        self.save()
    }

    /// Keeps what has changed since the notes arrived, for the version that the server has recorded. Returns
    /// what to tell the caller.
    pub(super) fn record(
        mut self,
        link: &Link,
        site: &Site,
        request: &RecordEditRequest,
        version: &str,
    ) -> Result<Option<String>, Failure> {
        let notes = request.annotation_ids.clone();
        let Some(baseline) =
            self.baselines.iter().find(|it| it.notes.iter().any(|note| notes.contains(note)))
        else {
            let warning = "Only the site's files were recorded, as no `wait` here has delivered these notes. Undo will \
                leave the edit in any other file, such as Sass or a template.";
            return Ok(Some(warning.into()));
        };
        let now = self.copy_sources(link, site)?;
        let counts = |path: &str| {
            let holds_it = |name: &String| Path::new(path).starts_with(name.trim_start_matches("./"));
            request.paths.is_empty() || request.paths.iter().any(holds_it)
        };
        // A file that the edit made is left where it is, and one that is only no longer listed has not changed.
        let change = |(path, &before): (&String, &Hash)| {
            let after = now.get(path).copied();
            let has_changed = after.map_or_else(|| !site.has_source(path), |after| after != before);
            (has_changed && counts(path)).then(|| (path.clone(), Change { before, after }))
        };
        let changes: BTreeMap<_, _> = baseline.files.iter().filter_map(change).collect();
        // The next recorded edit counts from this one.
        for Baseline { files, .. } in &mut self.baselines {
            files.retain(|path, _| !changes.contains_key(path));
            files.extend(
                now.iter().filter(|(path, _)| counts(path)).map(|(path, &hash)| (path.clone(), hash)),
            );
        }
        let warning = (!changes.is_empty()).then(|| {
            let named: Vec<_> = changes.keys().take(PATHS_NAMED).map(String::as_str).collect();
            format!(
                "The edit to {} of the project's other files ({}) was recorded on this machine alone. Undo takes it out \
                 of them at the next command here, and Restore does not.",
                changes.len(),
                named.join(", ")
            )
        });
        if warning.is_some() {
            self.recordings.push(Recording { version: parse(version)?, notes, changes, is_stuck: false });
        }
        self.save().map(|()| warning)
    }

    /// Takes out the edits whose notes have been undone. Returns a warning for each that it could not.
    pub(super) async fn follow_undos(
        mut self,
        link: &Link,
        copy: &WorkingCopy,
        hosted: &Hosted<'_>,
    ) -> Result<Vec<String>, Failure> {
        let is_up_to_date =
            self.followed_to == link.version_id && self.recordings.iter().all(|it| !it.is_stuck);
        if self.recordings.is_empty() || is_up_to_date || !link.base.file.write_back {
            return Ok(Vec::new());
        }
        let (undone, mut warnings) = (hosted.undone_notes(&link.version_id).await?, Vec::new());
        for at in (0..self.recordings.len()).rev() {
            let Recording { version, notes, changes, .. } = &self.recordings[at];
            let is_later = |undo: &Id<VersionNo>| undo.part > version.part;
            let Some(note) = notes.iter().find(|note| undone.get(*note).is_some_and(is_later)) else {
                continue;
            };
            match self.undoing(changes, copy.site()) {
                Ok(writes) => {
                    self.write(copy, writes)?;
                    self.recordings.remove(at);
                }
                Err(path) => {
                    warnings.push(format!(
                        "{note} was undone in the site's files but not in their sources, as a later edit to {path} is in \
                         the way. Take its change out by hand, or the next build will bring it back."
                    ));
                    self.recordings[at].is_stuck = true;
                }
            }
        }
        self.followed_to.clone_from(&link.version_id);
        self.save().map(|()| warnings)
    }

    fn write(&mut self, copy: &WorkingCopy, writes: Vec<FileWrite>) -> Result<(), Failure> {
        // An undo is no part of the next recorded edit.
        for write in &writes {
            if let FileWrite { file: FileId::Source(path), bytes: Some(bytes), .. } = write {
                let hash = self.keep_copy(bytes)?;
                self.baselines.iter_mut().for_each(|baseline| _ = baseline.files.insert(path.clone(), hash));
            }
        }
        match copy.stage(writes)?.apply().inspect_err(|_| drop(copy.roll_back()))? {
            Outcome::Written => Ok(()),
            Outcome::Declined => {
                Err(Failure::unavailable("A source was saved while an edit was undone. Call again."))
            }
        }
    }

    /// A three-way merge for each file. The error is the one in which that fails.
    fn undoing(&self, changes: &BTreeMap<String, Change>, site: &Site) -> Result<Vec<FileWrite>, String> {
        let write = |path: &String, Change { before, after }: &Change| {
            let (old, now) = (self.copy(*before)?, read_source(site, path, MOST_BYTES));
            let from = now.as_deref().map(Hash::of);
            let is_untouched = from == *after || from == Some(*before);
            let bytes = if is_untouched { old } else { merge(&self.copy((*after)?)?, &old, &now?).ok()? };
            Some(FileWrite { file: FileId::Source(path.clone()), from, bytes: Some(bytes.into()) })
        };
        changes.iter().map(|(path, change)| write(path, change).ok_or_else(|| path.clone())).collect()
    }

    fn copy_sources(&self, Link { base, .. }: &Link, site: &Site) -> Result<Files, Failure> {
        let is_held = |path: &str| path == site.entry || base.get(&FileId::Held(path.into())).is_some();
        sources_but(site, is_held).map(|(path, bytes)| Ok((path, self.keep_copy(&bytes)?))).collect()
    }
}
