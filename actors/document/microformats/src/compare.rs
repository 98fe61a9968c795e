//! What an edit does to a page's offer to agents.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::coerce::amount;
use crate::extract::graph_of;
use crate::prepare::reasons_to_confirm;
use crate::text::quoted;
use crate::tree::Tree;
use crate::validate::issues_of;
use crate::{Action, Dom, Graph, Issue, Level, Property, Resource, Risk, TooComplex};

/// Something that an edit broke or weakened for agents.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What sort of thing.
    pub kind: ChangeKind,
    /// A sentence that names it.
    pub message: String,
}

/// The sorts of [`Change`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// An action was removed, renamed, disabled or excluded.
    ActionLost,
    /// An action no longer takes a parameter.
    ParameterLost,
    /// An action has a lower risk, or no longer needs confirmation.
    RiskLowered,
    /// An action has another endpoint or method.
    EndpointChanged,
    /// A visible price no longer agrees with its `data-agent-value`.
    PriceMismatch,
    /// There is a validation error that there was not before.
    NewError,
}

/// Lists what agents lose, or are told wrongly, when one version of a page replaces another.
///
/// ```
/// use agentic_html_microformats::{ChangeKind, compare};
///
/// let before = r#"<button data-agent="action" data-agent-name="pay">Pay</button>"#;
/// let after = r#"<button class="big">Pay now</button>"#;
/// # let parse = |html: &str| agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default());
/// assert_eq!(compare(&parse(before)?, &parse(after)?)?[0].kind, ChangeKind::ActionLost);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare(before: &impl Dom, after: &impl Dom) -> Result<Vec<Change>, TooComplex> {
    let read = |tree: Tree| Ok((graph_of(&tree)?, issues_of(&tree, None)?));
    let ((old, old_issues), (new, new_issues)) = (read(Tree::new(before))?, read(Tree::new(after))?);
    let mut changes = Changes::default();
    changes.actions(&old, &new);
    changes.prices(&old, &new);
    changes.errors(&old_issues, &new_issues);
    Ok(changes.0)
}

#[derive(Default)]
struct Changes(Vec<Change>);

impl Changes {
    fn add(&mut self, kind: ChangeKind, message: String) {
        self.0.push(Change { kind, message });
    }

    fn actions(&mut self, old: &Graph, new: &Graph) {
        // Namesakes pair up by endpoint first, so that removing one is not read as changing the next.
        let mut old: Vec<_> = old.all_actions().collect();
        let mut new: Vec<_> = new.all_actions().collect();
        for by_endpoint in [true, false] {
            let key = |action| pairing_key(action, by_endpoint);
            let mut waiting: HashMap<_, VecDeque<_>> = HashMap::new();
            new.iter().for_each(|&action| waiting.entry(key(action)).or_default().push_back(action));
            old.retain(|&was| {
                let now = waiting.get_mut(&key(was)).and_then(VecDeque::pop_front);
                now.map(|now| self.action(was, now)).is_none()
            });
            new = waiting.into_values().flatten().collect();
            new.sort_by_key(|action| action.element);
        }
        for lost in old {
            self.add(ChangeKind::ActionLost, format!("Agents lose the action {}.", title(lost)));
        }
    }

    fn action(&mut self, was: &Action, now: &Action) {
        let mut settled: HashSet<_> = now.enabled_params().map(|param| &param.name).collect();
        for lost in was.enabled_params().filter(|&param| settled.insert(&param.name)) {
            let message = format!("The action {} loses its parameter {}.", title(was), quoted(&lost.name));
            self.add(ChangeKind::ParameterLost, message);
        }
        let asks = |action| reasons_to_confirm(action).next().is_some();
        if was.hints.risk > now.hints.risk.or(Some(Risk::Low)) {
            let [from, to] = [was, now].map(|action| action.hints.risk.map_or("unstated", Risk::as_str));
            let message = format!("The risk of the action {} falls from {from} to {to}.", title(was));
            self.add(ChangeKind::RiskLowered, message);
        } else if asks(was) && !asks(now) {
            let message = format!("Agents will no longer ask a person before the action {}.", title(was));
            self.add(ChangeKind::RiskLowered, message);
        }
        if (was.method, &was.endpoint) != (now.method, &now.endpoint) {
            let [from, to] = [was, now].map(|action| {
                format!(
                    "{} {}",
                    action.method.as_str(),
                    quoted(action.endpoint.as_deref().unwrap_or_default())
                )
            });
            let message = format!("The endpoint of the action {} changes from {from} to {to}.", title(was));
            self.add(ChangeKind::EndpointChanged, message);
        }
    }

    fn prices(&mut self, old: &Graph, new: &Graph) {
        let disagreed = disagreeing_prices(old).map(|(resource, price)| price_key(resource, price));
        let disagreed: HashSet<_> = disagreed.collect();
        for (resource, price) in disagreeing_prices(new) {
            if !disagreed.contains(&price_key(resource, price)) {
                let [name, owner, shown, value] =
                    [&price.name, &resource.reference(), shown(price), &price.raw].map(quoted);
                let message =
                    format!("{name} of {owner} shows {shown}, but its data-agent-value is {value}.");
                self.add(ChangeKind::PriceMismatch, message);
            }
        }
    }

    /// Context is left out of the match: an old error under a renamed resource is still an old error.
    fn errors(&mut self, old: &[Issue], new: &[Issue]) {
        let mut known: HashMap<&str, Vec<&Issue>> = HashMap::new();
        old.iter().for_each(|issue| known.entry(&issue.message).or_default().push(issue));
        for issue in new.iter().filter(|issue| issue.level == Level::Error) {
            if known.get_mut(issue.message.as_str()).and_then(Vec::pop).is_none() {
                let place = issue.context.as_ref().map(|near| format!(" at {}", quoted(near)));
                let (place, Issue { code, message, .. }) = (place.unwrap_or_default(), issue);
                self.add(ChangeKind::NewError, format!("New annotation error{place} ({code}): {message}"));
            }
        }
    }
}

fn pairing_key(action: &Action, by_endpoint: bool) -> [Option<&str>; 3] {
    [Some(&action.name), action.target.as_deref(), action.endpoint.as_deref().filter(|_| by_endpoint)]
}

fn title(action: &Action) -> String {
    let name = quoted(action.tool_name());
    action.target.as_ref().map_or_else(|| name.clone(), |target| format!("{name} of {}", quoted(target)))
}

fn shown(price: &Property) -> &str {
    price.shown_price.as_deref().unwrap_or_default()
}

fn price_key<'g>(resource: &'g Resource, price: &'g Property) -> [&'g str; 3] {
    [crate::text::head(resource.id.as_deref().unwrap_or_default(), 200), &price.raw, shown(price)]
}

fn disagreeing_prices(graph: &Graph) -> impl Iterator<Item = (&Resource, &Property)> {
    let properties =
        graph.all_resources().flat_map(|resource| resource.properties.iter().map(move |own| (resource, own)));
    properties.filter(|(_, price)| {
        let (text, Some(value)) = (shown(price), amount(&price.raw)) else { return false };
        // "Was €20, now €15" agrees with either, and "Free" with zero.
        let mut figures =
            text.split(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | ',')).filter_map(amount);
        !text.is_empty() && amount(text).unwrap_or(0.0) != value && !figures.any(|figure| figure == value)
    })
}
