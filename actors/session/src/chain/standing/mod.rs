//! A note is done only while its change stands.

mod answer;
mod fate;
mod judge;

use std::collections::{BTreeMap, BTreeSet};

use agentic_html_files::is_ignored;
use agentic_html_model::{Baseline, Note, NoteNo, NoteState, Origin, TakenBack, VersionNo};
use agentic_html_store::Write;

use self::judge::Judge;
pub(crate) use self::{
    answer::Answer,
    fate::{Fate, OwnChange},
};
use super::{Draft, sources};
use crate::{
    Result, Session,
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
    /// The files of `back_again`, in which a save has kept a patch after all.
    not_generated: BTreeSet<String>,
    is_a_save: bool,
    /// The agents are not to be woken, since the next version brings the changes back.
    pub(crate) is_quiet: bool,
}

pub(super) async fn judge(session: &Session, state: &State, draft: &Draft) -> Result<Verdicts> {
    let mut verdicts = Verdicts { is_a_save: draft.author.is_some(), ..Verdicts::default() };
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
    let mut judge = Judge::new(session, draft);
    for note in &judged[judged.len().saturating_sub(NEWEST_NOTES_JUDGED)..] {
        let answers = judge.answers(state, note).await?;
        if is_waiting(note) {
            if judge.stands_again(&answers).await? {
                verdicts.back_again.push(note.number);
                verdicts.not_generated.extend(answers.into_iter().flat_map(|answer| answer.paths));
            }
            continue;
        }
        for answer in &answers {
            for path in answer.paths.iter().filter(|path| draft.alters(path)).collect::<Vec<_>>() {
                if judge.is_taken_back(path, answer).await? {
                    verdicts.taken_back.entry(note.number).or_insert_with(|| reason(draft, Some(path)));
                    verdicts
                        .generated
                        .extend((verdicts.is_a_save && !answer.is_recorded()).then(|| path.clone()));
                }
            }
        }
    }

    if !verdicts.taken_back.is_empty() {
        let (site, mut generated) = (session.site(&state.record), verdicts.generated);
        // An ignored page whose words stand nowhere else is written by hand, and an editor's undo is no build.
        if state.sent_notes().all(|tracked| tracked.note.body.source_candidates.is_empty()) {
            generated.clear();
        }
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

impl Verdicts {
    pub(super) fn commit_in(self, turn: &mut Turn, by: VersionNo) {
        let Self { taken_back, back_again, generated, not_generated, baseline, is_a_save, is_quiet } = self;
        if !back_again.is_empty() {
            turn.state
                .record
                .file
                .iter_mut()
                .for_each(|file| file.generated.retain(|it| !not_generated.contains(it)));
            for mut note in turn
                .state
                .notes_where(|note| note.state == NoteState::Open && back_again.contains(&note.number))
            {
                if let Some(TakenBack { was, baseline, .. }) = note.taken_back.take() {
                    note.baseline = baseline.or(note.baseline);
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
                baseline: note.baseline.filter(|_| is_a_save),
            }),
            baseline: Some(baseline),
            state: NoteState::Open,
            ..note
        });
        if is_quiet {
            reopened.for_each(|note| turn.put_note(note));
        } else {
            notes::send_again(turn, reopened.collect());
        }
    }
}
