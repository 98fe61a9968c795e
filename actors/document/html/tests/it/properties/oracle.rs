//! What a batch should do, worked out as DOM operations on html5ever's own tree.

use std::collections::HashMap;

use agentic_html_engine::{Action, Document, Patch, Position};

use crate::support::dom::{self, Data, Nodes};

/// What to do at one element. New nodes have depths from 1.
#[derive(Default)]
struct Operations {
    edges: [Nodes; 4],
    is_removed: bool,
    is_emptied: bool,
    text: Nodes,
}

pub(super) struct Oracle<'a> {
    page: &'a Document,
    nodes: Nodes,
    moves_text: bool,
    moves_elements: bool,
}

impl<'a> Oracle<'a> {
    pub(super) fn new(page: &'a Document) -> Self {
        let dom = dom::parse(page.text());
        let moves_text = dom.errors.borrow().iter().any(|error| error == "Non-space table text");
        let tree = page.tree();
        let precedes_its_table = |id| {
            tree.next_element(id).is_some_and(|table| {
                tree.name(table) == "table" && tree.span(table).start < tree.span(id).start
            })
        };
        let moves_elements = tree.elements().any(precedes_its_table);
        Self { page, nodes: dom::nodes(&dom.document), moves_text, moves_elements }
    }

    /// What a table may not hold is edited where it is written, which DOM operations cannot express.
    /// Where that is only text, the rest of the tree can still be judged.
    pub(super) fn can_judge(&self) -> bool {
        !self.moves_elements
    }

    /// How `result` differs from what the patches should give.
    pub(super) fn difference(&self, patches: &[&Patch], result: &str) -> Option<String> {
        let dom = dom::parse(result);
        let settle = |nodes| settled(nodes, self.moves_text);
        dom::difference(&settle(dom::nodes(&dom.document)), &settle(self.apply(patches)))
    }

    fn apply(&self, patches: &[&Patch]) -> Nodes {
        // What moves takes along the changes inside it, so those come first. Each edge keeps batch order.
        let mut moved: HashMap<usize, Nodes> = HashMap::new();
        for patch in patches.iter().filter(|patch| patch.action == Action::Move) {
            let target = self.find(&patch.selector);
            let is_inside = |other: &&Patch| {
                other.action != Action::Move
                    && (target..self.end(target)).contains(&self.find(&other.selector))
            };
            let (nodes, at) =
                self.operations(&patches.iter().copied().filter(is_inside).collect::<Vec<_>>(), &moved);
            self.rebuild(&nodes, target..self.end(target), &at, moved.entry(target).or_default());
        }
        let ((nodes, at), mut result) = (self.operations(patches, &moved), Vec::new());
        self.rebuild(&nodes, 0..nodes.len(), &at, &mut result);
        result
    }

    /// The nodes with their new attributes and words, and what else is to be done at each.
    fn operations(
        &self,
        patches: &[&Patch],
        moved: &HashMap<usize, Nodes>,
    ) -> (Nodes, HashMap<usize, Operations>) {
        let mut nodes = self.nodes.clone();
        let mut at: HashMap<usize, Operations> = HashMap::new();
        for patch in patches {
            let target = self.find(&patch.selector);
            let content = patch.content.clone().unwrap_or_default();
            let mut insert = |position: Position| {
                let inside = matches!(position, Position::Prepend | Position::Append);
                let new = self.fragment(&content, if inside { Some(target) } else { self.parent(target) });
                at.entry(target).or_default().edges[position as usize].extend(new);
            };
            match patch.action {
                Action::InsertBefore => insert(Position::Before),
                Action::InsertAfter => insert(Position::After),
                Action::Prepend => insert(Position::Prepend),
                Action::Append => insert(Position::Append),
                Action::Delete => at.entry(target).or_default().is_removed = true,
                Action::Replace => {
                    let operations = at.entry(target).or_default();
                    (operations.is_removed, operations.text) =
                        (true, self.fragment(&content, self.parent(target)));
                }
                Action::SetText => {
                    let operations = at.entry(target).or_default();
                    (operations.is_emptied, operations.text) = (true, vec![(1, Data::Text(content))]);
                }
                Action::Move => {
                    let subtree = moved[&target].iter();
                    let moved = subtree.map(|(depth, data)| (depth + 1 - self.nodes[target].0, data.clone()));
                    let destination = at.entry(self.find(patch.destination.as_ref().unwrap())).or_default();
                    destination.edges[patch.position.unwrap() as usize].extend(moved);
                    at.entry(target).or_default().is_removed = true;
                }
                Action::ReplaceText => {
                    for (_, data) in &mut nodes[target..self.end(target)] {
                        if let Data::Text(text) = data {
                            *text = text.replace(patch.old_content.as_ref().unwrap(), &content);
                        }
                    }
                }
                Action::SetAttribute | Action::RemoveAttribute | Action::ModifyStyle => {
                    let Data::Element { attributes, .. } = &mut nodes[target].1 else { unreachable!() };
                    match (patch.action, patch.name.clone()) {
                        (Action::SetAttribute, Some(name)) => _ = attributes.insert(name, content),
                        (Action::RemoveAttribute, Some(name)) => _ = attributes.remove(&name),
                        _ => attributes.entry("style".into()).or_default().push_str(&content),
                    }
                }
            }
        }
        (nodes, at)
    }

    /// Copies a run of siblings, carrying out the operations on the way.
    fn rebuild(
        &self,
        nodes: &Nodes,
        run: std::ops::Range<usize>,
        at: &HashMap<usize, Operations>,
        out: &mut Nodes,
    ) {
        let graft = |out: &mut Nodes, new: &Nodes, under: usize| {
            out.extend(new.iter().map(|(depth, data)| (depth + under, data.clone())));
        };
        let (none, mut index) = (Operations::default(), run.start);
        while index < run.end {
            let (depth, end, operations) = (nodes[index].0, self.end(index), at.get(&index).unwrap_or(&none));
            let [before, after, prepended, appended] = &operations.edges;
            graft(out, before, depth - 1);
            if operations.is_removed {
                // Text that was set in an element has moved with it.
                graft(out, if operations.is_emptied { &none.text } else { &operations.text }, depth - 1);
            } else {
                out.push(nodes[index].clone());
                graft(out, prepended, depth);
                graft(out, &operations.text, depth);
                self.rebuild(nodes, if operations.is_emptied { 0..0 } else { index + 1..end }, at, out);
                graft(out, appended, depth);
            }
            graft(out, after, depth - 1);
            index = end;
        }
    }

    fn find(&self, selector: &str) -> usize {
        self.page.resolve(selector).unwrap().index() - 1
    }

    fn end(&self, index: usize) -> usize {
        (index + 1..self.nodes.len())
            .find(|&next| self.nodes[next].0 <= self.nodes[index].0)
            .unwrap_or(self.nodes.len())
    }

    fn parent(&self, index: usize) -> Option<usize> {
        self.nodes[..index].iter().rposition(|(depth, _)| *depth < self.nodes[index].0)
    }

    fn fragment(&self, markup: &str, parent: Option<usize>) -> Nodes {
        match parent.map(|parent| &self.nodes[parent].1) {
            Some(Data::Element { name, .. }) => dom::parse_fragment(markup, name.clone()),
            _ => dom::nodes(&dom::parse(markup).document),
        }
    }
}

/// Joins neighbouring text, and takes out what the comparison leaves free: the spelling of a style, empty
/// `html`, `head` and `body` elements, and whitespace directly in them or at the end of the body.
fn settled(nodes: Nodes, without_text: bool) -> Nodes {
    let mut joined: Nodes = Vec::new();
    for (depth, mut data) in nodes {
        if let Data::Element { attributes, .. } = &mut data {
            attributes
                .entry("style".into())
                .and_modify(|style| style.retain(|c| c != ';' && !c.is_whitespace()));
        }
        match (joined.last_mut(), data) {
            (_, Data::Text(_)) if without_text => {}
            (Some((last_depth, Data::Text(last))), Data::Text(more)) if *last_depth == depth => {
                last.push_str(&more);
            }
            (_, data) => joined.push((depth, data)),
        }
    }

    let mut kept: Nodes = Vec::new();
    for (depth, mut data) in joined.into_iter().rev() {
        let is_empty = match &mut data {
            Data::Text(text) => {
                // Whitespace after `</body>` goes to the last text, wherever new nodes were put after that.
                let is_near_the_end = kept.iter().filter(|(depth, _)| *depth > 2).nth(8).is_none();
                if depth <= 3 || is_near_the_end {
                    text.retain(|c| !c.is_ascii_whitespace());
                }
                text.is_empty()
            }
            Data::Element { name, attributes } => {
                let has_children = kept.last().is_some_and(|(next, _)| *next > depth);
                depth <= 2
                    && matches!(&*name.local, "html" | "head" | "body")
                    && attributes.is_empty()
                    && !has_children
            }
            _ => false,
        };
        if !is_empty {
            kept.push((depth, data));
        }
    }
    kept.reverse();
    kept
}
