//! How much an element's attributes speak for a tag. Scripts and tools change some, so few rule it out.

use super::Node;
use super::pattern::Score;
use crate::outline::{Tag, Value};

const CHANGED: Score = -4;
const MISSING_CLASS: Score = -6;
const UNEXPLAINED: Score = -2;
const MAX_UNEXPLAINED: usize = 3;

/// Vue takes `router-link` and `RouterLink` for one name, and HTML ignores case.
pub(crate) fn name_key(name: &str) -> String {
    letters(name).collect()
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| c != '-').map(|c| c.to_ascii_lowercase())
}

fn classes(value: &Value) -> Vec<&str> {
    match value {
        Value::Fixed(text) => text.split(' ').filter(|class| !class.is_empty()).collect(),
        Value::Computed(words) => words.iter().map(String::as_str).collect(),
    }
}

fn class_worth(class: &str) -> Score {
    3 + class.len().min(24) as Score / 2
}

fn value_worth(name: &str, value: &str) -> Score {
    (if name == "id" { 8 } else { 3 }) + value.len().min(24) as Score / 2
}

/// What [`likeness`] gives an element that is just as the tag says.
pub(super) fn full_likeness(tag: &Tag) -> Score {
    let worth = tag.attributes.iter().take(256).map(|attribute| match (&*attribute.name, &attribute.value) {
        ("class", value) => classes(value).into_iter().take(256).map(class_worth).sum(),
        (name, Value::Fixed(value)) if name != "style" => value_worth(name, value),
        _ => 0,
    });
    worth.sum()
}

pub(super) fn likeness(tag: &Tag, node: &Node) -> Option<Score> {
    let is_named = |one: &str, other: &str| one == other || letters(one).eq(letters(other));
    let written = tag.attribute("class").map(classes).unwrap_or_default();
    let (kept, lost): (Vec<&str>, Vec<&str>) =
        written.iter().take(256).partition(|class| node.classes.contains(class));
    if lost.len() > kept.len() {
        return None;
    }
    let mut score =
        kept.iter().copied().map(class_worth).sum::<Score>() + MISSING_CLASS * lost.len() as Score;
    for attribute in
        tag.attributes.iter().take(256).filter(|attribute| !matches!(&*attribute.name, "class" | "style"))
    {
        let shown =
            node.attributes.iter().find(|(name, _)| is_named(name, &attribute.name)).map(|&(_, value)| value);
        score += match (&attribute.value, shown) {
            (Value::Fixed(value), Some(Some(shown)))
                if value.split_ascii_whitespace().eq(shown.split_ascii_whitespace()) =>
            {
                value_worth(&attribute.name, value)
            }
            (Value::Fixed(_), None | Some(Some(_))) if attribute.name == "id" => return None,
            (Value::Fixed(_), None | Some(Some(_))) => CHANGED,
            (Value::Computed(_), None) => UNEXPLAINED,
            _ => 0,
        };
    }
    if !tag.spreads {
        let is_computed = matches!(tag.attribute("class"), Some(Value::Computed(_)));
        let more_classes = node.classes.iter().filter(|class| !is_computed && !kept.contains(class));
        let is_written = |name: &str| tag.attributes.iter().any(|attribute| is_named(name, &attribute.name));
        let more_attributes = node.attributes.iter().filter(|(name, _)| !is_written(name));
        let count =
            more_classes.take(MAX_UNEXPLAINED).count() + more_attributes.take(MAX_UNEXPLAINED).count();
        score += UNEXPLAINED * count as Score;
    }
    Some(score)
}

/// Whether nothing about the node's attributes rules the tag out.
pub(crate) fn is_alike(tag: &Tag, node: &Node) -> bool {
    likeness(tag, node).is_some()
}
