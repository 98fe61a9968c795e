//! Pixels: pictures of a version, and the verdict on a change, on the pages that it affects.

mod app;
mod combine;
mod screenshot;
mod thumbnails;

use std::collections::BTreeSet;

use agentic_html_browser::{Comparison, Image, Renderer};
use agentic_html_engine::{Edit, EditKind, Splice};
use agentic_html_model::{DevServer, Hash, Id, NoteNo, Verdict, Verification, VersionNo};

pub use self::screenshot::{Screenshot, screenshot, screenshot_of_note};
pub use self::thumbnails::Thumbnails;
use self::{
    app::AppChange,
    combine::{Checked, combine},
};
use crate::{
    Error, Limit, Result, Session,
    app::{address, address_of},
    images, placements,
    render::Rendition,
    site,
    state::State,
};

const EXPECTED: Limit = Limit::new("expect", 100, "selectors");
const PAGES_VERIFIED: usize = 4;

/// What the caller adds to a request for verification.
#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// Selectors of other elements whose look is meant to change.
    pub expect: Vec<String>,
    /// The fragment of the URL to render.
    pub fragment: Option<String>,
    /// A running app's pages to look at, besides those of the notes.
    pub routes: Vec<String>,
}

impl VerifyOptions {
    pub(crate) fn check(&self) -> Result<()> {
        EXPECTED.check(self.expect.len())
    }
}

/// A change as the renderer is to see it.
pub(crate) struct Subject {
    pub(crate) before: Rendition,
    pub(crate) after: Rendition,
    /// Of those pages whose edit is known.
    pub(crate) edits: Vec<(String, Edit)>,
    /// The notes that it answers.
    pub(crate) notes: Vec<NoteNo>,
    /// Nothing says what it was meant to change, but for those notes.
    pub(crate) is_recorded: bool,
}

impl Subject {
    /// Patches to other files are in it as empty splices, so that the renderer can judge each of a batch.
    fn edit_of(&self, page: &str, changed: &BTreeSet<String>) -> Option<Edit> {
        let own = self.edits.iter().find(|(path, _)| path == page).map(|(_, edit)| edit.clone());
        let others = self.edits.iter().filter(|(path, _)| path != page && changed.contains(path));
        let patches: BTreeSet<_> =
            others.flat_map(|(_, edit)| &edit.splices).filter_map(|it| it.patch).collect();
        let mut edit = match changed.contains(page) || patches.is_empty() {
            true => own?,
            false => Edit { kind: EditKind::Patched, splices: Vec::new() },
        };
        edit.splices
            .splice(..0, patches.into_iter().map(|patch| Splice { patch: Some(patch), ..Splice::default() }));
        Some(edit)
    }
}

/// Judges the change from `earlier` to `later`, which need not be its child. `session` is the later one's.
pub async fn versions(
    session: &Session,
    renderer: &Renderer,
    [earlier, later]: [Id<VersionNo>; 2],
    options: VerifyOptions,
) -> Result<Verification> {
    options.check()?;
    let other = session.at(earlier);
    let (before, after) = (other.snapshot(earlier).await?, session.snapshot(later).await?);
    let mut edits = Vec::new();
    if earlier.session == later.session && after.version.parent == Some(earlier.part) {
        let stored = session.contents().edits(&session.key, later.part).await?;
        edits.extend(stored.files.into_iter().chain([(after.entry.clone(), stored.entry)]));
    }
    let (notes, is_recorded) =
        (after.version.notes.values().copied().collect(), after.version.before.is_some());
    let (before, after) = (Rendition::of(&other, before).await?, Rendition::of(session, after).await?);
    let verification =
        change(session, renderer, Subject { before, after, edits, notes, is_recorded }, options).await?;
    if verification.retryable { Err(Error::Busy) } else { Ok(verification) }
}

pub(crate) async fn change(
    session: &Session,
    renderer: &Renderer,
    subject: Subject,
    options: VerifyOptions,
) -> Result<Verification> {
    let (state, Subject { before, after, .. }) = (session.likely_state().await?, &subject);
    let is_same_site = before.snapshot.id.session == after.snapshot.id.session;
    if let Some(server) = state.record.dev_server() {
        crate::app::refuse_guest(session, &state.record)?;
        let tracked = subject.notes.iter().filter_map(|number| state.notes.get(number));
        let pins = tracked
            .filter_map(|it| state.stored_placement(it, after.snapshot.id.part)?.main.current.as_ref());
        let noted: Vec<_> = pins.filter(|_| subject.is_recorded).map(|it| it.selector.clone()).collect();
        let (before, after, expect) = (&before.files, &*after.snapshot, &options.expect);
        let change = AppChange { session, before, after, expect, noted: &noted };
        let own: Vec<_> =
            subject.notes.iter().filter_map(|number| Some(&*state.notes.get(number)?.note)).collect();
        let mut checked = Vec::new();
        for route in routes(&state, server, &subject.notes, &options.routes) {
            let notes: Vec<_> = own.iter().copied().filter(|note| address_of(note) == route).collect();
            checked.push(Box::pin(change.check(route, &notes)).await?);
        }
        return Ok(keep_pictures(session, combine(checked, &[])).await);
    }
    let changed = if is_same_site { before.files.differences(&after.files) } else { BTreeSet::new() };
    let mut pages = pages_to_check(session, &state, &subject, &changed).await?;
    let left_out = pages.split_off(pages.len().min(PAGES_VERIFIED));

    let mut checked = Vec::new();
    for path in pages {
        let notes = subject.notes.iter().filter_map(|number| state.notes.get(number));
        let notes: Vec<_> = notes.filter(|tracked| after.snapshot.page_of(&tracked.note) == path).collect();
        let fragment =
            options.fragment.clone().or_else(|| notes.iter().find_map(|it| it.note.body.fragment.clone()));
        let mut placed = Vec::new();
        for tracked in if subject.is_recorded { &notes[..] } else { &[] } {
            placed.extend(placements::of_note(session, &state, &after.snapshot, tracked).await?);
        }
        let pins = placed.iter().flat_map(|placement| placement.more.iter().chain([&placement.main]));
        let noted = pins.filter_map(|pin| Some(pin.current.as_ref()?.selector.clone()));
        let expect = options.expect.iter().cloned().chain(noted).collect();

        let (fragment, earlier) =
            (fragment.unwrap_or_default(), if is_same_site { &path } else { &before.snapshot.entry });
        let comparison = Comparison {
            before: before.page(earlier, &fragment).await?,
            after: after.page(&path, &fragment).await?,
            edit: subject.edit_of(&path, &changed),
            expect,
        };
        let verification = Box::pin(renderer.verify(session.key.tenant.as_str(), &comparison)).await;
        let is_unrendered = verification.views.is_empty()
            && matches!(verification.verdict, Verdict::Inconclusive | Verdict::Unavailable);
        checked.push(Checked { is_edited: changed.contains(&path), is_unrendered, path, verification });
    }
    Ok(keep_pictures(session, combine(checked, &left_out)).await)
}

/// The pages of a running app on which a change is judged. There is always one.
pub(crate) fn routes(state: &State, server: &DevServer, notes: &[NoteNo], others: &[String]) -> Vec<String> {
    let noted = notes.iter().filter_map(|number| Some(address_of(&state.notes.get(number)?.note)));
    let all: BTreeSet<_> = noted.chain(others.iter().cloned()).collect();
    if all.is_empty() {
        vec![address(&server.route, server.fragment.as_deref())]
    } else {
        all.into_iter().take(PAGES_VERIFIED).collect()
    }
}

/// Those with the change's own notes come first, and then those with any note. There is always one.
async fn pages_to_check(
    session: &Session,
    state: &State,
    subject: &Subject,
    changed: &BTreeSet<String>,
) -> Result<Vec<String>> {
    let snapshot = &subject.after.snapshot;
    let page_of = |number: &NoteNo| Some(snapshot.page_of(&state.notes.get(number)?.note));
    let own: Vec<_> = subject.notes.iter().filter_map(page_of).collect();
    let noted: BTreeSet<_> = state.sent_notes().map(|tracked| snapshot.page_of(&tracked.note)).collect();
    let is_in_both =
        |path: &str| [&subject.before, &subject.after].iter().all(|side| side.files.contains(path));

    let mut pages = site::pages_using(session, &state.record, snapshot, changed).await?;
    pages.retain(|path| is_in_both(path));
    pages.sort_by_key(|path| {
        (!own.contains(&path.as_str()), !changed.contains(path), !noted.contains(path.as_str()))
    });
    if pages.is_empty() {
        pages.push(own.into_iter().find(|path| is_in_both(path)).unwrap_or(&snapshot.entry).into());
    }
    Ok(pages)
}

/// If they cannot be stored, the verdict stands without them.
async fn keep_pictures(session: &Session, verification: Verification<Image>) -> Verification {
    let mut renders = Vec::new();
    let mut verification =
        verification.map_images(|image| session.id().id(renders.push_mut((Hash::of(&image.png), image)).0));
    if let Err(error) = images::keep_renders(session, renders).await {
        verification.views.clear();
        verification.findings.iter_mut().for_each(|finding| finding.crop = None);
        verification.warnings.push(format!("The images could not be kept: {error}"));
    }
    verification
}
