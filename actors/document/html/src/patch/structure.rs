//! The actions that add, remove and move whole nodes.

use std::ops::Range;

use super::plan::Planner;
use super::spelling::{escape_text, leading_line_end, with_newlines};
use crate::request::{Position, Refusal};
use crate::tree_edit::{Cargo, Cut, Effect, Filling, Slot, TreeEdit};
use crate::{NodeId, logic, names};

/// Where a change happens, before it is known what goes there.
struct Place {
    anchor: NodeId,
    parent: NodeId,
    nodes: Range<usize>,
    source: Range<usize>,
    slot: Slot,
}

impl Planner<'_> {
    pub(super) fn remove(&self, patch: usize, target: NodeId, effect: Effect) -> TreeEdit {
        self.fill(patch, self.whole(target), effect, Filling::Text(String::new()))
    }

    pub(super) fn replace(&self, patch: usize, target: NodeId, markup: &str) -> Result<TreeEdit, Refusal> {
        self.write(patch, self.whole(target), markup, Filling::Replacement)
    }

    pub(super) fn insert(
        &self,
        patch: usize,
        target: NodeId,
        at: Position,
        markup: &str,
    ) -> Result<TreeEdit, Refusal> {
        self.write(patch, self.edge(target, at)?, markup, Filling::Text)
    }

    pub(super) fn set_text(&self, patch: usize, target: NodeId, text: &str) -> Result<TreeEdit, Refusal> {
        let (tree, name) = (self.tree, self.tree.html_name(target));
        if names::is_raw_text(name) {
            let reason =
                format!("text in <{name}> cannot be escaped; use replace_text, or replace the element");
            return Err(Refusal::cannot_apply(reason));
        }
        let (nodes, source) = (target.index() + 1..tree.subtree_end(target), self.inside_from_start(target)?);
        let place = Place { anchor: target, parent: target, nodes, source, slot: Slot::Whole };
        let change = self.write(patch, place, &escape_text(text), Filling::Text)?;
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
        &self,
        patch: usize,
        moved: NodeId,
        to: NodeId,
        at: Position,
    ) -> Result<TreeEdit, Refusal> {
        if self.tree.contains(moved, to) {
            let reason = "`destination` is the element that moves, or lies inside it; choose one outside it";
            return Err(Refusal::cannot_apply(reason));
        }
        Ok(self.fill(
            patch,
            self.edge(to, at)?,
            Effect::Carry(Cargo { element: moved, riders: 0 }),
            Filling::Carried(self.tree.span(moved)),
        ))
    }

    fn whole(&self, element: NodeId) -> Place {
        let tree = self.tree;
        let (parent, nodes) = (tree.node(element).parent, element.index()..tree.subtree_end(element));
        Place { anchor: element, parent, nodes, source: tree.span(element), slot: Slot::Whole }
    }

    fn edge(&self, element: NodeId, position: Position) -> Result<Place, Refusal> {
        let Place { parent, nodes, source, .. } = self.whole(element);
        let (parent, node, offset, slot) = match position {
            Position::Before => (parent, nodes.start, source.start, Slot::Before),
            Position::After => (parent, nodes.end, source.end, Slot::After),
            Position::Prepend => {
                let inside = self.inside_from_start(element)?;
                (element, nodes.start + 1, inside.start + self.dropped_line_end(element), Slot::Prepend)
            }
            Position::Append => (element, nodes.end, self.inside(element)?.end, Slot::Append),
        };
        Ok(Place { anchor: element, parent, nodes: node..node, source: offset..offset, slot })
    }

    fn inside(&self, element: NodeId) -> Result<Range<usize>, Refusal> {
        let name = self.tree.html_name(element);
        if names::is_void(name) {
            let reason =
                format!("<{name}> can have no content; insert before or after it, or set an attribute");
            return Err(Refusal::cannot_apply(reason));
        }
        Ok(self.tree.inner_span(element))
    }

    /// As `inside`, unless the start tag ends sooner for the parser than for its author: `<a {% if b > 1 %}…>`.
    fn inside_from_start(&self, element: NodeId) -> Result<Range<usize>, Refusal> {
        let tag = self.tree.start_tag(element).unwrap_or_default();
        if logic::ends_inside_tag(self.tree.source(), tag.clone()) {
            return Err(Refusal::cannot_apply(format!(
                "as HTML, the start tag at line {} ends in the middle of a template tag; use replace_text",
                self.tree.line_of(tag.start)
            )));
        }
        self.inside(element)
    }

    /// The length of the line end after `<pre>` and its like, which is no part of their text.
    fn dropped_line_end(&self, element: NodeId) -> usize {
        let drops = names::drops_first_newline(self.tree.html_name(element));
        if drops { leading_line_end(&self.tree.source()[self.tree.inner_span(element)]) } else { 0 }
    }

    fn write(
        &self,
        patch: usize,
        place: Place,
        markup: &str,
        filling: fn(String) -> Filling,
    ) -> Result<TreeEdit, Refusal> {
        let markup = self.spell(markup, place.parent)?;
        let effect = Effect::Write(self.fragment(&markup, place.parent)?);
        Ok(self.fill(patch, place, effect, filling(markup)))
    }

    fn fill(&self, patch: usize, place: Place, effect: Effect, filling: Filling) -> TreeEdit {
        let Place { anchor, parent, nodes, source, slot } = place;
        let mut cuts = vec![Cut { patch: Some(patch), range: source.clone(), filling }];
        let takes_the_body = match self.tree.html_name(anchor) {
            "body" => nodes.contains(&anchor.index()),
            name => name == "html",
        };
        let runs_on =
            self.tree.end_tag(anchor).is_none() && !takes_the_body && !matches!(effect, Effect::Lift);
        if let Some(tags) = runs_on.then(|| self.closing_tags_in(&source)).flatten() {
            cuts[0].range.end = tags.start;
            cuts.push(Cut::new(patch, tags.end..source.end, ""));
        }
        TreeEdit { patch, anchor, parent, nodes, source, effect, slot, cuts }
    }

    /// The page's `</body></html>`, which an element spans when a browser puts what follows them into it.
    fn closing_tags_in(&self, source: &Range<usize>) -> Option<Range<usize>> {
        let start = Some(self.tree.epilogue).filter(|start| source.contains(start))?;
        let text = &self.tree.source().as_bytes()[..source.end];
        let mut end = start;
        for tag in [b"</body>", b"</html>"] {
            let next = text.len() - text[end..].trim_ascii_start().len();
            if text.get(next..next + tag.len()).is_some_and(|found| found.eq_ignore_ascii_case(tag)) {
                end = next + tag.len();
            }
        }
        // Those of a page that was pasted into this one are the element's own.
        let rest = self.tree.source()[end..].to_ascii_lowercase();
        (end > start && !rest.contains("</body") && !rest.contains("</html")).then_some(start..end)
    }
}
