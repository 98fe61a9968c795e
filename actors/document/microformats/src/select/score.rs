//! How well each resource matches an intent.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::intent::{Intent, stem, tokens};
use crate::{Action, Resource};

/// The intent's tokens that a resource's or action's own fields hold, and the same for its parts.
struct Matches {
    /// The highest weight of each token, by its place in the intent.
    weights: BTreeMap<usize, u8>,
    parts: Vec<Matches>,
}

impl Matches {
    fn collect_tokens(&self, held: &mut BTreeSet<usize>) {
        held.extend(self.weights.keys());
        self.parts.iter().for_each(|part| part.collect_tokens(held));
    }

    fn score(&self, rarity: &[f64]) -> f64 {
        let own = self.weights.iter().fold(0.0, |sum, (&at, &weight)| sum + rarity[at] * f64::from(weight));
        own + self.parts.iter().map(|part| part.score(rarity)).fold(0.0, f64::max)
    }
}

struct Matcher<'i>(HashMap<&'i str, usize>);

impl Matcher<'_> {
    fn weigh<'f>(&self, fields: impl Iterator<Item = (u8, Option<&'f str>)>) -> BTreeMap<usize, u8> {
        let mut weights = BTreeMap::new();
        for (weight, text) in fields {
            for &at in tokens(text.unwrap_or_default()).iter().filter_map(|token| self.0.get(stem(token))) {
                let highest = weights.entry(at).or_default();
                *highest = weight.max(*highest);
            }
        }
        weights
    }

    fn action(&self, action: &Action) -> Matches {
        let fields = [
            (3, Some(action.name.as_str())),
            (3, action.target.as_deref()),
            (2, action.description.as_deref()),
            (2, action.on_success.as_deref()),
            (1, action.endpoint.as_deref()),
        ];
        let params = action.params.iter().map(|param| (1, Some(param.name.as_str())));
        Matches { weights: self.weigh(fields.into_iter().chain(params)), parts: Vec::new() }
    }

    fn resource(&self, resource: &Resource) -> Matches {
        let fields = [(3, resource.id.as_deref()), (2, resource.kind.as_deref())];
        let properties = resource.properties.iter().flat_map(|property| {
            [(2, Some(property.value.as_str().unwrap_or(&property.raw))), (1, Some(property.name.as_str()))]
        });
        let actions = resource.actions.iter().map(|action| self.action(action));
        Matches {
            weights: self.weigh(fields.into_iter().chain(properties)),
            parts: actions.chain(resource.children.iter().map(|child| self.resource(child))).collect(),
        }
    }
}

pub(super) fn scores(resources: &[Resource], intent: &Intent) -> Vec<f64> {
    let matcher = Matcher(intent.tokens.iter().map(String::as_str).zip(0..).collect());
    let matches: Vec<_> = resources.iter().map(|resource| matcher.resource(resource)).collect();
    let mut holders = vec![0.0; intent.tokens.len()];
    for resource in &matches {
        let mut held = BTreeSet::new();
        resource.collect_tokens(&mut held);
        held.into_iter().for_each(|at| holders[at] += 1.0);
    }
    let total = resources.len() as f64;
    let rarity: Vec<_> = holders.iter().map(|holders| f64::ln((total + 1.0) / (holders + 1.0))).collect();
    matches.iter().map(|resource| resource.score(&rarity)).collect()
}
