//! A patch to a running app's page. It finds the literal that writes the element's words, and splices that.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use agentic_html_engine::{
    Action, Diff, Edit, EditKind, FailureCode, NodeId, Patch, ResolveError, Restoration, Splice,
};
use agentic_html_files::FileKind;
use agentic_html_model::{Hash, Literal, Trace};
use agentic_html_source::{check_writable, reword};

use super::{new_words::new_words, report::FileEdit};
use crate::{
    CapturedPage, Result, Session, Snapshot, app,
    chain::{Change, Text},
};

const MOST_CHARS: usize = 100_000;
const MOST_ELEMENTS: usize = 500;

/// Why a patch fails, with the selectors that it may have meant.
pub(super) struct Refusal(pub(super) FailureCode, pub(super) String, pub(super) Vec<String>);

impl Refusal {
    fn new(code: FailureCode, reason: impl ToString) -> Self {
        Self(code, reason.to_string(), Vec::new())
    }
}

/// Where a patch is aimed.
pub(super) struct Aim<'a> {
    pub(super) route: &'a str,
    /// The capture of the note whose element it names.
    pub(super) noted: Option<Hash>,
    /// The page that its selector was made in, if that is known.
    pub(super) capture: Option<Hash>,
}

/// Some bytes of a file that a patch replaces.
struct Cut {
    patch: Option<usize>,
    old: Range<usize>,
    bytes: Vec<u8>,
}

/// The cuts of one batch, by file.
#[derive(Default)]
pub(super) struct Cuts {
    files: BTreeMap<String, Vec<Cut>>,
    pub(super) warnings: Vec<String>,
}

impl Cuts {
    pub(super) fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    /// Adds all of the patch's cuts, or none.
    pub(super) async fn add(
        &mut self,
        session: &Session,
        base: &Snapshot,
        (index, patch): (usize, &Patch),
        aim: Aim<'_>,
    ) -> Result<Result<(), Refusal>> {
        let wordings = match wordings(session, base, patch, aim).await? {
            Ok(wordings) => wordings,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let (mut cuts, mut warnings) = (Vec::new(), Vec::new());
        for (Literal { at, range, instances, text: shown }, text) in wordings {
            let (path, file) = (at.path.clone(), session.read(base, &at.path).await?);
            let is_writable = check_writable(&path, base.files.paths(), [&shown, &text]);
            let reword = move || is_writable.and_then(|()| reword(&path, &file, range, &text));
            let (old, bytes) = match session.cores().run(reword).await? {
                Ok(cut) => cut,
                Err(fault) => {
                    let reason = format!("{}:{}: {fault}", at.path, at.line);
                    return Ok(Err(Refusal::new(FailureCode::ApplyError, reason)));
                }
            };
            let mut others = self.files.get(&at.path).into_iter().flatten();
            if let Some(other) =
                others.find(|it| it.old.start <= old.end && old.start <= it.old.end).and_then(|it| it.patch)
            {
                let reason = format!("patches[{other}] changes the same words, at {}:{}", at.path, at.line);
                return Ok(Err(Refusal::new(FailureCode::ApplyError, reason)));
            }
            if cuts.iter().any(|(path, it): &(String, Cut)| {
                *path == at.path && it.old.start < old.end && old.start < it.old.end
            }) {
                let reason = format!(
                    "two of its elements share the words at {}:{}; patch one of them",
                    at.path, at.line
                );
                return Ok(Err(Refusal::new(FailureCode::ApplyError, reason)));
            }
            warnings.extend((instances > 1).then(|| {
                format!(
                    "patches[{index}] changed {instances} elements, whose words are all at {}:{}.",
                    at.path, at.line
                )
            }));
            cuts.push((at.path, Cut { patch: Some(index), old, bytes }));
        }
        cuts.into_iter().for_each(|(path, cut)| self.files.entry(path).or_default().push(cut));
        self.warnings.extend(warnings);
        Ok(Ok(()))
    }

    /// With the indexes of the patches that made them.
    pub(super) async fn edits(
        self,
        session: &Session,
        base: &Snapshot,
    ) -> Result<(Vec<FileEdit>, Vec<usize>)> {
        let (mut edits, mut applied) = (Vec::new(), Vec::new());
        for (path, cuts) in self.files {
            let mut patches: Vec<_> = cuts.iter().filter_map(|cut| cut.patch).collect();
            patches.dedup();
            applied.extend(patches);
            let (old, kind) = (session.read(base, &path).await?, base.kind_of(&path));
            edits.push(session.cores().run(move || spliced(path, kind, &old, cuts)).await?);
        }
        Ok((edits, applied))
    }
}

/// Puts a source's earlier bytes back. They have been in the file before, so no gate judges them.
pub(super) fn restored(path: String, kind: FileKind, old: &[u8], restorations: Vec<Restoration>) -> FileEdit {
    let cuts = restorations.into_iter().map(|it| Cut { patch: None, old: it.range, bytes: it.bytes });
    spliced(path, kind, old, cuts.collect())
}

fn spliced(path: String, kind: FileKind, old: &[u8], mut cuts: Vec<Cut>) -> FileEdit {
    cuts.sort_by_key(|cut| (cut.old.start, cut.old.end));
    let (mut new, mut splices, mut at) = (Vec::new(), Vec::new(), 0);
    for Cut { patch, old: range, bytes } in cuts {
        new.extend_from_slice(&old[at..range.start]);
        let written = new.len()..new.len() + bytes.len();
        new.extend(bytes);
        at = range.end;
        splices.push(Splice { old: range, new: written, patch, ..Splice::default() });
    }
    new.extend_from_slice(&old[at..]);
    let (diff, edit) = (Diff::of_bytes(old, &new), Some(Edit { kind: EditKind::Patched, splices }));
    FileEdit::ungated(path, Some(Change::Written(Text { edit, ..Text::new(kind, new.into()) })), diff)
}

/// The literals that the patch changes, each with its new text.
async fn wordings(
    session: &Session,
    base: &Snapshot,
    patch: &Patch,
    Aim { route, capture, noted }: Aim<'_>,
) -> Result<Result<Vec<(Literal, String)>, Refusal>> {
    if let Some(blob) = capture.or(noted)
        && let Some(page) = app::load(session, blob).await?
    {
        let outcome = wordings_in(session, base, patch, &page).await?;
        // The words may have been changed since the note was made, and then the page must be read again.
        let is_current = page.capture.version == base.id.part && page.capture.guest.is_none();
        let is_found = page.document.resolve(&patch.selector).is_ok();
        if outcome.is_ok() || capture.is_some() || (is_current && is_found) {
            return Ok(outcome);
        }
    }
    let page = app::showing(session, base, route, Some(&patch.selector)).await?;
    wordings_in(session, base, patch, &page).await
}

async fn wordings_in(
    session: &Session,
    base: &Snapshot,
    patch: &Patch,
    page: &Arc<CapturedPage>,
) -> Result<Result<Vec<(Literal, String)>, Refusal>> {
    let elements = match targets(page, patch) {
        Ok(elements) => elements,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let mut wordings: Vec<(Literal, String)> = Vec::new();
    for element in elements {
        let inside = page.document.tree().subtree(element).filter(|&it| page.document.tree().is_element(it));
        let literals = inside.flat_map(|it| page.trace(it).literals).collect();
        let trace = Trace { literals, ..page.trace(element) };
        let trace = app::trace_in(session, trace, page.capture.version, base).await?;
        match wordings_of(page, element, patch, &trace) {
            Ok(found) => wordings.extend(found),
            Err(refusal) => return Ok(Err(refusal)),
        }
    }
    // The rows of a list share their literals.
    wordings.sort_by_key(|(literal, _)| (literal.at.path.clone(), literal.range.start));
    wordings.dedup_by(|(a, _), (b, _)| a.at == b.at);
    Ok(Ok(wordings))
}

fn targets(page: &CapturedPage, patch: &Patch) -> Result<Vec<NodeId>, Refusal> {
    let found = match patch.count.filter(|_| patch.all) {
        Some(_) => page.document.select(&patch.selector),
        None => page.document.resolve(&patch.selector).map(|element| vec![element]),
    };
    let found = found.map_err(|fault| {
        let reason = fault.to_string();
        match fault {
            ResolveError::Ambiguous { candidates, .. } => {
                Refusal(FailureCode::AnchorAmbiguous, reason, candidates)
            }
            ResolveError::NotFound { candidates, .. } => {
                Refusal(FailureCode::AnchorNotFound, reason, candidates)
            }
            ResolveError::Invalid { .. } => Refusal::new(FailureCode::AnchorNotFound, reason),
        }
    })?;
    let matched = found.len();
    match patch.count {
        _ if !(1..=MOST_ELEMENTS).contains(&matched) => {
            let reason =
                format!("the selector matches {matched} elements, and must match 1 to {MOST_ELEMENTS}");
            Err(Refusal::new(FailureCode::AnchorNotFound, reason))
        }
        Some(count) if count != matched => {
            let reason = format!("the selector matches {matched} elements, and `count` is {count}");
            Err(Refusal::new(FailureCode::AnchorAmbiguous, reason))
        }
        _ => Ok(found),
    }
}

fn wordings_of(
    page: &CapturedPage,
    element: NodeId,
    patch: &Patch,
    trace: &Trace,
) -> Result<Vec<(Literal, String)>, Refusal> {
    let by_hand = |why: &str| {
        let place = match (&trace.source, trace.candidates.first()) {
            (Some(source), _) => format!("{}:{}", source.at.path, source.at.line),
            (None, Some(guess)) => format!("its source (perhaps {}:{})", guess.path, guess.line),
            (None, None) => "its source".into(),
        };
        Refusal::new(FailureCode::ApplyError, format!("{why}; edit {place} yourself, then call record_edit"))
    };
    if !matches!(patch.action, Action::SetText | Action::ReplaceText) {
        return Err(by_hand("on a running app only set_text and replace_text reach the source"));
    }
    if let Some(quote) = &patch.quote {
        let checked = page.document.check_quote(element, quote);
        checked.map_err(|fault| Refusal::new(FailureCode::AnchorQuoteMismatch, fault))?;
    }
    let missing = |name| Refusal::new(FailureCode::MissingContent, format!("the patch needs `{name}`"));
    let (shown, content) = (page.document.region(element, MOST_CHARS), patch.content.as_deref());
    let (content, old) = (content.ok_or_else(|| missing("content"))?, patch.old_content.as_deref());
    let mismatch = |reason: String| Refusal::new(FailureCode::ContentMismatch, reason);
    let wanted = match (patch.action, old) {
        (Action::SetText, Some(old)) if old != shown.outer_html && old != shown.text => {
            return Err(mismatch(format!(
                "`old_content` is not what the element shows, \"{:.200}\"",
                shown.text
            )));
        }
        (Action::SetText, _) => content.to_owned(),
        (_, None | Some("")) => return Err(missing("old_content")),
        (_, Some(old)) => match shown.text.matches(old).count() {
            0 => {
                return Err(mismatch(format!(
                    "`old_content` is not among the words shown, \"{:.200}\"",
                    shown.text
                )));
            }
            times @ 2.. if !patch.all => {
                return Err(mismatch(format!(
                    "`old_content` occurs {times} times; give more of it, or `all`"
                )));
            }
            _ => shown.text.replace(old, content),
        },
    };
    if wanted == shown.text {
        return Err(Refusal::new(FailureCode::ApplyError, "the element shows these words already"));
    }
    let (literal, text) = new_words(&shown.text, &wanted, &trace.literals)
        .ok_or_else(|| by_hand("these words are computed, or are not written in just one place"))?;
    Ok(vec![(literal.clone(), text)])
}
