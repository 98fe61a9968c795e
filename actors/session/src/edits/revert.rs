//! Undoes what was done for one note, and keeps every other change.

use std::{collections::BTreeSet, sync::Arc};

use agentic_html_engine::{Diff, Edit, FailureCode, Splice};
use agentic_html_files::{FileId, FileKind, is_ignored, merge};
use agentic_html_model::{File, Id, Mark, Note, NoteNo, NoteState, Origin, Slot};

use super::{
    literals::restored,
    report::{FileDiff, FileEdit, Report, assemble, check_gate},
    undo::restorations,
};
use crate::{
    Error, FailedPatch, Made, Result, Session, Snapshot, app,
    chain::{
        self, Change, Draft, Text, sources,
        standing::{Answer, Fate, OwnChange},
    },
    cores::blocking,
    state::{State, notes},
    sync::{self, publish},
};

/// Each costs a merge of the whole file.
const PARTS_UNDONE: usize = 256;

pub async fn revert(session: &Session, id: Id<NoteNo>) -> Result<Made<Report>> {
    let revert = async {
        // The caller named no base, so the head stays as it is while the undoing is worked out.
        let lock = session.lock_chain().await?;
        let state = session.state().await?;
        state.sent_note(id).and_then(|_| app::refuse_guest(session, &state.record))?;
        let (state, scan) = sync::take_in_everything(session, &lock).await?;
        if let Some(earlier) = sync::earlier_reply(session, &state).await? {
            return Ok(earlier);
        }
        let state = sync::check(session, state, |state| state.check_lock(&session.call)).await?;
        let (draft, report) = Box::pin(prepare(session, &state, id, scan.unused)).await?;

        publish(session, &lock, &state, draft, report, move |turn, mut version| {
            turn.state.check_lock(turn.call)?;
            let (note, reverted_in) =
                (Note::clone(&turn.state.sent_note(id)?.note), Some(version.snapshot.id.part));
            version.notes.taken_back.remove(&note.number);
            notes::update(
                turn,
                Note { state: NoteState::Dropped, held: false, taken_back: None, reverted_in, ..note },
            );
            version.commit_in(turn)
        })
        .await
    };
    session.once(revert).await
}

fn refusal(id: Id<NoteNo>, path: &str, reason: String) -> Error {
    let (path, selector, note, code) =
        (path.into(), String::new(), Some(id.to_string()), FailureCode::ApplyError);
    Error::PatchesFailed(vec![FailedPatch {
        index: 0,
        code,
        reason,
        path,
        selector,
        note,
        candidates: Vec::new(),
    }])
}

fn in_the_way(id: Id<NoteNo>, path: &str) -> Error {
    refusal(
        id,
        path,
        format!("a later edit to {path} is in the way; undo that edit first, or change the file by hand"),
    )
}

async fn prepare(
    session: &Session,
    state: &State,
    id: Id<NoteNo>,
    unused: Vec<String>,
) -> Result<(Draft, Report)> {
    let (note, head, mut answers) = (&state.sent_note(id)?.note, session.head(state).await?, Vec::new());
    for version in note.answers() {
        answers.push(Answer::load(session, state, id.part, version).await?);
    }
    let nothing = || {
        refusal(
            id,
            head.page_of(note),
            "no patch that names this note is in effect, so there is nothing to undo".into(),
        )
    };
    let first = answers.first().ok_or_else(nothing)?;
    let heads = session.heads_from(state, first.after.id.part).await?;

    let (mut files, mut left) = (Vec::new(), Vec::new());
    for path in answers.iter().flat_map(|answer| &answer.paths).collect::<BTreeSet<_>>() {
        if !head.files.contains(path) {
            match deleted_by(&answers, path) {
                Some(file) => files.extend(bring_back(session, state, path, file).await?),
                None => left
                    .extend(answers.iter().any(|it| it.before.files.contains(path)).then_some(path.as_str())),
            }
            continue;
        }
        let standing = standing(session, &head, path, &answers).await?;
        let has_splices = head.kind_of(path).is_editable() || state.record.dev_server().is_some();
        let file = match standing.iter().any(|answer| answer.is_recorded()) || !has_splices {
            _ if standing.is_empty() => None,
            true => {
                let is_built = is_built(session, state, path, &standing).await?;
                merge_out(session, &head, path, &standing, is_built)
                    .await?
                    .ok_or_else(|| in_the_way(id, path))?
            }
            false => Some(splice_out(session, id, path, &standing, &heads).await?),
        };
        files.extend(file.map(|file| file.lightened(files.len())));
    }
    let (mut draft, mut report) = assemble(head.clone(), Origin::Revert, files);
    let changes = answers.iter().flat_map(Answer::sources).collect();
    if let Some(path) = sources::undo(session, state, changes, &mut draft).await? {
        // A guest is not told the names of the project's other files.
        return Err(in_the_way(id, if session.call.is_guest { "one of the page's sources" } else { &path }));
    }
    if report.gate.ok() && draft.changes.is_empty() && draft.sources.is_empty() {
        let made = |answer: &'_ Answer| answer.is_recorded() && answer.only_made_files();
        let reason = "its edit only made new files, which an undo never deletes; delete them yourself";
        return Err(if answers.iter().all(made) {
            refusal(id, head.page_of(note), reason.into())
        } else {
            nothing()
        });
    }
    if !left.is_empty() {
        let paths = left[..left.len().min(10)].join(", ");
        report.warnings.push(format!("Not undone in {paths}, which the site no longer has under that name."));
    }

    report.warnings.extend(what_is_left(&answers, &head, state).filter(|_| !session.call.is_guest));

    let sources = draft.sources.keys().filter(|_| !session.call.is_guest);
    report.files.extend(sources.map(|path| FileDiff { path: path.clone(), additions: 0, deletions: 0 }));
    report.applied = answers.iter().map(|answer| answer.patches.len()).sum();
    // A recorded edit is one change, whichever of its notes is undone.
    draft.takes_back =
        answers.iter().filter(|answer| answer.is_recorded()).map(|answer| answer.after.id.part).collect();
    // The head still lists what a patch stopped using. If that is used again, it is read as it is now.
    for path in unused {
        draft.changes.entry(path).or_insert(Change::Listed(Slot::Absent));
    }
    chain::add_references(session, &state.record, &mut draft).await?;
    chain::check_guest_may_bring_back(
        session,
        &state.record,
        &draft,
        &[&first.before, &first.after],
        "annotation_id",
    )?;
    Ok((draft, check_gate(report)?))
}

/// What the undoing of a recorded edit leaves for its caller to do.
fn what_is_left(answers: &[Answer], head: &Snapshot, state: &State) -> Option<String> {
    let recorded = || answers.iter().filter(|answer| answer.is_recorded());
    let is_made = |answer: &Answer, path: &str| {
        !answer.before.files.contains(path)
            && (head.kind_of(path) == FileKind::Page || state.record.dev_server().is_some())
    };
    let pages =
        recorded().flat_map(|answer| answer.paths.iter().filter(move |path| is_made(answer, path)).cloned());
    let sources = recorded().flat_map(Answer::sources).filter(|(_, change)| change.before.is_none());
    let made: Vec<_> = sources.map(|(path, _)| path).chain(pages).take(10).collect();
    (!made.is_empty()).then(|| {
        format!(
            "The edit made {}. An undo deletes no such file, so delete what is not wanted.",
            made.join(", ")
        )
    })
}

/// The file as it was, if a recorded edit deleted it.
fn deleted_by(answers: &[Answer], path: &str) -> Option<File> {
    let mut changed = answers.iter().filter(|answer| answer.paths.contains(path));
    let original = changed.clone().next()?.before.files.get(path)?;
    changed.any(|answer| !answer.after.files.contains(path)).then(|| original.clone())
}

/// `None` if something else has taken its place.
async fn bring_back(session: &Session, state: &State, path: &str, file: File) -> Result<Option<FileEdit>> {
    let (site, path) = (session.site(&state.record), path.to_owned());
    let change = Some(Change::Restored(Slot::File(file)));
    blocking(move || site.is_vacant(&path).then(|| FileEdit::ungated(path, change, Diff::default()))).await
}

/// The answers that changed the file, but for those whose change something else has taken back.
async fn standing<'a>(
    session: &Session,
    head: &Snapshot,
    path: &str,
    answers: &'a [Answer],
) -> Result<Vec<&'a Answer>> {
    let (mut standing, digest) = (Vec::new(), head.files.digest(path));
    for answer in answers.iter().filter(|answer| answer.paths.contains(path)).collect::<Vec<_>>() {
        let is_taken_back =
            if digest == answer.after.files.digest(path) || digest == answer.before.files.digest(path) {
                digest != answer.after.files.digest(path)
            } else if FileId::Held(path.into()).can_be_merged() {
                let (change, now) = (answer.change_to(session, path).await?, session.read(head, path).await?);
                session.cores().run(move || change.fate_in(&now)).await? == Fate::TakenBack
            } else {
                false
            };
        standing.extend((!is_taken_back).then_some(answer));
    }
    Ok(standing)
}

/// Patches say exactly which bytes were theirs.
async fn splice_out(
    session: &Session,
    id: Id<NoteNo>,
    path: &str,
    answers: &[&Answer],
    heads: &[Arc<Snapshot>],
) -> Result<FileEdit> {
    let head = heads.last().ok_or_else(|| in_the_way(id, path))?;
    let restorations =
        restorations(session, path, answers, heads).await?.map_err(|(version, conflict)| {
            refusal(id, path, format!("{} is in the way in {path}: {conflict}", id.session.id(version)))
        })?;
    let name = path.to_owned();
    if session.dev_server().await?.is_some() {
        let (old, kind) = (session.read(head, path).await?, head.kind_of(path));
        session.cores().run(move || restored(name, kind, &old, restorations)).await
    } else if head.kind_of(path) == FileKind::Page {
        let page = session.document(head, path).await?;
        session
            .cores()
            .run_over(page.bytes().len(), move || FileEdit::of_page(name, &page, page.restore(&restorations)))
            .await
    } else {
        let sheet = session.stylesheet(head, path).await?;
        session.cores().run(move || FileEdit::of_stylesheet(name, &sheet, sheet.restore(&restorations))).await
    }
}

/// Whether the file looks like a build's output from the sources that these answers changed.
async fn is_built(session: &Session, state: &State, path: &str, answers: &[&Answer]) -> Result<bool> {
    let (site, path) = (session.site(&state.record), path.to_owned());
    let have_sources = answers.iter().all(|answer| answer.sources().next().is_some());
    Ok(have_sources && blocking(move || is_ignored(&site, &path)).await?)
}

/// A three-way merge for each answer, the latest first. The outer `None` is a later edit in the way.
///
/// In a file that `is_built`, what a later build wrote over the change stays. It is the sources that count.
async fn merge_out(
    session: &Session,
    head: &Snapshot,
    path: &str,
    answers: &[&Answer],
    is_built: bool,
) -> Result<Option<Option<FileEdit>>> {
    let whole =
        |slot| Some(Some(FileEdit::ungated(path.into(), Some(Change::Restored(slot)), Diff::default())));
    let (first, last) = (answers[0], answers[answers.len() - 1]);
    let Some(original) = first.before.files.get(path) else {
        // The only file that is ever deleted is one that a patch added, and that nobody has changed.
        let is_ours = head.files.get(path).is_some_and(|file| file.mark == Some(Mark::Added));
        return Ok(if is_ours { whole(Slot::Removed) } else { Some(None) });
    };
    if !FileId::Held(path.into()).can_be_merged() {
        let is_untouched = head.files.digest(path) == last.after.files.digest(path);
        return Ok(whole(Slot::File(original.clone())).filter(|_| is_untouched));
    }

    let (old, mut sides) = (session.read(head, path).await?, Vec::new());
    for answer in answers.iter().rev() {
        sides.push(answer.change_to(session, path).await?.into_sides());
    }
    // What comes back is trusted no more than it was, although an author has replaced it since.
    let is_authored = head.files.get(path).is_some_and(|file| file.mark == Some(Mark::Authored));
    let mark = original.mark.filter(|mark| is_authored && matches!(mark, Mark::Uploaded(_)));
    let (path, kind) = (path.to_owned(), head.kind_of(path));
    let merge_all = move || {
        let undo = |now: Arc<[u8]>, [before, after]: [Vec<u8>; 2]| {
            sources::undone(before[..].into(), Some(after[..].into()), Some(now.clone()))
                .or_else(|| is_built.then(|| undone_in_part(&before, &after, &now))?)
        };
        let new = sides.into_iter().try_fold(old.clone(), undo)?;
        let diff = Diff::of_bytes(&old, &new);
        let mut text = Text::new(kind, new);
        text.file.mark = mark;
        Some(Some(FileEdit::ungated(path, Some(Change::Written(text)), diff)))
    };
    session.cores().run(merge_all).await
}

/// `now` without those parts of the change that nothing has written over.
fn undone_in_part(before: &[u8], after: &[u8], now: &[u8]) -> Option<Arc<[u8]>> {
    let parts = Some(Edit::between(after, before).splices).filter(|parts| parts.len() <= PARTS_UNDONE)?;
    let without = |parts: &[Splice]| {
        let [_, undone] = OwnChange::new(after, before, parts).into_sides();
        merge(after, &undone, now).ok()
    };
    let free: Vec<_> = parts.chunks(1).filter(|part| without(part).is_some()).flatten().cloned().collect();
    without(&free).map(Into::into)
}
