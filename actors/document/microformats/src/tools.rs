//! Actions as WebMCP tool descriptors.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::json::{self, Object, is_false, serialize_number};
use crate::prepare::reasons_to_confirm;
use crate::{Action, Graph, Method, Param, Risk, Role, TypeHint, coerce};

/// A WebMCP descriptor of one action.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tool {
    /// The action's name, which others may share.
    pub name: String,
    /// A JSON Schema of its parameters, under their dotted names.
    pub input_schema: Value,
    /// Its safety hints.
    pub annotations: Annotations,
    /// How a browser carries it out.
    pub binding: Binding,
    /// What it does, and what follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The action's target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
}

/// A tool's safety hints.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Annotations {
    /// Its method is safe.
    pub read_only_hint: bool,
    /// It deletes, is marked as dangerous or has a high risk.
    pub destructive_hint: bool,
    /// Repeating it does no more than doing it once.
    pub idempotent_hint: bool,
    /// A person must agree first.
    #[serde(skip_serializing_if = "is_false")]
    pub human_confirmation_hint: bool,
    /// What it costs, if anything.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_hint: Option<Cost>,
}

/// An amount of money.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// More than zero.
    #[serde(serialize_with = "serialize_number")]
    pub amount: f64,
    /// As the page names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.amount)?;
        self.currency.iter().try_for_each(|currency| write!(f, " {currency}"))
    }
}

/// How a browser carries out a tool.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields repeat the action's")]
pub enum Binding {
    /// By submitting the real form.
    DomForm {
        method: Method,
        #[serde(skip_serializing_if = "Option::is_none")]
        endpoint: Option<String>,
    },
    /// By clicking the real button, link or input.
    DomElement {
        tag: String,
        method: Method,
        #[serde(skip_serializing_if = "Option::is_none")]
        endpoint: Option<String>,
    },
    /// By a request, as there is no control to use.
    Http { method: Method, endpoint: String, same_origin_only: bool },
}

pub(crate) fn of(graph: &Graph) -> Vec<Tool> {
    graph.all_actions().map(Action::tool).collect()
}

impl Action {
    pub(crate) fn tool(&self) -> Tool {
        let description = match (&self.description, &self.on_success) {
            (Some(what), Some(then)) => Some(format!("{what} — {then}")),
            (what, then) => what.as_ref().or(then.as_ref()).cloned(),
        };
        let annotations = Annotations {
            read_only_hint: self.method.is_safe(),
            destructive_hint: self.method == Method::Delete
                || self.hints.role == Some(Role::Danger)
                || self.hints.risk == Some(Risk::High),
            idempotent_hint: self.is_idempotent(),
            human_confirmation_hint: reasons_to_confirm(self).next().is_some(),
            cost_hint: self.cost(),
        };
        Tool {
            name: self.tool_name().to_owned(),
            input_schema: input_schema(self),
            annotations,
            binding: self.binding(),
            description,
            resource: self.target.clone(),
        }
    }

    pub(crate) fn cost(&self) -> Option<Cost> {
        let amount = self.hints.cost.filter(|&amount| amount > 0.0)?;
        Some(Cost { amount, currency: self.hints.cost_currency.clone() })
    }

    pub(crate) fn binding(&self) -> Binding {
        let (method, endpoint) = (self.method, self.endpoint.clone());
        match self.tag.as_str() {
            "form" => Binding::DomForm { method, endpoint },
            "button" | "a" | "input" => Binding::DomElement { tag: self.tag.clone(), method, endpoint },
            _ => {
                let same_origin_only = self.cross_origin != Some(true);
                Binding::Http { method, endpoint: endpoint.unwrap_or_default(), same_origin_only }
            }
        }
    }
}

fn input_schema(action: &Action) -> Value {
    let mut properties = Object::new();
    for param in action.enabled_params() {
        if !(param.is_unchecked_radio && properties.contains_key(&param.name)) {
            properties.insert(param.name.clone(), param_schema(param));
        }
    }
    json::order_keys(&mut properties);
    let mut seen = HashSet::new();
    let required = action.enabled_params().filter(|&param| param.required && seen.insert(&param.name));
    let required: Vec<_> = required.map(|param| Value::from(param.name.as_str())).collect();
    json::present([
        ("type", Some("object".into())),
        ("properties", Some(properties.into())),
        ("additionalProperties", Some(false.into())),
        ("required", (!required.is_empty()).then(|| required.into())),
    ])
    .into()
}

fn param_schema(param: &Param) -> Value {
    let Param { typehint, min, max, .. } = *param;
    let values = [("minimum", min), ("maximum", max)];
    let length = |bound: Option<f64>, round: fn(f64) -> f64| bound.map(round).filter(|&length| length >= 0.0);
    let (kind, [(lower, min), (upper, max)]) = match typehint {
        TypeHint::Integer => ("integer", values),
        TypeHint::Number | TypeHint::Currency => ("number", values),
        TypeHint::Boolean => ("boolean", values.map(|(key, _)| (key, None))),
        _ => ("string", [("minLength", length(min, f64::ceil)), ("maxLength", length(max, f64::floor))]),
    };
    let default = param.chosen_value().filter(|text| !text.is_empty()).and_then(|text| match kind {
        "string" => Some(text.into()),
        _ => Some(coerce(text, typehint)).filter(|value| !value.is_string()),
    });
    json::present([
        ("type", Some(kind.into())),
        (lower, min.map(json::number)),
        (upper, max.map(json::number)),
        ("default", default),
    ])
    .into()
}
