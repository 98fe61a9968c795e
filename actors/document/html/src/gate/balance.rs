//! Reads new markup tag by tag, before the parser's corrections can hide what is wrong with it.

use std::collections::HashMap;

use html5ever::LocalName;

use super::{Allowance, Batch, MAX_PROBLEMS};
use crate::parse::WrittenTag;
use crate::text::abridge;
use crate::tree_edit::{Cargo, Effect, Fragment, TreeEdit};
use crate::{Document, NodeId, NodeKind, Tree, logic, names};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Flaw {
    Unclosed,
    StrayEndTag,
    /// The markup ends inside a tag or comment.
    Unfinished,
    /// A start tag makes no element here, as `<td>` outside a table.
    Ignored,
    /// The parser ends the element before its end tag, as it does a `<p>` at a `<div>`.
    EndedEarly,
    /// The parser moves it out of the table.
    Fostered,
    /// It stays in the table, beside an element that the parser moves out.
    LeftInTable,
}

struct Fault {
    flaw: Flaw,
    name: LocalName,
    offset: usize,
}

/// The problems for TAG_BALANCED, and those for NO_OUT_OF_BOUNDS that show in the markup alone.
pub(super) fn markup_faults(batch: &Batch) -> (Vec<String>, Vec<String>) {
    let (mut unbalanced, mut misplaced) = (Vec::new(), Vec::new());
    let old = batch.old.written();
    for change in batch.changes {
        let (source, faults) = match &change.effect {
            Effect::Write(fragment) => (fragment.tree.source(), new_faults(batch.old, change, fragment)),
            Effect::Carry(Cargo { element: moved, .. }) => {
                let is_stray_in = |parent| is_fostered(old, *moved, old.html_name(parent));
                let is_newly = is_stray_in(change.parent) && !is_stray_in(old.node(*moved).parent);
                let fault = Fault { flaw: Flaw::Fostered, name: old.node(*moved).name.clone(), offset: 0 };
                (old.outer_source(*moved), is_newly.then_some(fault).into_iter().collect())
            }
            _ => continue,
        };
        for fault in faults {
            let is_balance = matches!(fault.flaw, Flaw::Unclosed | Flaw::StrayEndTag | Flaw::Unfinished);
            let problems = if is_balance { &mut unbalanced } else { &mut misplaced };
            if problems.len() <= MAX_PROBLEMS {
                problems.push(format!("{}: {}", batch.label(change.patch), fault.describe(source)));
            }
        }
    }
    (unbalanced, misplaced)
}

/// The fragment's faults, but for those that the source it replaces had too.
fn new_faults(page: &Document, change: &TreeEdit, fragment: &Fragment) -> Vec<Fault> {
    let old = page.written();
    let context = old.html_name(change.parent);
    let mut found = faults(fragment, context);
    if change.anchor != change.parent && is_fostered(old, change.anchor, context) {
        // In a browser the target stands before the table, so what goes beside it must be moved there too.
        found.retain(|fault| fault.flaw != Flaw::Fostered);
        let tree = &fragment.tree;
        let stays = |&id: &NodeId| tree.is_element(id) && !is_fostered(tree, id, context);
        let fault =
            |id| Fault { flaw: Flaw::LeftInTable, name: LocalName::default(), offset: tree.span(id).start };
        found.extend(tree.stored_children(fragment.top).find(stays).map(fault));
    }
    if !found.is_empty()
        && let Ok(replaced) =
            Fragment::parse(&old.source()[change.source.clone()], old, change.parent, page.limits())
    {
        let mut had =
            Allowance::of(faults(&replaced, context).into_iter().map(|fault| (fault.flaw, fault.name)));
        found.retain(|fault| {
            let key = (fault.flaw, fault.name.clone());
            // A list that leaves out `</li>` may grow in the same style.
            let is_habit = fault.flaw == Flaw::Unclosed && names::has_optional_end(&fault.name);
            !(had.excuses(&key) || (is_habit && had.ever_had(&key)))
        });
    }
    found
}

impl Fault {
    fn describe(&self, source: &str) -> String {
        let (name, rest) =
            (abridge(&self.name, 40), source.get(self.offset..).unwrap_or_default().trim_ascii_start());
        let tag = rest.split_inclusive('>').next().unwrap_or_default();
        let line = 1 + source[..source.len() - rest.len()].matches('\n').count();
        let place = format!("`{}`, at line {line} of the new markup,", abridge(tag, 60));
        match self.flaw {
            Flaw::Unclosed if tag.ends_with("/>") => {
                format!("{place} stays open, as `/>` closes only SVG and MathML. Write `<{name}></{name}>`.")
            }
            Flaw::Unclosed => format!("{place} is not closed. Add `</{name}>` before its parent ends."),
            Flaw::StrayEndTag => format!("{place} closes nothing. Remove it, or add its start tag."),
            Flaw::Unfinished => {
                format!("{place} begins a {name} that never ends. Finish it, or write `<` as `&lt;`.")
            }
            Flaw::Ignored => {
                format!("{place} would be ignored there. Put it in a parent that may hold <{name}>.")
            }
            Flaw::EndedEarly => format!(
                "{place} would end before its end tag, at something that <{name}> may not hold. Put that \
                 outside it, or use another element."
            ),
            Flaw::LeftInTable => format!(
                "{place} would stay in the table, which a browser moves the target out of. Address a row instead."
            ),
            Flaw::Fostered => {
                format!("{place} would be moved out of the table. Put it in a <td> or <caption>.")
            }
        }
    }
}

fn faults(fragment: &Fragment, context: &str) -> Vec<Fault> {
    let tree = &fragment.tree;
    let made: HashMap<usize, NodeId> =
        fragment.nodes().filter_map(|id| Some((tree.start_tag(id)?.start, id))).collect();
    let at = |flaw, tag: &WrittenTag| Fault { flaw, name: tag.name.clone(), offset: tag.span.start };
    let mut faults = Vec::new();
    let mut open: Vec<&WrittenTag> = Vec::new();
    // Where in `open` each name stands, so that a stray end tag costs no search.
    let mut places: HashMap<&str, Vec<usize>> = HashMap::new();

    for tag in &fragment.tokens.tags {
        if !tag.is_end {
            let element = made.get(&tag.span.start);
            faults.extend(element.is_none().then(|| at(Flaw::Ignored, tag)));
            if !element.map_or(names::is_void(&tag.name), |&id| tree.is_closed_by_start_tag(id)) {
                places.entry(&tag.name).or_default().push(open.len());
                open.push(tag);
            }
            continue;
        }
        let Some(&place) = places.get(&*tag.name).and_then(|places| places.last()) else {
            faults.push(at(Flaw::StrayEndTag, tag));
            continue;
        };
        let start = open[place];
        let ends_here =
            made.get(&start.span.start).is_none_or(|&id| tree.end_tag(id) == Some(tag.span.clone()));
        if !ends_here && !names::is_skeleton(&tag.name) {
            faults.push(at(Flaw::EndedEarly, start));
        }
        faults.extend(open[place + 1..].iter().map(|inner| at(Flaw::Unclosed, inner)));
        for closed in open.drain(place..) {
            places.get_mut(&*closed.name).and_then(Vec::pop);
        }
    }
    faults.extend(open.into_iter().map(|tag| at(Flaw::Unclosed, tag)));
    faults.extend(fragment.tokens.unfinished.map(|(what, offset)| Fault {
        flaw: Flaw::Unfinished,
        name: what.into(),
        offset,
    }));

    for id in fragment.nodes() {
        let parent = tree.node(id).parent;
        if is_fostered(tree, id, if parent == fragment.top { context } else { tree.html_name(parent) }) {
            faults.push(Fault {
                flaw: Flaw::Fostered,
                name: tree.node(id).name.clone(),
                offset: tree.span(id).start,
            });
        }
    }
    faults
}

/// Whether a browser would move the node out of such a parent. Template tags are gone before it could.
fn is_fostered(tree: &Tree, id: NodeId, parent: &str) -> bool {
    names::holds_table_parts(parent)
        && match tree.kind(id) {
            NodeKind::Text => !logic::is_only_tags(tree.value(id)),
            NodeKind::Element => match tree.html_name(id) {
                "caption" | "colgroup" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" => false,
                "script" | "style" | "template" | "form" => false,
                "input" => {
                    !tree.attribute(id, "type").is_some_and(|kind| kind.eq_ignore_ascii_case("hidden"))
                }
                _ => true,
            },
            _ => false,
        }
}
