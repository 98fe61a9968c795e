//! What a page offers to agents. These types serialise as the canonical graph.

use std::iter::from_fn;
use std::time::Duration;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use crate::json::{is_false, serialize_number};
use crate::{Method, Risk, Role, TypeHint};

pub(crate) const VERSION: &str = "0.3";

/// A page's resources, actions and metadata, from [`extract`](crate::extract).
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Graph {
    /// The known members of the page's `data-agent-meta` script.
    pub meta: Map<String, Value>,
    /// The resources that lie in no other.
    pub resources: Vec<Resource>,
    /// The actions that lie in no resource.
    pub actions: Vec<Action>,
}

impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut graph = out.serialize_struct("Graph", 4)?;
        graph.serialize_field("agentGraph", VERSION)?;
        graph.serialize_field("meta", &self.meta)?;
        graph.serialize_field("resources", &self.resources)?;
        graph.serialize_field("actions", &self.actions)?;
        graph.end()
    }
}

impl Graph {
    /// Every resource, each before its children.
    pub fn all_resources(&self) -> impl Iterator<Item = &Resource> {
        let mut pending: Vec<_> = self.resources.iter().rev().collect();
        from_fn(move || pending.pop().inspect(|resource| pending.extend(resource.children.iter().rev())))
    }

    /// Every action in tool order: the page's own, then those of [`Self::all_resources`].
    pub fn all_actions(&self) -> impl Iterator<Item = &Action> {
        self.actions.iter().chain(self.all_resources().flat_map(|resource| &resource.actions))
    }

    /// The time to leave between requests: what the page's rate limit asks for, or else a second.
    pub fn request_interval(&self) -> Duration {
        let policies = self.meta.get("agentPolicies");
        let rate = policies.and_then(|policies| policies["rateLimit"]["requestsPerMinute"].as_f64());
        rate.and_then(|rate| Duration::try_from_secs_f64(60.0 / rate).ok()).unwrap_or(Duration::from_secs(1))
    }
}

/// A thing that the page shows, such as a product.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Resource {
    /// Its `data-agent-type`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Its `data-agent-id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// A token for `If-Match`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// One for each name.
    #[serde(serialize_with = "by_name")]
    pub properties: Vec<Property>,
    /// The actions for which it is the nearest resource.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    /// The resources inside it. Past 32 levels, deeper ones are listed side by side.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Resource>,
    /// Its element: see [`Dom`](crate::Dom).
    #[serde(skip)]
    pub element: usize,
}

fn by_name<S: Serializer>(properties: &[Property], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(properties.iter().map(|property| (&property.name, property)))
}

impl Resource {
    pub(crate) fn reference(&self) -> String {
        format!("{}#{}", self.kind.as_deref().unwrap_or_default(), self.id.as_deref().unwrap_or_default())
    }
}

/// A fact about a resource. Where a name repeats, the first gives every field but `values`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Property {
    /// Its `data-agent-prop`.
    #[serde(skip)]
    pub name: String,
    /// `raw`, coerced.
    pub value: Value,
    /// Every value of a name that repeats. Otherwise empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Value>,
    /// How `raw` was read.
    #[serde(skip_serializing_if = "TypeHint::is_string")]
    pub typehint: TypeHint,
    /// Its `data-agent-currency`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// Its `data-agent-value`, or else its text.
    #[serde(skip)]
    pub raw: String,
    /// The text of a price whose value is given apart.
    #[serde(skip)]
    pub(crate) shown_price: Option<String>,
}

/// Something that an agent can do.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Action {
    /// Empty if the page gives none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// POST unless the page names another.
    pub method: Method,
    /// As the page wrote it, unresolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<String>,
    /// The id of the resource acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// What it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// What to expect afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_success: Option<String>,
    /// The shape of the reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub response: Option<Map<String, Value>>,
    /// Whether the page says it is safe to repeat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotent: Option<bool>,
    /// Whether the page allows an endpoint on another origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_origin: Option<bool>,
    /// Headers for the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<Map<String, Value>>,
    /// Its risk, cost and the like.
    #[serde(skip_serializing_if = "Hints::is_empty")]
    pub hints: Hints,
    /// Its inputs. A name may repeat, as in a radio group.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub params: Vec<Param>,
    /// Its element: see [`Dom`](crate::Dom).
    #[serde(skip)]
    pub element: usize,
    #[serde(skip)]
    pub(crate) tag: String,
    /// Its place among all elements marked as actions, excluded ones too.
    #[serde(skip)]
    pub(crate) ordinal: usize,
    #[serde(skip)]
    pub(crate) target_version: Option<String>,
}

impl Action {
    pub(crate) fn tool_name(&self) -> &str {
        if self.name.is_empty() { "unnamed_action" } else { &self.name }
    }

    pub(crate) fn is_idempotent(&self) -> bool {
        self.idempotent.unwrap_or(!matches!(self.method, Method::Post | Method::Patch))
    }

    pub(crate) fn enabled_params(&self) -> impl Iterator<Item = &Param> {
        self.params.iter().filter(|param| !param.disabled)
    }
}

/// What a page says about the care that an action needs.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Hints {
    /// Its `data-agent-role`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// Its `data-agent-risk`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub risk: Option<Risk>,
    /// The page would rather a person decided.
    #[serde(skip_serializing_if = "is_false")]
    pub human_preferred: bool,
    /// Whether it can be undone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reversible: Option<bool>,
    /// What it costs.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_number")]
    pub cost: Option<f64>,
    /// The currency of `cost`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_currency: Option<String>,
    #[serde(skip)]
    pub(crate) has_unreadable_cost: bool,
}

impl Hints {
    fn is_empty(&self) -> bool {
        *self == Self { has_unreadable_cost: self.has_unreadable_cost, ..Self::default() }
    }
}

/// An input of an action.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Param {
    /// Dots nest it in the request's body.
    pub name: String,
    /// How its value is read.
    #[serde(skip_serializing_if = "TypeHint::is_string")]
    pub typehint: TypeHint,
    /// It must have a value.
    #[serde(skip_serializing_if = "is_false")]
    pub required: bool,
    /// What the control holds, uncoerced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The least value, or the least length of a string.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_number")]
    pub min: Option<f64>,
    /// The greatest value, or the greatest length of a string.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_number")]
    pub max: Option<f64>,
    /// It is neither offered nor sent.
    #[serde(skip_serializing_if = "is_false")]
    pub disabled: bool,
    #[serde(skip)]
    pub(crate) is_unchecked_radio: bool,
}

impl Param {
    /// The value that the form would submit.
    pub(crate) fn chosen_value(&self) -> Option<&str> {
        self.value.as_deref().filter(|_| !self.is_unchecked_radio)
    }
}
