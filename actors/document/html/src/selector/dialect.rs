//! The selectors that may name a target: type, `#id`, `.class`, `:nth-of-type(k)`, child and descendant.

use std::collections::BTreeSet;

use selectors::parser::{AnPlusB, Combinator, Component, NthSelectorData, NthType};

use super::grammar::SelectorList;

/// One compound selector, such as `li.done:nth-of-type(2)`.
#[derive(Debug, Default)]
pub(super) struct Step<'a> {
    /// Joined to the step before it by `>`.
    pub(super) is_child: bool,
    pub(super) tag: Option<&'a str>,
    /// Sets, so that a selector cannot multiply the work by repeating one.
    pub(super) ids: BTreeSet<&'a str>,
    pub(super) classes: BTreeSet<&'a str>,
    pub(super) position: Option<u32>,
}

/// The steps from left to right, or `None` if `list` is outside the dialect.
pub(super) fn steps(list: &SelectorList) -> Option<Vec<Step<'_>>> {
    let [selector] = list.slice() else { return None };
    let mut steps = Vec::new();
    let mut step = Step::default();
    for component in selector.iter_raw_match_order() {
        match component {
            Component::LocalName(tag) => step.tag = Some(tag.name.as_ref()),
            Component::ID(id) => _ = step.ids.insert(id.as_ref()),
            Component::Class(class) => _ = step.classes.insert(class.as_ref()),
            Component::Nth(NthSelectorData {
                ty: NthType::OfType,
                is_function: true,
                an_plus_b: AnPlusB(0, k),
            }) => {
                step.position = Some(u32::try_from(*k).unwrap_or(0));
            }
            Component::Combinator(combinator @ (Combinator::Child | Combinator::Descendant)) => {
                step.is_child = *combinator == Combinator::Child;
                steps.push(std::mem::take(&mut step));
            }
            _ => return None,
        }
    }
    steps.push(step);
    steps.reverse();
    Some(steps)
}

/// Parts off the run of `> tag:nth-of-type(k)` that a selector ends in, and gives the step before it.
pub(super) fn split_path<'s>(steps: &'s [Step]) -> Option<(&'s Step<'s>, Vec<(&'s str, u32)>)> {
    let as_path = |step: &'s Step| step.tag.zip(step.position).filter(|_| step.is_child);
    let origin = steps.iter().rposition(|step| as_path(step).is_none())?;
    Some((&steps[origin], steps[origin + 1..].iter().filter_map(as_path).collect()))
}
