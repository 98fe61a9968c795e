//! Looks for the changes of answered notes in a draft.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_engine::Splice;
use agentic_html_files::{FileId, FileKind};
use agentic_html_model::{File, Note};

use super::{
    answer::Answer,
    fate::{Fate, OwnChange},
};
use crate::{
    Result, Session, Snapshot,
    chain::draft::{Change, Draft},
    state::State,
};

pub(super) struct Judge<'a> {
    session: &'a Session,
    draft: &'a Draft,
    /// For each file, the version before the first of these notes changed it.
    first_before: BTreeMap<String, Arc<Snapshot>>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(session: &'a Session, draft: &'a Draft) -> Self {
        Self { session, draft, first_before: BTreeMap::new() }
    }

    /// The oldest first.
    pub(super) async fn answers(&mut self, state: &State, note: &Note) -> Result<Vec<Answer>> {
        let mut answers = Vec::new();
        for version in note.answers() {
            let answer = Answer::load(self.session, state, note.number, version).await?;
            for path in &answer.paths {
                let first = self.first_before.entry(path.clone()).or_insert_with(|| answer.before.clone());
                if answer.before.id.part < first.id.part {
                    *first = answer.before.clone();
                }
            }
            answers.push(answer);
        }
        Ok(answers)
    }

    pub(super) async fn stands_again(&self, answers: &[Answer]) -> Result<bool> {
        let latest: BTreeMap<_, _> =
            answers.iter().flat_map(|answer| answer.paths.iter().map(move |path| (path, answer))).collect();
        let sources: BTreeMap<_, _> = answers.iter().flat_map(Answer::sources).collect();
        let has_sources_again = !sources.is_empty()
            && sources.iter().all(|(path, change)| {
                let digest = |file: &Option<File>| file.as_ref().map(File::digest);
                self.draft.sources.get(path).is_some_and(|now| digest(&now.after) == digest(&change.after))
            });
        if !has_sources_again && !latest.keys().any(|path| self.draft.alters(path)) {
            return Ok(false);
        }
        for (path, answer) in latest {
            if self.fates(path, answer).await?[1] != Fate::Stands {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) async fn is_taken_back(&self, path: &str, answer: &Answer) -> Result<bool> {
        match self.fates(path, answer).await? {
            [Fate::TakenBack, _] | [_, Fate::Stands] => Ok(false),
            [_, Fate::TakenBack] => Ok(true),
            // It may have built on an earlier note's change, and what was there before both may be back.
            [_, Fate::Superseded] => {
                let first = self.first_before.get(path).filter(|first| first.id != answer.before.id);
                let (Some(first), Some(now)) = (first, self.new_bytes(path).await?) else { return Ok(false) };
                let (old, new) = (
                    self.session.read_or_empty(first, path).await?,
                    self.session.read_or_empty(&answer.after, path).await?,
                );
                let whole = [Splice { old: 0..old.len(), new: 0..new.len(), ..Splice::default() }];
                let fate = move || OwnChange::new(&old, &new, &whole).fate_in(&now);
                Ok(self.session.cores().run(fate).await? == Fate::TakenBack)
            }
        }
    }

    /// In the parent, and in the draft.
    async fn fates(&self, path: &str, answer: &Answer) -> Result<[Fate; 2]> {
        let parent = &self.draft.parent;
        let digests = [
            parent.files.digest(path),
            self.change_to(path).map_or(parent.files.digest(path), Change::digest),
        ];
        // A build names its assets by their content, so each later build drops those that an edit made.
        let may_be_dropped = answer.is_recorded() && FileKind::of(path) != FileKind::Page;
        let mut fates = digests.map(|digest| match digest {
            _ if digest == answer.after.files.digest(path) => Some(Fate::Stands),
            None if may_be_dropped => Some(Fate::Superseded),
            _ if digest == answer.before.files.digest(path) => Some(Fate::TakenBack),
            // A build may delete a page before it writes it again.
            None => Some(Fate::Superseded),
            Some(_) => (!FileId::Held(path.into()).can_be_merged()).then_some(Fate::Superseded),
        });
        if fates.contains(&None) {
            let change = answer.change_to(self.session, path).await?;
            let bytes = [Some(self.session.read_or_empty(parent, path).await?), self.new_bytes(path).await?];
            let compare = move || {
                let fate_in = |side: usize| bytes[side].as_ref().map(|bytes| change.fate_in(bytes));
                let now = fates[1].or_else(|| fate_in(1));
                // How it was matters only if it is not there now.
                [fates[0].or_else(|| if now == Some(Fate::Stands) { now } else { fate_in(0) }), now]
            };
            fates = self.session.cores().run(compare).await?;
        }
        Ok(fates.map(|fate| fate.unwrap_or(Fate::Superseded)))
    }

    /// For a stylesheet that goes as another comes, as `site-1a2b.css` does for `site-3c4d.css`, the new one.
    fn change_to(&self, path: &str) -> Option<&'a Change> {
        let (draft, change) = (self.draft, self.draft.changes.get(path)?);
        if change.file().is_some() || FileKind::of(path) != FileKind::Stylesheet {
            return Some(change);
        }
        let name_starts = path.rfind('/').map_or(0, |slash| slash + 1);
        let is_new =
            |other: &str| FileKind::of(other) == FileKind::Stylesheet && !draft.parent.files.contains(other);
        let shared = |other: &str| path.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let successors =
            draft.differences().filter(|(other, _)| is_new(other) && shared(other) > name_starts);
        Some(successors.max_by_key(|(other, _)| shared(other)).map_or(change, |(_, successor)| successor))
    }

    async fn new_bytes(&self, path: &str) -> Result<Option<Arc<[u8]>>> {
        match self.change_to(path) {
            None => self.session.read_or_empty(&self.draft.parent, path).await.map(Some),
            Some(change) => change.bytes(self.session).await,
        }
    }
}
