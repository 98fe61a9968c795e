//! Which files each patch of a batch is for.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_engine::{FailureCode, Patch, PatchFailure};
use agentic_html_files::FileKind;
use agentic_html_model::{DevServer, Hash, Id, Note, NoteNo, VersionNo};

use super::literals::{Aim, Cuts, Refusal};
use crate::{
    Error, FailedPatch, Limit, Result, Session, Snapshot, app,
    site::{self, Globs, Matched, RuleName},
    state::State,
};

const FILE_PATCHES: Limit =
    Limit::new("file_patches", 20_000, "patches in a call, counted once for each file");

pub struct NotedPatch {
    pub operation: Operation,
    /// A file, or a glob.
    pub path: Option<String>,
    /// The id of the note that it answers, as the caller wrote it.
    pub note: Option<String>,
    /// The capture of a running app's page that its selector was made in.
    pub capture: Option<Hash>,
}

pub enum Operation {
    /// With the name of a rule, if that is its target.
    Edit(Box<Patch>, Option<String>),
    AddFile(Option<Id<Hash>>),
}

impl NotedPatch {
    pub fn new(patch: Patch) -> Self {
        Self { operation: Operation::Edit(patch.into(), None), path: None, note: None, capture: None }
    }

    fn selector(&self) -> &str {
        if let Operation::Edit(patch, _) = &self.operation { &patch.selector } else { "" }
    }

    pub(super) fn note_in(&self, state: &State) -> Option<NoteNo> {
        Some(state.sent_note(self.note.as_ref()?.parse().ok()?).ok()?.note.number)
    }

    pub(super) fn failure(&self, index: usize, path: &str, code: FailureCode, reason: String) -> FailedPatch {
        let (path, selector) = (path.into(), self.selector().into());
        FailedPatch { index, code, reason, path, selector, note: self.note.clone(), candidates: Vec::new() }
    }
}

pub(super) struct Routed {
    /// With any page that a patch has had it take in.
    pub(super) base: Arc<Snapshot>,
    /// By path. Each has its index in the batch as its `number`.
    pub(super) edits: BTreeMap<String, Vec<Patch>>,
    /// Each with its index in the batch.
    pub(super) additions: Vec<(usize, String, Option<Id<Hash>>)>,
    /// What the patches to a running app's pages do to its sources.
    pub(super) cuts: Cuts,
    pub(super) failures: Vec<FailedPatch>,
}

pub(super) async fn route(
    session: &Session,
    state: &State,
    base: Id<VersionNo>,
    patches: &[NotedPatch],
) -> Result<Routed> {
    let base = session.snapshot(base).await?;
    app::refuse_guest(session, &state.record)?;
    let (edits, additions, cuts, failures) = Default::default();
    let (mut routed, mut count) = (Routed { base, edits, additions, cuts, failures }, 0);
    let mut globs = Globs::new(session);
    for (index, noted) in patches.iter().enumerate() {
        let parameter = format!("patches[{index}].path");
        if let Some(server) = state.record.dev_server()
            && Box::pin(route_to_app(session, state, server, &mut routed, (index, noted))).await?
        {
            continue;
        }
        let (patch, rule) = match (&noted.operation, &noted.path) {
            (Operation::AddFile(_), None) => {
                return Err(Error::invalid(parameter, "is required for add_file"));
            }
            (Operation::AddFile(image), Some(path)) => {
                routed.additions.push((index, site::plain_path(path), *image));
                continue;
            }
            (Operation::Edit(patch, rule), _) => {
                (&**patch, rule.as_deref().map(str::parse::<RuleName>).transpose())
            }
        };
        let rule = rule.map_err(|()| {
            Error::invalid(format!("patches[{index}].rule"), "is not a `rule` from get_styles")
        })?;
        let paths = match (&rule, &noted.path, noted.note_in(state)) {
            (Some(rule), Some(path), _) if site::plain_path(path) != rule.path => {
                return Err(Error::invalid(
                    parameter,
                    format!("must be left out, as the `rule` is in {}", rule.path),
                ));
            }
            (Some(rule), ..) => vec![rule.path.clone()],
            (None, Some(pattern), _) => {
                let kind = if patch.selector.is_empty() { FileKind::Stylesheet } else { FileKind::Page };
                let Matched { snapshot, paths, left_out } =
                    globs.for_patch(routed.base.id, &parameter, pattern, kind, patch).await?;
                (routed.base, count) = (snapshot, count + left_out.len());
                for (path, PatchFailure { code, reason, candidates, .. }) in &left_out {
                    let failure = noted.failure(index, path, *code, reason.clone());
                    routed.failures.push(FailedPatch { candidates: candidates.clone(), ..failure });
                }
                if paths.is_empty() && left_out.is_empty() {
                    let what = if kind == FileKind::Page {
                        "page"
                    } else {
                        "stylesheet, and a patch to a page needs a `selector`"
                    };
                    let reason = format!("the glob matches no {what}; list_files has the paths");
                    routed.failures.push(noted.failure(index, pattern, FailureCode::AnchorNotFound, reason));
                }
                paths
            }
            (None, None, Some(note)) => vec![routed.base.page_of(&state.notes[&note].note).into()],
            (None, None, None) => {
                site::check_entry_is_meant(session, state, &routed.base, &parameter, &patch.selector).await?;
                vec![routed.base.entry.clone()]
            }
        };
        count += paths.len();
        FILE_PATCHES.check(count)?;
        for path in paths {
            match refusal(session, state, &routed.base, &path, patch, rule.as_ref()) {
                Some((code, reason)) => routed.failures.push(noted.failure(index, &path, code, reason)),
                None => {
                    let patch = Patch {
                        number: Some(index),
                        rule: rule.as_ref().map(|rule| rule.offset),
                        ..patch.clone()
                    };
                    routed.edits.entry(path).or_default().push(patch);
                }
            }
        }
    }
    Ok(routed)
}

/// False if the patch names a file, such as a stylesheet, which is patched like any site's.
async fn route_to_app(
    session: &Session,
    state: &State,
    server: &DevServer,
    routed: &mut Routed,
    (index, noted): (usize, &NotedPatch),
) -> Result<bool> {
    let Operation::Edit(patch, rule) = &noted.operation else {
        let reason =
            "a running app takes no add_file; save the picture with get_image, then call record_edit";
        let path = noted.path.as_deref().unwrap_or_default();
        routed.failures.push(noted.failure(index, path, FailureCode::ApplyError, reason.into()));
        return Ok(true);
    };
    let is_file = |path: &String| !path.starts_with('/') && *path != routed.base.entry;
    if rule.is_some() || noted.path.as_ref().is_some_and(is_file) {
        return Ok(false);
    }
    let (named, version) = (noted.note_in(state).map(|note| &*state.notes[&note].note), routed.base.id.part);
    let path = noted.path.as_deref().or(named.and_then(|note| note.body.path.as_deref()));
    let parameter = format!("patches[{index}].path");
    let route = &site::route_meant(state, server, version, (&parameter, path), Some(&patch.selector))?;
    // An older capture speaks only for the note's own element. Any other selector is of the page as it is now.
    let is_meant = |note: &&Note| {
        let pin = state
            .stored_placement(&state.notes[&note.number], version)
            .and_then(|it| it.main.current.as_ref());
        let is_current = note.body.capture.as_ref().is_some_and(|seen| seen.version == version);
        note.body.path.as_ref() == Some(route)
            && (is_current || pin.is_some_and(|it| it.selector == patch.selector))
    };
    let note = named.filter(is_meant).or_else(|| app::note_for(state, version, Some(route), &patch.selector));
    let noted_in = note.and_then(|note| Some(note.body.capture.as_ref()?.blob));
    let aim = Aim { route, noted: noted_in, capture: noted.capture };
    if let Err(Refusal(code, reason, candidates)) =
        routed.cuts.add(session, &routed.base, (index, patch), aim).await?
    {
        routed.failures.push(FailedPatch { candidates, ..noted.failure(index, route, code, reason) });
    }
    Ok(true)
}

/// Why the patch cannot be tried on this file.
fn refusal(
    session: &Session,
    state: &State,
    base: &Snapshot,
    path: &str,
    patch: &Patch,
    rule: Option<&RuleName>,
) -> Option<(FailureCode, String)> {
    let Some(digest) = base.files.digest(path) else {
        return Some((
            FailureCode::AnchorNotFound,
            format!("this version has no file {path}; list_files has the paths"),
        ));
    };
    Some(match base.kind_of(path) {
        _ if state.record.file.as_ref().is_some_and(|file| file.generated.contains(path)) => {
            let for_a_guest = || "a build writes this page, so leave a note instead".into();
            (
                FailureCode::ApplyError,
                if session.call.is_guest { for_a_guest() } else { built_by_a_tool(state, base, path) },
            )
        }
        _ if rule.is_some_and(|rule| !rule.is_for(digest)) => (
            FailureCode::ContentMismatch,
            format!("{path} has changed since this `rule` was named; call get_styles again"),
        ),
        FileKind::Page if rule.is_none() && patch.selector.is_empty() => {
            (FailureCode::MissingContent, "a patch to a page needs a `selector` or a `rule`".into())
        }
        FileKind::Page | FileKind::Stylesheet => return None,
        _ => (
            FailureCode::ApplyError,
            format!("only pages and stylesheets can be patched; edit {path} yourself, then call record_edit"),
        ),
    })
}

fn built_by_a_tool(state: &State, base: &Snapshot, path: &str) -> String {
    let notes =
        state.sent_notes().rev().map(|tracked| &*tracked.note).filter(|note| base.page_of(note) == path);
    let mut sources = Vec::new();
    for place in notes.flat_map(|note| &note.body.source_candidates) {
        if sources.len() < 5 && !sources.contains(&place.path.as_str()) {
            sources.push(&place.path);
        }
    }
    let sources = if sources.is_empty() { String::new() } else { format!(" (try {})", sources.join(", ")) };
    format!(
        "a build writes {path}, and has taken a patch out of it before; edit its source{sources}, build, then call record_edit"
    )
}
