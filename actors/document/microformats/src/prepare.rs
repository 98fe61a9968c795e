//! The gates that an action passes before anything is sent.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::json::Object;
use crate::origin::{Reach, objection, reach};
use crate::text::quoted;
use crate::{Action, ActionError, ErrorKind, Method, Risk, Role, arguments};

const CREDENTIALS: [&str; 3] = ["authorization", "proxy-authorization", "cookie"];

/// A request that an action would make, and whether it may be made.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Prepared {
    /// The action's method.
    pub method: Method,
    /// The endpoint as the page wrote it. Empty if it has none.
    pub url: String,
    /// The action's headers, with `If-Match` for a versioned target and without credentials across origins.
    pub headers: Map<String, Value>,
    /// The arguments over the page's values. A safe method sends them as the query.
    pub body: Map<String, Value>,
    /// A person must agree first.
    pub confirmation_required: bool,
    /// It must not be sent, whoever agrees.
    pub blocked: bool,
    /// The reasons for both. If it is blocked, that reason comes first.
    pub warnings: Vec<String>,
}

/// Works out an action's request without sending it.
///
/// `origin` is the URL or origin of the page that offers the action; without one, only relative endpoints
/// pass. `arguments` are checked against the parameters' names, types, bounds and `required`, and a
/// failure has the kind [`ErrorKind::Validation`]. With `None`, nothing is checked and the body holds
/// the page's own values.
///
/// ```
/// use agentic_html_microformats::{extract, prepare_action};
///
/// let html = r#"<button data-agent="action" data-agent-endpoint="//elsewhere.example/pay"></button>"#;
/// # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
/// let prepared = prepare_action(&extract(&dom)?.actions[0], None, Some("https://shop.example"))?;
/// assert!(prepared.blocked);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn prepare_action(
    action: &Action,
    arguments: Option<&Map<String, Value>>,
    origin: Option<&str>,
) -> Result<Prepared, ActionError> {
    let checked = arguments.map(|arguments| check(action, arguments)).transpose()?;
    Ok(prepare_checked(action, &checked.unwrap_or_default(), origin))
}

pub(crate) fn check(action: &Action, arguments: &Object) -> Result<Object, ActionError> {
    arguments::check(action, arguments).map_err(|message| ActionError::new(ErrorKind::Validation, message))
}

pub(crate) fn prepare_checked(action: &Action, arguments: &Object, origin: Option<&str>) -> Prepared {
    let url = action.endpoint.clone().unwrap_or_default();
    let reach = reach(&url, origin);
    let objection = objection(reach, action.cross_origin == Some(true));
    let refusal = objection.map(|objection| format!("The endpoint {} {objection}.", quoted(&url)));
    let mut warnings: Vec<_> = refusal.into_iter().chain(reasons_to_confirm(action)).collect();
    let confirmation_required = !warnings.is_empty();
    if action.hints.risk == Some(Risk::Medium) && action.method.is_safe() {
        warnings.push("The risk is medium.".into());
    }
    Prepared {
        method: action.method,
        url,
        headers: headers(action, reach),
        body: arguments::nest(arguments::values(action, arguments)),
        confirmation_required,
        blocked: objection.is_some(),
        warnings,
    }
}

fn headers(action: &Action, reach: Reach) -> Object {
    let mut headers = action.headers.clone().unwrap_or_default();
    if reach != Reach::SameOrigin {
        headers.retain(|name, _| !CREDENTIALS.iter().any(|secret| name.trim().eq_ignore_ascii_case(secret)));
    }
    if let Some(version) = &action.target_version
        && !action.method.is_safe()
        && !headers.keys().any(|name| name.eq_ignore_ascii_case("if-match"))
    {
        headers.insert("If-Match".into(), version.as_str().into());
    }
    headers
}

/// Everything about the action itself that calls for a person's agreement.
pub(crate) fn reasons_to_confirm(action: &Action) -> impl Iterator<Item = String> {
    let (hints, mutates) = (&action.hints, !action.method.is_safe());
    let reasons = [
        (hints.risk == Some(Risk::High), "The risk is high."),
        (mutates && hints.risk == Some(Risk::Medium), "It changes something, and the risk is medium."),
        (mutates && hints.risk.is_none(), "It changes something, and states no risk."),
        (hints.has_unreadable_cost, "It has a cost that cannot be read."),
        (hints.reversible == Some(false), "It cannot be undone."),
        (hints.role == Some(Role::Danger), "The page marks it as dangerous."),
        (hints.human_preferred, "The page asks that a person decide."),
    ];
    let reasons = reasons.into_iter().filter(|(applies, _)| *applies).map(|(_, reason)| reason.to_owned());
    reasons.chain(action.cost().map(|cost| format!("It costs {cost}.")))
}
