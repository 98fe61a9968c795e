//! Says in words how the parsed tree departs from the intended one.

use super::Batch;
use crate::compare::{Mismatch, Origin};
use crate::text::abridge;
use crate::{Document, Edit, NodeId, NodeKind, Tree, lookup, names};

pub(super) fn explain(batch: &Batch, mismatch: Mismatch, new: &Document, edit: &Edit) -> String {
    let (tree, nodes) = (new.written(), &batch.intent.whole().nodes);
    let expected = nodes.get(mismatch.expected);
    let end = tree.source().len();
    let place = mismatch.actual.map_or(end..end, |id| tree.start_tag(id).unwrap_or(tree.span(id)));
    let patch = match expected.map(|node| node.origin) {
        Some(Origin::Written(change) | Origin::Carried(change) | Origin::Retagged(change)) => {
            batch.changes[change as usize].patch
        }
        _ => batch.nearest_patch(new, edit, place.clone()),
    };
    let (label, line) = (batch.label(patch), tree.line_of(place.start));
    if let Some(problem) = encoding_change(batch.old, new) {
        return format!("{label}: {problem}");
    }

    let wanted = expected.map_or("nothing more".to_owned(), |node| {
        let parent = nodes[..mismatch.expected].iter().rfind(|parent| parent.depth < node.depth);
        let parent = parent.map_or("", |parent| parent.tree.name(parent.id));
        describe(node.tree, node.id, &batch.intent.whole().text_at(mismatch.expected).0, parent)
    });
    let found = mismatch.actual.map_or("nothing more".to_owned(), |id| {
        describe(tree, id, tree.value(id), tree.name(tree.node(id).parent))
    });
    let remedy = remedy(batch, patch, mismatch, tree);
    format!(
        "{label}: at line {line} of the result a browser would find {found}, where {wanted} is meant. {remedy}"
    )
}

fn remedy(batch: &Batch, patch: usize, mismatch: Mismatch, new: &Tree) -> String {
    let old = batch.old.written();
    let parent =
        batch.changes.iter().find(|change| change.patch == patch).map_or(old.root(), |change| change.parent);
    let expected = batch.intent.whole().nodes.get(mismatch.expected);
    let is_copy = |tree: &Tree, id| tree.start_tag(id).is_none() && names::is_formatting(tree.html_name(id));
    let copy =
        expected.map(|node| (node.tree, node.id)).into_iter().chain(mismatch.actual.map(|id| (new, id)));
    let copied = { copy }.find(|&(tree, id)| is_copy(tree, id)).map(|(tree, id)| tree.name(id));
    if copied.is_none() && expected.is_some_and(|node| node.origin != Origin::Kept) {
        return "Use markup that its parent may hold, or put it beside that parent.".to_owned();
    }

    // What must be rewritten together: the target, the node that it disturbs, and the tag behind a copy.
    let disturbed = expected.filter(|node| node.origin == Origin::Kept).map(|node| node.id);
    let before =
        old.stored_subtree(NodeId::DOCUMENT).take(disturbed.unwrap_or(parent).max(parent).index() + 1);
    let original = before.filter(|&id| Some(old.name(id)) == copied && !is_copy(old, id)).last();
    let holds_all = |&id: &NodeId| {
        !is_copy(old, id)
            && disturbed.into_iter().chain(original).all(|inner| inner != id && old.contains(id, inner))
    };
    let ancestor =
        std::iter::once(parent).chain(old.ancestors(parent)).filter(|&id| old.is_element(id)).find(holds_all);
    let ancestor = batch.old.tree().counterpart(old, ancestor.unwrap_or(old.root()));
    format!(
        "Keep the new markup from joining what is beside it; if the page's own tags are misnested here, \
         replace `{}` instead.",
        abridge(&lookup::selector(batch.old, ancestor), 200)
    )
}

/// The problem, if the new bytes would be decoded differently.
fn encoding_change(old: &Document, new: &Document) -> Option<String> {
    let (was, is) = (old.encoding(), new.encoding());
    (was != is && !new.bytes().is_ascii()).then(|| {
        format!(
            "the page is written in {was} but would be read as {is}, which garbles its text. Keep or add \
             `<meta charset=\"{was}\">`; to convert the page, use create_version."
        )
    })
}

fn describe(tree: &Tree, id: NodeId, text: &str, parent: &str) -> String {
    let node = match tree.kind(id) {
        NodeKind::Element => match tree.start_tag(id) {
            Some(tag) => format!("`{}`", abridge(&tree.source()[tag], 60)),
            None => format!("an implied <{}>", tree.name(id)),
        },
        NodeKind::Text => format!("the text {:?}", abridge(text, 40)),
        NodeKind::Comment => "a comment".to_owned(),
        NodeKind::Doctype | NodeKind::Document => "a doctype".to_owned(),
    };
    if parent.is_empty() { node } else { format!("{node} in <{}>", abridge(parent, 40)) }
}
