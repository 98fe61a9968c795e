//! A name of its own for each action, and the way back from a name.

use std::collections::{HashMap, HashSet};

use crate::{Action, Graph};

const MAX_NAME: usize = 64;

pub(crate) fn find_action<'g>(graph: &'g Graph, name: &str, target: Option<&str>) -> Option<&'g Action> {
    let has_target = |action: &&Action| target.is_none() || action.target.as_deref() == target;
    let by_unique_name = || {
        let mut named = graph.all_actions().zip(unique_names(graph));
        named.find_map(|(action, unique)| (unique == name).then_some(action)).filter(has_target)
    };
    let actions = graph.all_resources().flat_map(|resource| &resource.actions).chain(&graph.actions);
    let mut actions = actions.filter(has_target);
    actions.find(|action| action.name == name || action.tool_name() == name).or_else(by_unique_name)
}

/// In tool order. A made-up name is never any action's own, so the two kinds cannot be confused.
pub(crate) fn unique_names(graph: &Graph) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    graph.all_actions().for_each(|action| *uses.entry(action.tool_name()).or_default() += 1);
    let mut made = HashSet::new();
    let mut last_number: HashMap<String, usize> = HashMap::new();
    let names = graph.all_actions().map(|action| {
        let own = action.tool_name();
        let is_shared = uses[own] > 1;
        let stem = match &action.target {
            Some(target) if is_shared => portable(&format!("{own}_{target}")),
            _ => portable(own),
        };
        if !is_shared && stem == own {
            return stem;
        }
        let mut name = stem.clone();
        while uses.contains_key(name.as_str()) || !made.insert(name.clone()) {
            let number = last_number.entry(stem.clone()).or_default();
            *number += 1;
            let suffix = format!("_{number}");
            name = format!("{}{suffix}", &stem[..stem.len().min(MAX_NAME - suffix.len())]);
        }
        name
    });
    names.collect()
}

/// A name that every provider accepts.
fn portable(name: &str) -> String {
    name.chars().take(MAX_NAME).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}
