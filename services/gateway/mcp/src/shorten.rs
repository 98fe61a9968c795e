//! Takes out of a long reply what an agent does not act on. A short reply stays as every transport gives it.

use std::collections::BTreeSet;

use agentic_html_catalog::{self as catalog, Field};
use prost_reflect::MessageDescriptor;
use serde_json::{Map, Value as Json, json};

use super::clip::cost;

/// The parameter, of every tool, that turns this off.
pub(crate) const FULL: &str = "full";
/// Some 2,000 characters. Below that, saying what is missing would cost most of what it saves.
const SHORT: usize = 2_800;
/// For the styles of three notes, which leaves their reply under 4,000. A component's variables can fill that alone.
const STYLE_CHARS: usize = 1_950;

/// What a rule's declarations have in common, and an agent needs to choose it and patch it.
const OF_A_RULE: [&str; 5] = ["rule", "rule_selector", "conditions", "matches", "built_from"];

/// `data` is a `message` as JSON. Returns the names of what was left out.
pub(crate) fn shorten(message: &MessageDescriptor, data: &mut Json) -> BTreeSet<String> {
    let mut left_out = BTreeSet::new();
    if cost("", data, SHORT) <= SHORT {
        return left_out;
    }
    let style_chars = STYLE_CHARS / data["annotations"].as_array().map_or(1, |notes| notes.len().clamp(1, 3));
    visit(message, data, false, &mut |fields, object, _| {
        left_out.extend(fields.iter().filter_map(|field| shorten_field(field, object, style_chars)));
    });
    if !left_out.is_empty() {
        visit(message, data, false, &mut |fields, object, is_in_a_list| {
            for field in fields.iter().filter(|field| is_in_a_list && !field.descriptor.supports_presence()) {
                if object.get(&field.name).is_some_and(says_nothing) {
                    object.shift_remove(&field.name);
                }
            }
        });
    }
    left_out
}

pub(crate) fn has_secondary_fields(message: &MessageDescriptor) -> bool {
    let (mut pending, mut seen) = (vec![message.clone()], BTreeSet::new());
    while let Some(message) = pending.pop() {
        for field in catalog::fields(&message).iter().filter(|it| seen.insert(it.descriptor.full_name())) {
            if field.rules.secondary {
                return true;
            }
            pending.extend(field.descriptor.kind().as_message().cloned());
        }
    }
    false
}

/// Calls `act` on each object, with whether it lies in a list. One that reports a failure is passed over.
fn visit(
    message: &MessageDescriptor,
    value: &mut Json,
    is_in_a_list: bool,
    act: &mut impl FnMut(&[Field], &mut Map<String, Json>, bool),
) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| visit(message, item, true, act)),
        Json::Object(object) if object.get("ok") != Some(&Json::Bool(false)) => {
            let fields = catalog::fields(message);
            act(fields, object, is_in_a_list);
            for field in fields {
                if let Some((nested, value)) =
                    field.descriptor.kind().as_message().zip(object.get_mut(&field.name))
                {
                    visit(nested, value, is_in_a_list, act);
                }
            }
        }
        _ => {}
    }
}

/// Says what it left out, if anything.
fn shorten_field(field: &Field, object: &mut Map<String, Json>, style_chars: usize) -> Option<String> {
    match (field.name.as_str(), object.get_mut(&field.name).filter(|value| !says_nothing(value))?) {
        _ if field.rules.secondary => object.shift_remove(&field.name).map(|_| field.name.clone()),
        ("diff", Json::String(diff)) => {
            let changed: String = diff.split_inclusive('\n').filter(|line| !line.starts_with(' ')).collect();
            (std::mem::replace(diff, changed).len() > diff.len()).then(|| "the diff's unchanged lines".into())
        }
        ("styles", Json::Array(declarations)) => {
            declarations.retain(|declaration| declaration["inherited"] != true);
            // The most telling come first.
            let fits =
                |count: &usize| Json::from(by_rule(&declarations[..*count])).to_string().len() <= style_chars;
            let count = (1..=declarations.len()).rfind(fits).unwrap_or(declarations.len().min(1));
            *declarations = by_rule(&declarations[..count]);
            Some("inherited and minor styles, and details of the others".into())
        }
        _ => None,
    }
}

fn says_nothing(value: &Json) -> bool {
    *value == false || value.as_array().is_some_and(Vec::is_empty)
}

/// Each rule once, with its declarations as `css` and the variables that other rules set.
fn by_rule(declarations: &[Json]) -> Vec<Json> {
    let rule_of = |declaration: &Json| -> Json {
        OF_A_RULE.into_iter().filter_map(|key| Some((key, declaration.get(key)?.clone()))).collect()
    };
    let mut rules: Vec<(Json, Vec<&Json>)> = Vec::new();
    for declaration in declarations {
        let rule = rule_of(declaration);
        match rules.iter_mut().find(|(known, _)| *known == rule) {
            Some((_, its_own)) => its_own.push(declaration),
            None => rules.push((rule, vec![declaration])),
        }
    }
    let described = rules.into_iter().map(|(mut rule, its_own)| {
        let variables =
            its_own.iter().filter_map(|declaration| declaration["variables"].as_array()).flatten();
        let variables = variables.filter(|variable| variable["rule"] != rule["rule"]);
        let variables =
            variables.map(|it| json!({ "name": it["name"], "value": it["value"], "rule": it["rule"] }));
        rule["variables"] = variables.collect();
        rule["css"] = its_own.into_iter().map(as_css).collect::<Vec<_>>().join("; ").into();
        rule
    });
    described.collect()
}

fn as_css(declaration: &Json) -> String {
    let [property, value] = ["property", "value"].map(|key| declaration[key].as_str().unwrap_or_default());
    format!("{property}: {value}{}", if declaration["important"] == true { " !important" } else { "" })
}
