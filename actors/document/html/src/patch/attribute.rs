//! The actions that change one attribute and leave the rest of the tag as it is written.

use std::collections::HashMap;
use std::ops::Range;

use super::planner::Planner;
use super::spelling::{escape_value, with_newlines};
use crate::request::Refusal;
use crate::tag::{TagReader, WrittenAttribute};
use crate::text::abridge;
use crate::tree_edit::{Cut, Effect, Slot, TreeEdit};
use crate::{NodeId, Tree, logic};

pub(super) fn set_attribute(
    planner: &Planner,
    patch: usize,
    target: NodeId,
    name: &str,
    value: &str,
) -> Result<TreeEdit, Refusal> {
    let is_forbidden = |c: char| c.is_whitespace() || c.is_control() || "\"'<>/=".contains(c);
    if name.is_empty() || name.chars().any(|c| is_forbidden(c) || !planner.page.can_encode(c)) {
        return Err(Refusal::cannot_apply(format!(
            "`{}` cannot name an attribute here; put the name alone in `name`, and the value in `content`",
            abridge(name, 80)
        )));
    }
    check_whole(planner.tree, target, name)?;
    Ok(set_value(planner, patch, target, name, with_newlines(value), escape_value))
}

pub(super) fn modify_style(
    planner: &Planner,
    patch: usize,
    target: NodeId,
    declarations: &str,
) -> Result<TreeEdit, Refusal> {
    check_whole(planner.tree, target, "style")?;
    let old = planner.tree.attribute(target, "style").unwrap_or_default();
    let new = agentic_html_css::merge_inline(old, &with_newlines(declarations))
        .map_err(|e| Refusal::cannot_apply(e.to_string()))?;
    if new.is_empty() && planner.tree.attribute(target, "style").is_none() {
        return remove_attribute(planner.tree, patch, target, "style");
    }
    let written =
        written_attributes(planner.tree, target, "style").next().and_then(|attribute| attribute.value);
    let written = &planner.tree.source()[written.unwrap_or_default()];
    Ok(set_value(planner, patch, target, "style", new, |new, quote| respell_style(new, old, written, quote)))
}

pub(super) fn remove_attribute(
    tree: &Tree,
    patch: usize,
    target: NodeId,
    name: &str,
) -> Result<TreeEdit, Refusal> {
    check_whole(tree, target, name)?;
    let source = tree.source();
    // The parser ignores a repeated attribute only while the first is there, so all of them go.
    let cuts = written_attributes(tree, target, name).map(|attribute| {
        let (before, after) = (source[..attribute.name.start].trim_ascii_end(), &source[attribute.end..]);
        let needs_the_space = match after.bytes().next() {
            Some(b'/') => !before.ends_with(['"', '\'']),
            next => next.is_some_and(|byte| byte != b'>' && !byte.is_ascii_whitespace()),
        };
        let start = if needs_the_space { attribute.name.start } else { before.len() };
        Cut::new(patch, start..attribute.end, "")
    });
    Ok(retag(tree, patch, target, name, None, cuts.collect()))
}

fn set_value(
    planner: &Planner,
    patch: usize,
    target: NodeId,
    name: &str,
    value: String,
    escape: impl Fn(&str, char) -> String,
) -> TreeEdit {
    if planner.tree.attributes(target).any(|old| old.name.eq_ignore_ascii_case(name) && old.value == value) {
        return retag(planner.tree, patch, target, name, Some(value), Vec::new());
    }
    let quoted = |preferred| {
        let quote = quote_for(&value, preferred);
        format!("{quote}{}{quote}", planner.line_ends.apply(&escape(&value, quote)))
    };
    let (range, text) = match written_attributes(planner.tree, target, name).next() {
        Some(WrittenAttribute { value: Some(old), quote: Some(quote), end, .. }) => {
            (old.start - 1..end, quoted(quote))
        }
        Some(WrittenAttribute { value: Some(old), .. }) if needs_no_quotes(&value) => (old, value.clone()),
        Some(WrittenAttribute { value: Some(old), .. }) => (old, quoted('"')),
        Some(WrittenAttribute { end, .. }) => (end..end, format!("={}", quoted('"'))),
        None => {
            let at = end_of_attributes(planner.tree, target);
            (at..at, format!(" {name}={}", quoted('"')))
        }
    };
    retag(planner.tree, patch, target, name, Some(value), vec![Cut::new(patch, range, text)])
}

/// Where a new attribute goes. An implied element is given its tag later, at the same place.
fn end_of_attributes(tree: &Tree, element: NodeId) -> usize {
    let source = tree.source();
    let Some(tag) = tags_of(tree, element).next() else { return tree.span(element).start };
    let reader = TagReader::new(source.as_bytes(), tag.start);
    let after_name = reader.position();
    // The end of the tag is no place for it if that follows a bare `=`, or lies in a template tag.
    let is_finished = |last: &WrittenAttribute| {
        let awaits_value = last.quote.is_none() && last.value.as_ref().is_some_and(Range::is_empty);
        !awaits_value && !logic::ends_inside_tag(source, after_name..last.end)
    };
    reader.last().filter(is_finished).map_or(after_name, |last| last.end)
}

/// Refuses an attribute that ends sooner for the parser than for its author: `href="{{ url("a") }}"`.
fn check_whole(tree: &Tree, element: NodeId, name: &str) -> Result<(), Refusal> {
    let source = tree.source();
    let is_cut_short =
        |attribute: &WrittenAttribute| logic::ends_inside_tag(source, attribute.name.start..attribute.end);
    let Some(attribute) = written_attributes(tree, element, name).find(is_cut_short) else { return Ok(()) };
    Err(Refusal::cannot_apply(format!(
        "as HTML, `{}` at line {} ends in the middle of a template tag; change it with replace_text on the \
         element's parent",
        abridge(&source[attribute.name.start..attribute.end], 80),
        tree.line_of(attribute.name.start),
    )))
}

/// Every place where the source gives the element this attribute. The first is the one that counts.
fn written_attributes(tree: &Tree, element: NodeId, name: &str) -> impl Iterator<Item = WrittenAttribute> {
    let source = tree.source().as_bytes();
    let all = tags_of(tree, element).flat_map(|tag| TagReader::new(source, tag.start));
    all.filter(|attribute| source[attribute.name.clone()].eq_ignore_ascii_case(name.as_bytes()))
}

fn retag(
    tree: &Tree,
    patch: usize,
    element: NodeId,
    name: &str,
    value: Option<String>,
    cuts: Vec<Cut>,
) -> TreeEdit {
    let (index, at) = (element.index(), tree.span(element).start);
    TreeEdit {
        patch,
        anchor: element,
        parent: tree.node(element).parent,
        nodes: index..index,
        source: at..at,
        effect: Effect::Attribute { name: name.to_ascii_lowercase(), value },
        slot: Slot::Within,
        cuts,
    }
}

/// The tags that an element has its attributes from: `html` and `body` also take those of later namesakes.
pub(super) fn tags_of(tree: &Tree, element: NodeId) -> impl Iterator<Item = Range<usize>> {
    let merged = tree.merged_tags.iter().filter(move |(name, _)| **name == *tree.html_name(element));
    tree.start_tag(element).into_iter().chain(merged.map(|(_, span)| span.range()))
}

fn needs_no_quotes(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:#".contains(&byte))
}

/// A template engine reads its tags before any reference is decoded, so their quotes must not be escaped.
fn quote_for(value: &str, preferred: char) -> char {
    let other = if preferred == '"' { '\'' } else { '"' };
    let has_logic = value.contains("{{") || value.contains("{%");
    if has_logic && value.contains(preferred) && !value.contains(other) { other } else { preferred }
}

/// Escapes a style, giving the declarations that stay the spelling they had: `&#39;`, or a bare `&`.
fn respell_style(new: &str, old: &str, written: &str, quote: char) -> String {
    let mut in_reference = false;
    let ends_declaration = |c: char| {
        let ends = c == ';' && !in_reference;
        in_reference = c == '&' || (in_reference && (c == '#' || c.is_ascii_alphanumeric()));
        ends
    };
    let written: Vec<&str> = written.split(ends_declaration).map(str::trim_ascii).collect();
    let decoded: Vec<&str> = old.split(';').map(str::trim_ascii).collect();
    let pairs = decoded.iter().zip(&written).filter(|_| decoded.len() == written.len());
    let spellings: HashMap<_, _> = pairs.filter(|(_, written)| !written.contains(quote)).collect();
    let respell = |part: &str| match spellings.get(&part.trim_ascii()) {
        Some(spelling) => part.replacen(part.trim_ascii(), spelling, 1),
        None => escape_value(part, quote),
    };
    new.split(';').map(respell).collect::<Vec<_>>().join(";")
}
