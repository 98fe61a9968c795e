//! An action with its hints and parameters.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::{owned, typehint};
use crate::coerce::{amount, whole};
use crate::json::parse_object;
use crate::text::words;
use crate::tree::{Element, Tree};
use crate::{Action, Hints, Method, Param, Risk, Role};

type Index<'t> = OnceCell<HashMap<&'t str, Element<'t>>>;

/// Indexes that few pages need, made on first use.
pub(super) struct Lookups<'t> {
    tree: &'t Tree<'t>,
    elements: Index<'t>,
    resources: Index<'t>,
}

impl<'t> Lookups<'t> {
    pub(super) fn new(tree: &'t Tree<'t>) -> Self {
        Self { tree, elements: OnceCell::new(), resources: OnceCell::new() }
    }

    fn first(
        &self,
        index: &Index<'t>,
        key_of: impl Fn(Element<'t>) -> Option<&'t str>,
        key: &str,
    ) -> Option<Element<'t>> {
        let index = index.get_or_init(|| {
            let mut index = HashMap::new();
            for element in self.tree.elements().filter(|element| !element.region().excluded) {
                if let Some(key) = key_of(element) {
                    index.entry(key).or_insert(element);
                }
            }
            index
        });
        index.get(key).copied()
    }

    fn element(&self, id: &str) -> Option<Element<'t>> {
        self.first(&self.elements, |element| element.attribute("id"), id)
    }

    fn resource(&self, id: &str) -> Option<Element<'t>> {
        self.first(&self.resources, |element| element.filled("id").filter(|_| element.is_resource()), id)
    }
}

pub(super) fn read<'t>(
    element: Element<'t>,
    owner: Option<Element<'t>>,
    ordinal: usize,
    lookups: &Lookups<'t>,
) -> Action {
    let owner_id = owner.and_then(|owner| owner.filled("id"));
    let target = element.filled("target").or(owner_id);
    let acted_on = if target == owner_id { owner } else { target.and_then(|id| lookups.resource(id)) };
    let method = element.annotation("method").and_then(|word| Method::parse(&word.to_ascii_uppercase()));
    let copy = |text| element.tree.copy(text);
    Action {
        name: owned(element, "name").unwrap_or_default(),
        method: method.unwrap_or(Method::Post),
        endpoint: owned(element, "endpoint"),
        target: target.map(copy),
        description: description(element, lookups),
        on_success: owned(element, "on-success"),
        response: element.annotation("response").and_then(parse_object),
        idempotent: element.flag("idempotent"),
        cross_origin: element.flag("cross-origin"),
        headers: element.annotation("headers").and_then(parse_object),
        hints: hints(element),
        params: element.descendants().filter_map(param).collect(),
        element: element.position(),
        tag: element.tag().to_owned(),
        ordinal,
        target_version: acted_on.and_then(|resource| resource.filled("version")).map(copy),
    }
}

fn description(element: Element, lookups: &Lookups) -> Option<String> {
    let filled = |text: &String| !text.is_empty();
    let attribute = |name| element.attribute(name).map(str::to_owned).filter(filled);
    let described_by = || {
        let describers = words(element.attribute("aria-describedby")?).filter_map(|id| lookups.element(id));
        Some(describers.map(Element::text).filter(filled).collect::<Vec<_>>().join(" ")).filter(filled)
    };
    owned(element, "description")
        .or_else(|| attribute("aria-label"))
        .or_else(described_by)
        .or_else(|| attribute("title"))
        .or_else(|| Some(element.text()).filter(filled))
}

fn hints(element: Element) -> Hints {
    let stated_cost = element.annotation("cost");
    let cost = stated_cost.and_then(amount);
    Hints {
        role: element.annotation("role").and_then(Role::parse),
        risk: element.annotation("risk").and_then(Risk::parse),
        human_preferred: element.flag("human-preferred") == Some(true),
        reversible: element.flag("reversible"),
        cost,
        cost_currency: cost.and_then(|_| owned(element, "cost-currency")),
        has_unreadable_cost: stated_cost.is_some() && cost.is_none(),
    }
}

fn param(element: Element) -> Option<Param> {
    let name = element.filled("param").filter(|_| !element.region().excluded)?;
    // Nested actions each list the parameters of those inside them.
    element.tree.spend(size_of::<Param>() + element.attributes().len());
    Some(Param {
        name: element.tree.copy(name),
        typehint: typehint(element),
        required: element.has("required")
            || element.flag("required") == Some(true)
            || element.attribute("aria-required") == Some("true"),
        value: value(element),
        min: element.annotation("min").and_then(whole),
        max: element.annotation("max").and_then(whole),
        disabled: element.is_disabled(),
        is_unchecked_radio: is_input(element, "radio") && !element.has("checked"),
    })
}

fn is_input(element: Element, kind: &str) -> bool {
    element.tag() == "input" && element.attribute("type").is_some_and(|own| own.eq_ignore_ascii_case(kind))
}

fn value(control: Element) -> Option<String> {
    let stated = |element: Element| element.attribute("value").map(|value| control.tree.copy(value));
    match control.tag() {
        "select" => {
            let options = || control.descendants().filter(|it| it.tag() == "option" && !it.region().excluded);
            let chosen = options().find(|option| option.has("selected")).or_else(|| options().next())?;
            stated(chosen).or_else(|| Some(chosen.untrimmed_text()))
        }
        "textarea" => Some(control.untrimmed_text()).filter(|text| !text.is_empty()).or(stated(control)),
        _ if is_input(control, "checkbox") => Some(control.has("checked").to_string()),
        _ => stated(control),
    }
}
