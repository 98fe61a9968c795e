//! What a patch does that its author may not expect, though it is what they asked for.

use crate::tree_edit::{Effect, TreeEdit};
use crate::{Tree, logic};

/// Each warning continues a sentence that begins with the patch.
pub(super) fn warnings(tree: &Tree, changes: &[TreeEdit]) -> impl Iterator<Item = String> {
    let mut cuts = changes.iter().flat_map(|change| &change.cuts);
    let idle = cuts
        .all(|cut| !cut.alters(tree.source()))
        .then(|| "changes nothing: the page is that way already".to_owned());
    let swallowed = changes.iter().find_map(|change| takes_what_follows(tree, change));
    let broken = changes.iter().find_map(|change| splits_a_block(tree, change));
    [idle, swallowed, broken].into_iter().flatten()
}

fn takes_what_follows(tree: &Tree, change: &TreeEdit) -> Option<String> {
    let (element, name, span) = (change.anchor, tree.html_name(change.anchor), tree.span(change.anchor));
    let looks_closed = tree.node(element).self_closing && !name.is_empty();
    let loses_content =
        change.nodes.contains(&(element.index() + 1)) && !matches!(change.effect, Effect::Reword);
    (looks_closed && loses_content && !tree.source()[tree.inner_span(element)].trim_ascii().is_empty()).then(|| {
        format!(
            "also takes what follows `<{name}/>`, from line {} to line {}: in HTML `/>` closes nothing, so that is \
             the element's content",
            tree.line_of(span.start),
            tree.line_of(span.end),
        )
    })
}

/// An element without an end tag, or an implied `tbody`, can hold the `{% endfor %}` of a loop around it.
fn splits_a_block(tree: &Tree, change: &TreeEdit) -> Option<String> {
    let source = tree.source();
    let mut cuts = change.cuts.iter();
    let cut = cuts
        .find(|cut| logic::open_blocks(&source[cut.range.clone()]) != logic::open_blocks(cut.text(source)))?;
    Some(format!(
        "adds or removes one end of a template block, at line {}; check in the diff that its tags still pair up",
        tree.line_of(cut.range.start)
    ))
}
