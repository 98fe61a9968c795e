//! Follows one note's patches to one file through every later version, to see what to put back in the head.

use std::{collections::HashMap, sync::Arc};

use agentic_html_engine::{Edit, EditKind, Restoration, Undo, UndoConflict};
use agentic_html_model::{Origin, VersionNo};

use crate::{Result, Session, Snapshot, chain::standing::Answer};

/// Each costs a diff of the whole file.
const BRIDGES_TRIED: usize = 8;

type InTheWay = (VersionNo, UndoConflict);

/// `heads` run from no later than the first of `answers` to the present.
pub(super) async fn restorations(
    session: &Session,
    path: &str,
    answers: &[&Answer],
    heads: &[Arc<Snapshot>],
) -> Result<Result<Vec<Restoration>, InTheWay>> {
    let answer_of = |head: &Snapshot| answers.iter().find(|answer| answer.after.id == head.id);
    let (mut undo, mut in_the_way) = (Undo::default(), None);
    // Each stretch but the first starts with a version that patched the note.
    for stretch in heads.chunk_by(|_, next| answer_of(next).is_none()).collect::<Vec<_>>() {
        let Some(Answer { before, after, patches, .. }) = answer_of(&stretch[0]) else { continue };
        let (edit, bytes) = (session.edit([before, after], path).await?, session.read(before, path).await?);
        if undo.is_possible(&bytes) {
            in_the_way = Some(after.id.part);
        }
        if let Err(conflict) = undo.step(&edit, patches, Some(&bytes)) {
            return Ok(Err((after.id.part, conflict)));
        }
        if let Some(refusal) = carry(session, path, &mut undo, stretch, &mut in_the_way).await? {
            return Ok(Err(refusal));
        }
    }
    let Some((head, in_the_way)) = heads.last().zip(in_the_way) else { return Ok(Ok(Vec::new())) };
    Ok(undo.finish(&session.read_or_empty(head, path).await?).map_err(|conflict| (in_the_way, conflict)))
}

/// Takes `undo` from the first of `heads` to the last, or returns the version that it cannot pass. A version that
/// is only in the way until it is undone goes into `in_the_way`.
///
/// A version that took the change away is not in the way if a later one brought it back, as
/// `git stash pop` or an editor's redo does.
async fn carry(
    session: &Session,
    path: &str,
    undo: &mut Undo,
    heads: &[Arc<Snapshot>],
    in_the_way: &mut Option<VersionNo>,
) -> Result<Option<InTheWay>> {
    let last_alike: HashMap<_, _> =
        heads.iter().enumerate().map(|(index, head)| (head.files.digest(path), index)).collect();
    let mut at = 0;
    loop {
        at = last_alike[&heads[at].files.digest(path)];
        let Some(next) = heads.get(at + 1) else { return Ok(None) };
        let edit = session.edit([&heads[at], next], path).await?;
        if undo.step(&edit, &[], None).is_err() {
            let before = session.read_or_empty(&heads[at], path).await?;
            if undo.is_possible(&before) {
                // A patch says exactly what it replaced, and a diff is not to second-guess that.
                if edit.kind == EditKind::Rewritten
                    && let Some(length) = bridge(session, path, undo, &heads[at..]).await?
                {
                    at += length;
                    continue;
                }
                *in_the_way = Some(next.id.part);
            }
            if let Err(conflict) = undo.step(&edit, &[], Some(&before)) {
                return Ok(Some((next.id.part, conflict)));
            }
        }
        at += 1;
    }
}

/// Takes `undo` from the first of `heads` straight to one that has the change again. Returns its index.
async fn bridge(
    session: &Session,
    path: &str,
    undo: &mut Undo,
    heads: &[Arc<Snapshot>],
) -> Result<Option<usize>> {
    let from = session.read_or_empty(&heads[0], path).await?;
    let is_whole = |&index: &usize| {
        heads[index].version.origin != Origin::Patch
            && heads[index].files.digest(path) != heads[index - 1].files.digest(path)
    };
    for index in (2..heads.len()).rev().filter(is_whole).take(BRIDGES_TRIED).collect::<Vec<_>>() {
        let (from, to) = (from.clone(), session.read_or_empty(&heads[index], path).await?);
        let edit = session.cores().run_over(to.len(), move || Edit::between(&from, &to)).await?;
        if undo.step(&edit, &[], None).is_ok() {
            return Ok(Some(index));
        }
    }
    Ok(None)
}
