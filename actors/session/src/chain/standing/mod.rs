//! A note is done only while its change stands.

mod answer;
mod fate;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use agentic_html_engine::Splice;
use agentic_html_files::{FileId, is_ignored};
use agentic_html_model::{Baseline, Note, NoteNo, NoteState, Origin, Slot, TakenBack, VersionNo};
use agentic_html_store::Write;

pub(crate) use self::{
    answer::Answer,
    fate::{Fate, OwnChange},
};
use super::{Change, Draft, sources};
use crate::{
    Result, Session, Snapshot,
    cores::blocking,
    state::{State, Turn, notes},
};

/// Judging one costs some diffs of its files, at each outside save.
const NEWEST_NOTES_JUDGED: usize = 200;

/// What a new head means for the notes that have been answered.
#[derive(Default)]
pub(crate) struct Verdicts {
    /// Each with the reason.
    pub(crate) taken_back: BTreeMap<NoteNo, String>,
    /// They are open for having been taken back, and their change is there again.
    back_again: Vec<NoteNo>,
    /// The files that a build has just written over a patch.
    generated: BTreeSet<String>,
    baseline: Option<(Baseline, Vec<Write>)>,
    /// The agents are not to be woken, since the next version brings the changes back.
    pub(crate) is_quiet: bool,
}

pub(super) async fn judge(session: &Session, state: &State, draft: &Draft) -> Result<Verdicts> {
    let mut verdicts = Verdicts::default();
    if draft.fork || matches!(draft.origin, Origin::Patch | Origin::Recorded) {
        return Ok(verdicts);
    }
    let answered =
        state.sent_notes().map(|tracked| &*tracked.note).filter(|note| note.answers().next().is_some());
    let (lost, others): (Vec<_>, Vec<_>) =
        answered.partition(|note| note.answers().any(|it| draft.takes_back.contains(&it)));
    for note in lost.into_iter().filter(|note| note.state.is_done()) {
        verdicts.taken_back.insert(note.number, reason(draft, None));
    }

    let is_waiting = |note: &Note| note.state == NoteState::Open && note.taken_back.is_some();
    let judged: Vec<_> = others.into_iter().filter(|note| note.state.is_done() || is_waiting(note)).collect();
    let mut judge = Judge { session, draft, first_before: BTreeMap::new() };
    for note in &judged[judged.len().saturating_sub(NEWEST_NOTES_JUDGED)..] {
        let answers = judge.latest_answers(state, note).await?;
        if is_waiting(note) {
            verdicts.back_again.extend(judge.stands_again(&answers).await?.then_some(note.number));
            continue;
        }
        for (path, answer) in answers.iter().filter(|(path, _)| draft.alters(path)) {
            if judge.is_taken_back(path, answer).await? {
                verdicts.taken_back.entry(note.number).or_insert_with(|| reason(draft, Some(path)));
                let is_saved = draft.author.is_some() && !answer.is_recorded();
                verdicts.generated.extend(is_saved.then(|| path.clone()));
            }
        }
    }

    if !verdicts.taken_back.is_empty() {
        let (site, mut generated) = (session.site(&state.record), verdicts.generated);
        verdicts.generated =
            blocking(move || generated.extract_if(.., |path| is_ignored(&site, path)).collect()).await?;
        verdicts.baseline = Some(sources::baseline(session, state, state.next_version()).await?);
        // Its sources are not on disk yet. A recorded edit allows for those of any version after its baseline.
        if !draft.sources.is_empty() {
            verdicts.baseline.iter_mut().for_each(|(baseline, _)| baseline.version = state.record.head);
        }
    }
    Ok(verdicts)
}

fn reason(draft: &Draft, path: Option<&str>) -> String {
    match (draft.origin, draft.copy_of, path) {
        (Origin::Checkout, Some(version), _) => format!("Going back to v{version} took its change back."),
        (Origin::Revert, ..) => "Undoing another note took its change back.".into(),
        (Origin::Rewrite, ..) => "A rewrite of the page took its change back.".into(),
        (_, _, Some(path)) => format!("A save or a build of {path} took its change back."),
        (_, _, None) => "The file was saved at that moment, without its change.".into(),
    }
}

struct Judge<'a> {
    session: &'a Session,
    draft: &'a Draft,
    /// For each file, the version before the first of these notes changed it.
    first_before: BTreeMap<String, Arc<Snapshot>>,
}

impl Judge<'_> {
    /// By path, the last answer to change that file.
    async fn latest_answers(&mut self, state: &State, note: &Note) -> Result<BTreeMap<String, Arc<Answer>>> {
        let mut latest = BTreeMap::new();
        for version in note.answers() {
            let answer = Arc::new(Answer::load(self.session, state, note.number, version).await?);
            for path in &answer.paths {
                let first = self.first_before.entry(path.clone()).or_insert_with(|| answer.before.clone());
                if answer.before.id.part < first.id.part {
                    *first = answer.before.clone();
                }
                latest.insert(path.clone(), answer.clone());
            }
        }
        Ok(latest)
    }

    async fn stands_again(&self, answers: &BTreeMap<String, Arc<Answer>>) -> Result<bool> {
        if !answers.keys().any(|path| self.draft.alters(path)) {
            return Ok(false);
        }
        for (path, answer) in answers {
            if self.fates(path, answer).await?[1] != Fate::Stands {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn is_taken_back(&self, path: &str, answer: &Answer) -> Result<bool> {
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
            self.draft.changes.get(path).map_or(parent.files.digest(path), Change::digest),
        ];
        let mut fates = digests.map(|digest| match digest {
            _ if digest == answer.after.files.digest(path) => Some(Fate::Stands),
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

    async fn new_bytes(&self, path: &str) -> Result<Option<Arc<[u8]>>> {
        match self.draft.changes.get(path) {
            None => self.session.read_or_empty(&self.draft.parent, path).await.map(Some),
            Some(Change::Restored(Slot::File(file))) => {
                self.session.contents().read_file(&self.session.key, file).await.map(Some)
            }
            Some(change) => Ok(change.text().map(|text| text.bytes.clone())),
        }
    }
}

impl Verdicts {
    pub(super) fn commit_in(self, turn: &mut Turn, by: VersionNo) {
        let Self { taken_back, back_again, generated, baseline, is_quiet } = self;
        if !back_again.is_empty() {
            for mut note in turn
                .state
                .notes_where(|note| note.state == NoteState::Open && back_again.contains(&note.number))
            {
                if let Some(TakenBack { was, .. }) = note.taken_back.take() {
                    notes::settle(turn, note, was);
                }
            }
        }
        let Some((baseline, writes)) = baseline else { return };
        turn.write_all(writes);
        turn.state.record.file.iter_mut().for_each(|file| file.generated.extend(generated.iter().cloned()));
        let lost =
            turn.state.notes_where(|note| note.state.is_done() && taken_back.contains_key(&note.number));
        let reopened = lost.into_iter().map(|note| Note {
            taken_back: Some(TakenBack {
                by,
                reason: taken_back[&note.number].clone(),
                was: note.state.clone(),
            }),
            baseline: Some(baseline),
            state: NoteState::Open,
            ..note
        });
        if is_quiet {
            reopened.for_each(|note| turn.put_note(note))
        } else {
            notes::send_again(turn, reopened.collect())
        }
    }
}
