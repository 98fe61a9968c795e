//! The compact graph, in which repeated actions share a template.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::json::{Object, order_keys, present, value_of};
use crate::{Action, Graph};

const COMPACT_VERSION: &str = "0.1";
const ACTION_KEYS: [&str; 12] = [
    "name",
    "method",
    "endpoint",
    "target",
    "description",
    "onSuccess",
    "response",
    "idempotent",
    "crossOrigin",
    "headers",
    "hints",
    "params",
];
const PARAM_KEYS: [&str; 7] = ["name", "typehint", "required", "value", "min", "max", "disabled"];

/// Why a value cannot be expanded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// It is no graph, or one of a major version that this library does not read.
    #[error("`{0}` is missing or has an unknown major version")]
    Version(&'static str),
    /// An action refers to a template that is not there.
    #[error("there is no action template {0}")]
    UnknownTemplate(String),
}

pub(crate) fn of(graph: &Graph) -> Value {
    let mut templates = Object::new();
    let mut references = HashMap::new();
    for members in groups(graph) {
        let (id, template) = (format!("t{}", templates.len() + 1), Template::of(&members));
        references.extend(members.iter().map(|&(at, action)| (at, template.reference(&id, action))));
        templates.insert(id, template.into_value());
    }
    let mut compact = value_of(graph);
    for (at, action) in actions_mut(&mut compact).into_iter().enumerate() {
        if let Some(reference) = references.remove(&at) {
            *action = reference;
        }
    }
    if !templates.is_empty() {
        compact["agentGraphCompact"] = COMPACT_VERSION.into();
        compact["actionTemplates"] = templates.into();
    }
    compact
}

/// An action and its place in tool order.
type Member<'g> = (usize, &'g Action);

/// The sets of two or more actions that differ only in target, endpoint and parameter values.
fn groups(graph: &Graph) -> Vec<Vec<Member<'_>>> {
    let mut groups: Vec<Vec<Member>> = Vec::new();
    let mut group_at = HashMap::new();
    // A reference gives values by name, so it cannot describe a radio group.
    let has_distinct_params = |(_, action): &Member| {
        let mut names = HashSet::new();
        action.params.iter().all(|param| names.insert(&param.name))
    };
    for (at, action) in graph.all_actions().enumerate().filter(has_distinct_params) {
        let mut shape = Action { target: None, endpoint: None, ..action.clone() };
        shape.params.iter_mut().for_each(|param| param.value = None);
        let group = *group_at.entry(value_of(&shape).to_string()).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[group].push((at, action));
    }
    groups.retain(|members| members.len() > 1);
    groups
}

/// What all the members of a group agree on.
struct Template(Action);

impl Template {
    fn of(members: &[Member]) -> Self {
        let mut shared = Action { target: None, ..members[0].1.clone() };
        for (_, member) in members {
            shared.endpoint.take_if(|endpoint| member.endpoint.as_ref() != Some(endpoint));
            for (param, other) in shared.params.iter_mut().zip(&member.params) {
                param.value.take_if(|value| other.value.as_ref() != Some(value));
            }
        }
        Self(shared)
    }

    fn reference(&self, id: &str, action: &Action) -> Value {
        let own = action.params.iter().zip(&self.0.params).filter(|(_, shared)| shared.value.is_none());
        let mut values: Object =
            own.filter_map(|(param, _)| Some((param.name.clone(), param.value.clone()?.into()))).collect();
        order_keys(&mut values);
        present([
            ("$template", Some(Value::from(id))),
            ("target", action.target.clone().map(Value::from)),
            ("endpoint", action.endpoint.clone().filter(|_| self.0.endpoint.is_none()).map(Value::from)),
            ("params", (!values.is_empty()).then(|| values.into())),
        ])
        .into()
    }

    fn into_value(self) -> Value {
        let mut template = value_of(&self.0);
        move_to_end(&mut template, &["endpoint", "params"]);
        template
    }
}

fn move_to_end(value: &mut Value, keys: &[&str]) {
    let Some(object) = value.as_object_mut() else { return };
    for &key in keys {
        if let Some(member) = object.shift_remove(key) {
            object.insert(key.to_owned(), member);
        }
    }
}

/// The actions of a graph in tool order.
fn actions_mut(graph: &mut Value) -> Vec<&mut Value> {
    let (mut actions, mut holders) = (Vec::new(), vec![graph]);
    while let Some(holder) = holders.pop() {
        for (key, member) in holder.as_object_mut().into_iter().flatten() {
            match (key.as_str(), member) {
                ("actions", Value::Array(own)) => actions.extend(own),
                ("resources" | "children", Value::Array(inner)) => holders.extend(inner.iter_mut().rev()),
                _ => {}
            }
        }
    }
    actions
}

/// Restores the canonical graph from a compact one. A canonical graph comes back as it is.
pub fn expand(mut graph: Value) -> Result<Value, FormatError> {
    let is_known = |version: &Value| version.as_str().is_some_and(|version| version.starts_with("0."));
    if !is_known(&graph["agentGraph"]) {
        return Err(FormatError::Version("agentGraph"));
    }
    let mut take = |key| graph.as_object_mut().and_then(|graph| graph.shift_remove(key));
    if take("agentGraphCompact").is_some_and(|version| !is_known(&version)) {
        return Err(FormatError::Version("agentGraphCompact"));
    }
    take("selection");
    let templates = take("actionTemplates").unwrap_or_default();
    for action in actions_mut(&mut graph) {
        let Some(id) = action.get("$template") else { continue };
        let template = id.as_str().map(|id| &templates[id]).filter(|template| template.is_object());
        *action = fill(template.ok_or_else(|| FormatError::UnknownTemplate(id.to_string()))?, action);
    }
    Ok(graph)
}

fn fill(template: &Value, reference: &Value) -> Value {
    let mut action = template.clone();
    for key in ["target", "endpoint"] {
        if let Some(own) = reference.get(key) {
            action[key] = own.clone();
        }
    }
    for param in action.get_mut("params").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(own) = param["name"].as_str().and_then(|name| reference["params"].get(name)) {
            param["value"] = own.clone();
        }
        move_to_end(param, &PARAM_KEYS);
    }
    move_to_end(&mut action, &ACTION_KEYS);
    action
}
