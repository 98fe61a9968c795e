//! Names that every provider accepts, for actions and their parameters, and the way back from them.

use std::collections::{HashMap, HashSet};

use crate::{Action, Graph};

/// Providers take 64 characters, and an MCP client puts `mcp__<server>__` in front.
const MAX_TOOL_NAME: usize = 40;
const MAX_PARAM_NAME: usize = 64;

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

/// In tool order.
pub(crate) fn unique_names(graph: &Graph) -> Vec<String> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    graph.all_actions().for_each(|action| *uses.entry(action.tool_name()).or_default() += 1);
    let mut names = Names::new(uses.keys().copied(), MAX_TOOL_NAME);
    let unique = graph.all_actions().map(|action| {
        let own = action.tool_name();
        let is_shared = uses[own] > 1;
        let stem = match &action.target {
            Some(target) if is_shared => portable(&format!("{own}_{target}")),
            _ => portable(own),
        };
        if !is_shared && stem == own { stem } else { names.make(stem) }
    });
    unique.collect()
}

/// What is too long ends in a hash of the whole, so a name means the same action whatever else is on the page.
fn portable(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if plain.len() <= MAX_TOOL_NAME {
        return plain;
    }
    let fnv1a =
        name.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    ending_in(&plain, &format!("_{fnv1a:08x}"), MAX_TOOL_NAME)
}

/// Another name for each parameter whose own a provider would refuse: `user_email` for `user[email]`.
pub(crate) fn param_aliases(action: &Action) -> HashMap<&str, String> {
    let own_names = || action.enabled_params().map(|param| param.name.as_str());
    let is_refused = |c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.' | '-');
    let mut names = Names::new(own_names(), MAX_PARAM_NAME);
    let mut aliases = HashMap::new();
    for own in own_names().filter(|own| own.len() > MAX_PARAM_NAME || own.contains(is_refused)) {
        aliases.entry(own).or_insert_with(|| {
            let stem = own.split(is_refused).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
            names.make(if stem.is_empty() { "param".into() } else { ending_in(&stem, "", MAX_PARAM_NAME) })
        });
    }
    aliases
}

/// Makes up names. None is a name of the page's own, so the two kinds cannot be confused.
struct Names {
    taken: HashSet<String>,
    last_number: HashMap<String, usize>,
    max_length: usize,
}

impl Names {
    fn new<'a>(own: impl Iterator<Item = &'a str>, max_length: usize) -> Self {
        Self { taken: own.map(str::to_owned).collect(), last_number: HashMap::new(), max_length }
    }

    fn make(&mut self, stem: String) -> String {
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            let number = self.last_number.entry(stem.clone()).or_default();
            *number += 1;
            name = ending_in(&stem, &format!("_{number}"), self.max_length);
        }
        name
    }
}

/// `stem` is ASCII.
fn ending_in(stem: &str, suffix: &str, max_length: usize) -> String {
    format!("{}{suffix}", &stem[..stem.len().min(max_length - suffix.len())])
}
