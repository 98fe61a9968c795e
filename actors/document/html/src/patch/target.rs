//! Finds the elements that a patch means, and checks that each is still what the caller saw.

use super::planner::Planner;
use crate::compare::same_nodes;
use crate::request::{Action, FailureCode, Patch, Refusal};
use crate::selector::MAX_CANDIDATES;
use crate::text::abridge;
use crate::tree_edit::Fragment;
use crate::{Document, NodeId, Tree, lookup, names, quote};

/// In document order.
pub(super) fn targets(planner: &Planner, patch: &Patch) -> Result<Vec<NodeId>, Refusal> {
    let found = if patch.all {
        lookup::select(planner.page, &patch.selector)?
    } else {
        vec![lookup::resolve(planner.page, &patch.selector)?]
    };
    check_count(planner.page, patch, &found)?;
    if patch.all && patch.action != Action::ReplaceText {
        planner.budget.spend(found.len(), patch.content.as_deref().unwrap_or_default())?;
    }
    let mut targets =
        found.into_iter().map(|element| checked(planner, patch, element)).collect::<Result<Vec<_>, _>>()?;
    targets.sort_unstable();
    // These actions deal with all that an element holds, and so with the matches inside it.
    if matches!(
        patch.action,
        Action::Replace | Action::Delete | Action::SetText | Action::ReplaceText | Action::Move
    ) {
        targets.dedup_by(|inner, outer| planner.tree.contains(*outer, *inner));
    }
    Ok(targets)
}

fn check_count(page: &Document, patch: &Patch, found: &[NodeId]) -> Result<(), Refusal> {
    let total = found.len();
    let (code, reason) = match patch.count {
        _ if total == 0 => (
            FailureCode::AnchorNotFound,
            "no element matches the selector; look with find_elements".to_owned(),
        ),
        None if patch.all && patch.action != Action::ReplaceText => (
            FailureCode::MissingContent,
            format!(
                "`all` needs `count`, the number of matches that you expect; the selector matches {total}"
            ),
        ),
        Some(count) if count != total => (
            if total < count { FailureCode::AnchorNotFound } else { FailureCode::AnchorAmbiguous },
            format!(
                "the selector matches {total}, and `count` is {count}; list the matches with find_elements"
            ),
        ),
        _ => return Ok(()),
    };
    let candidates =
        found.iter().take(MAX_CANDIDATES).map(|&element| lookup::selector(page, element)).collect();
    Err(Refusal { code, reason, candidates })
}

fn checked(planner: &Planner, patch: &Patch, element: NodeId) -> Result<NodeId, Refusal> {
    if let Some(quote) = &patch.quote {
        let refusal = |mismatch| Refusal::new(FailureCode::AnchorQuoteMismatch, format!("{mismatch}"));
        quote::check_quote(planner.page, element, quote).map_err(refusal)?;
    }
    let target = with_source(planner, element)?;
    match patch.old_content.as_deref().filter(|_| patch.action != Action::ReplaceText) {
        Some(old) if !still_reads(planner.page, target, old) => Err(Refusal::new(
            FailureCode::ContentMismatch,
            format!(
                "the element at line {} is now `{}`, which is not `old_content`; read it again with get_region",
                planner.tree.line_of(planner.tree.span(target).start),
                abridge(planner.tree.outer_source(target), 200),
            ),
        )),
        _ => Ok(target),
    }
}

pub(super) fn destination(planner: &Planner, selector: &str) -> Result<NodeId, Refusal> {
    let found = lookup::resolve(planner.page, selector)
        .map_err(Refusal::from)
        .and_then(|id| with_source(planner, id));
    found.map_err(|refusal| Refusal { reason: format!("`destination`: {}", refusal.reason), ..refusal })
}

/// The element in the written tree, unless it has no source of its own to edit.
fn with_source(planner: &Planner, element: NodeId) -> Result<NodeId, Refusal> {
    let tree = planner.page.tree();
    if !is_copy(tree, element) {
        return Ok(as_written(planner, element));
    }
    // The tag that was copied is the last of its name before the copy.
    let mut earlier = (0..element.index()).rev().filter_map(|index| tree.node_at(index));
    let original = earlier.find(|&id| tree.name(id) == tree.name(element) && !is_copy(tree, id));
    let holds_both = |&id: &NodeId| !is_copy(tree, id) && tree.contains(id, original.unwrap_or(element));
    let ancestor =
        lookup::selector(planner.page, tree.ancestors(element).find(holds_both).unwrap_or(tree.root()));
    let reason = format!(
        "this <{}> at line {} has no tag of its own: the parser copied it from one that is misnested or left \
         open; patch `{ancestor}`, which holds both",
        tree.name(element),
        tree.line_of(tree.span(element).start),
    );
    Err(Refusal { candidates: vec![ancestor], ..Refusal::cannot_apply(reason) })
}

/// As [`Tree::counterpart`], but with no search for each of many matches.
fn as_written(planner: &Planner, element: NodeId) -> NodeId {
    if std::ptr::eq(planner.tree, planner.page.tree()) {
        return element;
    }
    let serial_of = |id| planner.tree.node(id).serial;
    let sorted = planner.by_serial.get_or_init(|| {
        let mut elements: Vec<_> = planner.tree.elements().collect();
        elements.sort_by_key(|&id| serial_of(id));
        elements
    });
    let found = sorted.binary_search_by_key(&planner.page.tree().node(element).serial, |&id| serial_of(id));
    found.map_or(planner.tree.root(), |index| sorted[index])
}

/// Whether `old` is the element's source, or parses to the same nodes.
fn still_reads(page: &Document, element: NodeId, old: &str) -> bool {
    let (tree, old) = (page.written(), old.trim_ascii());
    if tree.outer_source(element).trim_ascii() == old {
        return true;
    }
    let parse = |markup| Fragment::parse(markup, tree, tree.node(element).parent, page.limits());
    let Ok(seen) = parse(old) else { return false };
    // Without its end tag an element may hold trailing whitespace, which its trimmed source does not.
    same_nodes(&seen.tree, seen.nodes(), tree, tree.stored_subtree(element))
        || parse(tree.outer_source(element).trim_ascii())
            .is_ok_and(|own| same_nodes(&seen.tree, seen.nodes(), &own.tree, own.nodes()))
}

/// Whether the parser made the element to carry on the formatting of another.
fn is_copy(tree: &Tree, element: NodeId) -> bool {
    tree.start_tag(element).is_none() && names::is_formatting(tree.html_name(element))
}
