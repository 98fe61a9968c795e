//! Carries notes from version to version.

use std::{collections::BTreeMap, iter, sync::Arc};

use agentic_html_engine::{Anchor, Document, Edit};
use agentic_html_model::{NoteNo, NoteState, Origin, Pin, Placement, Shift, VersionNo};

use super::{
    Change, Draft,
    following::{Carried, Following, Placements, follow},
};
use crate::{
    Error, Result, Session, Snapshot,
    contents::Parsed,
    placements,
    state::{Position, State, TrackedNote},
};

/// Each version on the way costs a parse. Past this many, the two ends are compared instead.
const LONGEST_CHAIN: usize = 256;
/// How far back a save is recognised as an earlier page come again, as by `git stash pop`.
const VERSIONS_RECOGNISED: u32 = 64;
/// How many earlier pages are searched for the elements of orphans. Each costs a parse.
const VERSIONS_LOOKED_BACK_AT: usize = 8;

/// The notes of one page, as they are in the parent.
type OnPage<'a> = Vec<(&'a TrackedNote, Position)>;

/// What the new version must store of its notes. What is parsed or compared for them stays in the draft.
pub(super) async fn carry(
    session: &Session,
    state: &State,
    draft: &mut Draft,
) -> Result<(Placements, Vec<Shift>)> {
    let (parent, is_fork) = (draft.parent.clone(), draft.fork);
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    for tracked in state.notes.values().filter(|tracked| !is_fork || tracked.note.state.is_pending()) {
        by_path.entry(tracked.note.body.path.as_deref()).or_default().push(tracked);
    }
    let (mut placements, mut shifts, mut altered) = (Placements::new(), Vec::new(), Vec::new());
    for (named, notes) in by_path {
        let notes = notes.into_iter().filter_map(|it| Some((it, state.position(it, parent.id.part)?)));
        if draft.alters(named.unwrap_or(&parent.entry)) {
            altered.push((named, notes.collect::<OnPage>()));
        } else if is_fork {
            let notes = notes.collect();
            placements.extend(placed_in(session, &parent, notes).await?);
        }
    }
    placements.extend(find_reworded(session, state, draft).await?);
    let is_saved = matches!(draft.origin, Origin::OutsideEdit | Origin::Assets | Origin::BeforeRecorded);
    let recent = match is_saved && !altered.is_empty() {
        true => {
            session.heads_from(state, VersionNo(parent.id.part.0.saturating_sub(VERSIONS_RECOGNISED))).await?
        }
        false => Vec::new(),
    };

    for (named, notes) in altered {
        let path = named.unwrap_or(&parent.entry);
        let digest = draft.changes[path].digest();
        let same = recent.iter().rfind(|earlier| earlier.files.digest(path) == digest);
        let original = draft.copy_of.or(same.map(|earlier| earlier.id.part));
        let new = new_page(session, draft, path).await?;
        if let Some(new) = new.as_ref().filter(|_| !is_fork && draft.origin != Origin::Patch) {
            // What is carried is surer than what is found again, so it is placed after this.
            placements.extend(revive(session, state, path, &notes, new).await?);
        }

        let mut known = as_they_were(session, state, &notes, original).await?;
        let is_app = state.record.dev_server().is_some();
        let carried = notes.into_iter().map(|(TrackedNote { note, .. }, position)| Carried {
            note: note.number,
            position,
            known: known.remove(&note.number),
            may_join: note.state != NoteState::Draft && !is_app,
        });
        let carried: Vec<_> = carried.collect();
        let old = session.usable_document(&parent, path).await?;
        let edit = draft.changes[path].text().and_then(|text| text.edit.clone());
        let (size, named) = (new.as_ref().map_or(0, |new| new.bytes().len()), named.map(str::to_owned));
        let follow_all = move || {
            let is_needed = carried.iter().any(|note| note.known.is_none());
            let step = old.clone().zip(new.clone()).filter(|_| is_needed).map(|(old, new)| {
                let edit = edit.unwrap_or_else(|| Edit::between(old.bytes(), new.bytes()));
                (old, edit, new)
            });
            let following = Following { old, new, step, is_fork };
            (following.carry(named, carried), following.step.map(|(_, edit, _)| edit))
        };
        let ((placed, shift), edit) = session.cores().run_in_place(size, follow_all).await?;
        placements.extend(placed);
        shifts.extend((!shift.is_empty()).then_some(shift));
        if let Some(Change::Written(text) | Change::Read(text)) = draft.changes.get_mut(path) {
            text.edit = text.edit.take().or(edit);
        }
    }
    Ok((placements, shifts))
}

async fn placed_in(session: &Session, snapshot: &Snapshot, notes: OnPage<'_>) -> Result<Placements> {
    let (numbers, notes): (Vec<_>, Vec<_>) =
        notes.into_iter().map(|(it, position)| (it.note.number, (&*it.note, position))).unzip();
    Ok(numbers.into_iter().zip(placements::of_notes(session, snapshot, notes).await?).collect())
}

/// Where the notes were in the `original` of a page that comes again.
async fn as_they_were(
    session: &Session,
    state: &State,
    notes: &OnPage<'_>,
    original: Option<VersionNo>,
) -> Result<BTreeMap<NoteNo, Arc<Placement>>> {
    let Some(original) = original else { return Ok(BTreeMap::new()) };
    let then = notes.iter().filter_map(|(tracked, now)| {
        let then = state.position(tracked, original)?;
        // Unless the reviewer has pointed the note at something else since.
        (then.stored.main.original == now.stored.main.original).then_some((*tracked, then))
    });
    let then = then.collect();
    let original = session.snapshot_in(&state.record, original).await?;
    Ok(placed_in(session, &original, then).await?.into_iter().collect())
}

async fn new_page(session: &Session, draft: &Draft, path: &str) -> Result<Option<Arc<Document>>> {
    let Some(change) = draft.changes.get(path) else { return Ok(None) };
    if let Some(Parsed::Page(page)) = change.text().and_then(|text| text.parsed.as_ref()) {
        return Ok(Some(page.clone()));
    }
    let Some(bytes) = change.bytes(session).await? else { return Ok(None) };
    match session.contents().parse(bytes).await {
        Err(Error::Page(_)) => Ok(None),
        page => page.map(Some),
    }
}

/// A save that rewords an element leaves nothing to know it by. But an edit that is recorded for its note was
/// about that element, so the one in its very place is taken for it.
async fn find_reworded(session: &Session, state: &State, draft: &Draft) -> Result<Placements> {
    let (mut found, parent) = (Placements::new(), &draft.parent);
    let Some((before, _)) = draft.before else { return Ok(found) };
    let before = session.snapshot_in(&state.record, before).await?;
    for tracked in draft.notes.values().filter_map(|note| state.notes.get(note)).collect::<Vec<_>>() {
        if state.stored_placement(tracked, parent.id.part).is_none_or(|now| now.main.current.is_some()) {
            continue;
        }
        let lost = placements::of_note(session, state, parent, tracked).await?;
        let then = placements::of_note(session, state, &before, tracked).await?;
        let then = then.and_then(|then| then.main.current.clone());
        let (Some(lost), Some(anchor), path) = (lost, then, parent.page_of(&tracked.note)) else { continue };
        let pages =
            session.usable_document(&before, path).await?.zip(session.usable_document(parent, path).await?);
        let Some((old, new)) = pages else { continue };
        if let Some(current) = session.cores().run(move || in_the_same_place(&old, &anchor, &new)).await? {
            let main = Pin { current: Some(current), ..lost.main.clone() };
            found.push((tracked.note.number, Arc::new(Placement { main, ..Placement::clone(&lost) })));
        }
    }
    Ok(found)
}

/// `None` unless each element on the way down has children of the same names in both.
fn in_the_same_place(old: &Document, anchor: &Anchor, new: &Document) -> Option<Anchor> {
    let (element, was, now) = (old.resolve(&anchor.selector).ok()?, old.tree(), new.tree());
    let way_up: Vec<_> = iter::successors(Some(element), |&id| was.parent_element(id)).collect();
    let mut found = now.root();
    for &[child, parent] in way_up.array_windows().rev() {
        let (siblings, others) = (was.child_elements(parent), now.child_elements(found));
        if !siblings.clone().map(|id| was.name(id)).eq(others.clone().map(|id| now.name(id))) {
            return None;
        }
        (_, found) = siblings.zip(others).find(|(sibling, _)| *sibling == child)?;
    }
    new.anchor(found, None).ok()
}

/// Finds the elements of pending orphans again when a whole page comes back, as after an editor's undo.
async fn revive(
    session: &Session,
    state: &State,
    path: &str,
    notes: &OnPage<'_>,
    new: &Arc<Document>,
) -> Result<Placements> {
    // Each orphan's last attached placement, by the last version in which that held.
    let mut orphans = BTreeMap::<_, OnPage>::new();
    for (tracked, _) in notes.iter().filter(|(tracked, _)| tracked.note.state.is_pending()) {
        let in_heads = tracked.placements.iter().rev().filter(|(version, _)| !state.forks.contains(version));
        let lost_in = in_heads.take_while(|(_, placement)| placement.main.current.is_none()).last();
        if let Some(last_seen_in) = lost_in.and_then(|(&lost_in, _)| state.head_before(lost_in))
            && let Some(position) = state.position(tracked, last_seen_in)
        {
            orphans.entry(last_seen_in).or_default().push((tracked, position));
        }
    }
    let mut revived = Placements::new();
    for (last_seen_in, orphans) in orphans.into_iter().rev().take(VERSIONS_LOOKED_BACK_AT) {
        let (then, new) = (session.snapshot_in(&state.record, last_seen_in).await?, new.clone());
        let Some(old) = session.usable_document(&then, path).await? else { continue };
        let orphans = placed_in(session, &then, orphans).await?;
        revived.extend(session.cores().run(move || find_again(old, new, orphans)).await?);
    }
    Ok(revived)
}

/// Only an element that is just as it was counts. Anything less could be a newcomer in its place.
fn find_again(old: Arc<Document>, new: Arc<Document>, orphans: Placements) -> Placements {
    let step = Some((old.clone(), Edit::between(old.bytes(), new.bytes()), new));
    let source = |placement: &Placement| {
        placement.main.current.as_ref().map(|anchor| (anchor.summary.clone(), anchor.quote.clone()))
    };
    let found = orphans.into_iter().filter_map(|(note, before)| {
        let after = follow(&before, &step);
        (source(&after) == source(&before)).then(|| (note, Arc::new(after)))
    });
    found.collect()
}

/// The new notes of one page, on their way from the version that they were made on to the head.
pub(crate) struct Trail {
    path: String,
    reached: Arc<Snapshot>,
    /// For each note, its placement in the first version and wherever it changed.
    pub(crate) placements: Vec<Vec<(VersionNo, Arc<Placement>)>>,
}

impl Trail {
    pub(crate) fn new(made_on: Arc<Snapshot>, path: String, placements: Vec<Arc<Placement>>) -> Self {
        let placements = placements.into_iter().map(|placement| vec![(made_on.id.part, placement)]).collect();
        Self { path, reached: made_on, placements }
    }

    pub(crate) async fn catch_up(mut self, session: &Session, state: &State) -> Result<Self> {
        let heads: Vec<_> = state.heads_after(self.reached.id.part).take(LONGEST_CHAIN + 1).collect();
        if self.reached.version.fork {
            return self.step(session, session.head(state).await?, true).await;
        }
        if heads.len() > LONGEST_CHAIN {
            self = self.step(session, session.head(state).await?, true).await?;
            // Where they were in between is unknown.
            for trail in &mut self.placements {
                let lost = Arc::new(follow(&trail[0].1, &None));
                trail.insert(trail.len() - 1, (heads[0], lost));
            }
            return Ok(self);
        }
        for number in heads {
            self = self.step(session, session.snapshot_in(&state.record, number).await?, false).await?;
        }
        Ok(self)
    }

    /// After a jump each note needs a placement, whether or not it has moved.
    async fn step(mut self, session: &Session, next: Arc<Snapshot>, is_jump: bool) -> Result<Self> {
        let path = &self.path;
        if !is_jump && self.reached.files.digest(path) == next.files.digest(path) {
            return Ok(Self { reached: next, ..self });
        }
        let (old, new) = (
            session.usable_document(&self.reached, path).await?,
            session.usable_document(&next, path).await?,
        );
        let edit = session.edit([&self.reached, &next], path).await?;
        let follow_all = move || {
            let step = old.zip(new).map(|(old, new)| (old, edit, new));
            for trail in &mut self.placements {
                let Some((_, before)) = trail.last() else { continue };
                let after = follow(before, &step);
                if is_jump || after != **before {
                    trail.push((next.id.part, Arc::new(after)));
                }
            }
            Self { reached: next, ..self }
        };
        session.cores().run(follow_all).await
    }
}
