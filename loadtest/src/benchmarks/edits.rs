//! The chain of edits that the engine and its peers all make.

use agentic_html_engine::{Action, Document, NodeKind, Patch, Patched};
use anyhow::{Context, Result, bail};
use rand::prelude::*;

const EDITS: [(Action, &str); 7] = [
    (Action::SetText, "New wording"),
    (Action::ModifyStyle, "color: #1a73e8"),
    (Action::InsertAfter, "<span>One <em>more</em> thing</span>"),
    (Action::SetAttribute, "A hint"),
    (Action::Replace, "<strong>Another thing</strong>"),
    (Action::Append, "<small>and a note</small>"),
    (Action::Delete, ""),
];

/// Seeded edits to links and spans all over the page, each addressed to the version before it.
pub(super) fn chain(first: &Document, length: usize) -> Result<Vec<Patch>> {
    chain_among(first, length, "body a, body span")
}

/// The same, to whatever `css` matches.
pub(super) fn chain_among(first: &Document, length: usize, css: &str) -> Result<Vec<Patch>> {
    /// A long chain comes back to elements that have had the same edit already.
    const TRIES: usize = 20;
    let mut rng = StdRng::seed_from_u64(1);
    let (mut page, mut patches) = (first.clone(), Vec::new());
    for (action, content) in EDITS.into_iter().cycle().take(length) {
        let targets = page.select(css)?;
        let attempt = |_| {
            let patch = Patch {
                content: Some(content.to_owned()),
                name: (action == Action::SetAttribute).then(|| "title".to_owned()),
                ..Patch::new(page.selector(*targets.choose(&mut rng)?), action)
            };
            Some((apply(&page, &patch).ok()?, patch))
        };
        let (next, patch) =
            (0..TRIES).find_map(attempt).with_context(|| format!("no `{css}` takes {action:?}"))?;
        page = next;
        patches.push(patch);
    }
    Ok(patches)
}

/// The next version, which must have passed the gate.
pub(super) fn apply(page: &Document, patch: &Patch) -> Result<Document> {
    accepted(patch, page.patch(std::slice::from_ref(patch)))
}

pub(super) fn accepted<T>(patch: &Patch, patched: Patched<T>) -> Result<T> {
    match patched.candidate {
        Some(candidate) if candidate.gate.ok() => Ok(candidate.document?),
        Some(candidate) => bail!("{patch:?} was refused: {:?}", candidate.gate),
        None => bail!("{patch:?} failed: {:?}", patched.failures),
    }
}

/// The elements and words of a page, which are the same however it is serialised.
pub(super) fn substance(page: &Document) -> Vec<(usize, &str, usize, &str)> {
    let tree = page.tree();
    let nodes = tree.stored_subtree(tree.root());
    let shown = nodes.filter(|&id| tree.kind(id) != NodeKind::Text || !tree.value(id).trim().is_empty());
    shown
        .map(|id| (tree.depth(id), tree.name(id), tree.attributes(id).len(), tree.value(id).trim()))
        .collect()
}
