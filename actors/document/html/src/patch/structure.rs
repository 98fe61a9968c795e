//! The actions that add, remove and move whole nodes.

use std::ops::Range;

use super::planner::Planner;
use super::spelling::{escape_text, leading_line_end, with_newlines};
use crate::request::{Position, Refusal};
use crate::tree_edit::{Cargo, Cut, Effect, Filling, Slot, TreeEdit};
use crate::{NodeId, Tree, logic, names};

/// Where a change happens, before it is known what goes there.
struct Place {
    anchor: NodeId,
    parent: NodeId,
    nodes: Range<usize>,
    source: Range<usize>,
    slot: Slot,
}

pub(super) fn remove(tree: &Tree, patch: usize, target: NodeId, effect: Effect) -> TreeEdit {
    fill(tree, patch, whole(tree, target), effect, Filling::Text(String::new()))
}

pub(super) fn replace(
    planner: &Planner,
    patch: usize,
    target: NodeId,
    markup: &str,
) -> Result<TreeEdit, Refusal> {
    write(planner, patch, whole(planner.tree, target), markup, Filling::Replacement)
}

pub(super) fn insert(
    planner: &Planner,
    patch: usize,
    target: NodeId,
    at: Position,
    markup: &str,
) -> Result<TreeEdit, Refusal> {
    write(planner, patch, edge(planner.tree, target, at)?, markup, Filling::Text)
}

pub(super) fn set_text(
    planner: &Planner,
    patch: usize,
    target: NodeId,
    text: &str,
) -> Result<TreeEdit, Refusal> {
    let (tree, name) = (planner.tree, planner.tree.html_name(target));
    if names::is_raw_text(name) {
        let reason = format!("text in <{name}> cannot be escaped; use replace_text, or replace the element");
        return Err(Refusal::cannot_apply(reason));
    }
    let (nodes, source) = (target.index() + 1..tree.subtree_end(target), inside_from_start(tree, target)?);
    let place = Place { anchor: target, parent: target, nodes, source, slot: Slot::Whole };
    let change = write(planner, patch, place, &escape_text(text), Filling::Text)?;
    if matches!(&change.effect, Effect::Write(fragment) if fragment.text() != with_newlines(text)) {
        return Err(Refusal::cannot_apply(format!(
            "<{}> would not keep this text as it is; remove any control characters, or choose an element \
             that holds text",
            tree.name(target)
        )));
    }
    Ok(change)
}

/// The arrival of a moved element.
pub(super) fn carry(
    tree: &Tree,
    patch: usize,
    moved: NodeId,
    to: NodeId,
    at: Position,
) -> Result<TreeEdit, Refusal> {
    if tree.contains(moved, to) {
        let reason = "`destination` is the element that moves, or lies inside it; choose one outside it";
        return Err(Refusal::cannot_apply(reason));
    }
    Ok(fill(
        tree,
        patch,
        edge(tree, to, at)?,
        Effect::Carry(Cargo { element: moved, riders: 0 }),
        Filling::Carried(tree.span(moved)),
    ))
}

fn whole(tree: &Tree, element: NodeId) -> Place {
    let (parent, nodes) = (tree.node(element).parent, element.index()..tree.subtree_end(element));
    Place { anchor: element, parent, nodes, source: tree.span(element), slot: Slot::Whole }
}

fn edge(tree: &Tree, element: NodeId, position: Position) -> Result<Place, Refusal> {
    let Place { parent, nodes, source, .. } = whole(tree, element);
    let (parent, node, offset, slot) = match position {
        Position::Before => (parent, nodes.start, source.start, Slot::Before),
        Position::After => (parent, nodes.end, source.end, Slot::After),
        Position::Prepend => {
            let inside = inside_from_start(tree, element)?;
            (element, nodes.start + 1, inside.start + dropped_line_end(tree, element), Slot::Prepend)
        }
        Position::Append => (element, nodes.end, inside(tree, element)?.end, Slot::Append),
    };
    Ok(Place { anchor: element, parent, nodes: node..node, source: offset..offset, slot })
}

fn inside(tree: &Tree, element: NodeId) -> Result<Range<usize>, Refusal> {
    let name = tree.html_name(element);
    if names::is_void(name) {
        let reason = format!("<{name}> can have no content; insert before or after it, or set an attribute");
        return Err(Refusal::cannot_apply(reason));
    }
    Ok(tree.inner_span(element))
}

/// As `inside`, unless the start tag ends sooner for the parser than for its author: `<a {% if b > 1 %}…>`.
fn inside_from_start(tree: &Tree, element: NodeId) -> Result<Range<usize>, Refusal> {
    let tag = tree.start_tag(element).unwrap_or_default();
    if logic::ends_inside_tag(tree.source(), tag.clone()) {
        return Err(Refusal::cannot_apply(format!(
            "as HTML, the start tag at line {} ends in the middle of a template tag; use replace_text",
            tree.line_of(tag.start)
        )));
    }
    inside(tree, element)
}

/// The length of the line end after `<pre>` and its like, which is no part of their text.
fn dropped_line_end(tree: &Tree, element: NodeId) -> usize {
    let drops = names::drops_first_newline(tree.html_name(element));
    if drops { leading_line_end(&tree.source()[tree.inner_span(element)]) } else { 0 }
}

fn write(
    planner: &Planner,
    patch: usize,
    place: Place,
    markup: &str,
    filling: fn(String) -> Filling,
) -> Result<TreeEdit, Refusal> {
    let markup = planner.spell(markup, place.parent)?;
    let effect = Effect::Write(planner.fragment(&markup, place.parent)?);
    Ok(fill(planner.tree, patch, place, effect, filling(markup)))
}

fn fill(tree: &Tree, patch: usize, place: Place, effect: Effect, filling: Filling) -> TreeEdit {
    let Place { anchor, parent, nodes, source, slot } = place;
    let mut cuts = vec![Cut { patch: Some(patch), range: source.clone(), filling }];
    let takes_the_body = match tree.html_name(anchor) {
        "body" => nodes.contains(&anchor.index()),
        name => name == "html",
    };
    let runs_on = tree.end_tag(anchor).is_none() && !takes_the_body && !matches!(effect, Effect::Lift);
    if let Some(tags) = runs_on.then(|| closing_tags_in(tree, &source)).flatten() {
        cuts[0].range.end = tags.start;
        cuts.push(Cut::new(patch, tags.end..source.end, ""));
    }
    TreeEdit { patch, anchor, parent, nodes, source, effect, slot, cuts }
}

/// The page's `</body></html>`, which an element spans when a browser puts what follows them into it.
fn closing_tags_in(tree: &Tree, source: &Range<usize>) -> Option<Range<usize>> {
    let start = Some(tree.epilogue).filter(|start| source.contains(start))?;
    let text = &tree.source().as_bytes()[..source.end];
    let mut end = start;
    for tag in [b"</body>", b"</html>"] {
        let next = text.len() - text[end..].trim_ascii_start().len();
        if text.get(next..next + tag.len()).is_some_and(|found| found.eq_ignore_ascii_case(tag)) {
            end = next + tag.len();
        }
    }
    // Those of a page that was pasted into this one are the element's own.
    let rest = tree.source()[end..].to_ascii_lowercase();
    (end > start && !rest.contains("</body") && !rest.contains("</html")).then_some(start..end)
}
