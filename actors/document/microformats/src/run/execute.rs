//! One action: looked up, gated, confirmed and sent.

use std::time::SystemTime;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use url::Url;

use super::HostError;
use crate::json::{self, Object, plain_text};
use crate::naming::find_action;
use crate::origin::is_http;
use crate::prepare::{check, prepare_checked};
use crate::text::quoted;
use crate::{Action, ActionError, Binding, ErrorKind, Graph, Method, Prepared, Response, arguments};

/// The caller's means of acting: a transport with its session, a person to ask, perhaps a browser.
pub trait Executor {
    /// Sends a request that has passed every gate. It must not follow a redirect to another origin.
    fn send(&mut self, request: &Request) -> impl Future<Output = Result<Response, HostError>>;

    /// Asks a person whether to go ahead. Unless this is implemented, the answer is no.
    fn confirm(&mut self, _tool: &str, _prepared: &Prepared) -> impl Future<Output = bool> {
        async { false }
    }

    /// How actions are carried out. For [`Mode::Browser`], implement [`Self::drive`] too.
    fn mode(&self) -> Mode {
        Mode::Http
    }

    /// Fills in a live control, then submits or clicks it. Unless [`Control::cross_origin`] allows, it must
    /// refuse a form or link that leads to another origin.
    fn drive(&mut self, _control: &Control) -> impl Future<Output = Result<(), HostError>> {
        async { Err("this executor has no browser".into()) }
    }

    /// The present time.
    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}

/// How actions are carried out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// By a request to the action's endpoint.
    Http,
    /// By the real form, button or link, where the action has one.
    Browser,
}

/// A request, ready for the wire.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The action's method.
    pub method: Method,
    /// Absolute, with the arguments in its query if the method is safe.
    pub url: String,
    /// The page chose these, so drop any that your transport must control, such as `Host`.
    pub headers: Vec<(String, String)>,
    /// JSON, or form fields if the page's `Content-Type` asks for them. A safe method has none.
    pub body: Option<String>,
    /// It goes to another origin than the page's, so send no cookies or other credentials.
    pub cross_origin: bool,
    /// It may be sent again after a retryable failure.
    pub idempotent: bool,
}

/// A control in a live page, and what to enter in it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Control {
    /// Its place among the matches of `[data-agent="action"]`.
    pub index: usize,
    /// Its `data-agent-name`, by which to notice that the page has changed.
    pub name: String,
    /// The caller's arguments, by `data-agent-param`. Other inputs keep their values.
    pub inputs: Map<String, Value>,
    /// Whether the page lets it lead to another origin.
    pub cross_origin: bool,
}

/// How a call ended. It serialises as `{ok, result}`, `{ok, refused}` or `{ok, error}`.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// The [`Response`], or `{bound}` for a control that was driven.
    Done(Value),
    /// A gate stopped it, and nothing was sent.
    Refused(String),
    /// It could not be sent, or the site answered with an error.
    Failed(ActionError),
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let outcome = match self {
            Self::Done(result) => json!({"ok": true, "result": result}),
            Self::Refused(reason) => json!({"ok": false, "refused": reason}),
            Self::Failed(error) => json!({"ok": false, "error": error}),
        };
        outcome.serialize(out)
    }
}

/// Carries out a model's tool call on the page at `page_url`, through every gate.
///
/// `tool` and `target` are as for [`Graph::find_action`]. Pacing and retries are the executor's.
///
/// ```
/// use agentic_html_microformats::{Executor, HostError, Outcome, Request, Response, execute_tool, extract};
///
/// struct Echo;
///
/// impl Executor for Echo {
///     async fn send(&mut self, request: &Request) -> Result<Response, HostError> {
///         Ok(Response::new(200, Vec::new(), &request.url))
///     }
/// }
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), HostError> {
/// let html = r#"<a data-agent="action" data-agent-name="close" data-agent-endpoint="/account"></a>"#;
/// # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
/// let (graph, arguments) = (extract(&dom)?, Default::default());
/// let outcome = execute_tool(&mut Echo, &graph, "https://shop.example/", "close", None, &arguments).await;
/// assert!(matches!(outcome, Outcome::Refused(_)), "there was nobody to confirm it");
/// # Ok(())
/// # }
/// ```
pub async fn execute_tool(
    executor: &mut impl Executor,
    graph: &Graph,
    page_url: &str,
    tool: &str,
    target: Option<&str>,
    arguments: &Map<String, Value>,
) -> Outcome {
    let Some(action) = find_action(graph, tool, target) else {
        return Outcome::Failed(ActionError::new(ErrorKind::Client, no_such_tool(tool, target)));
    };
    match clear(executor, action, page_url, arguments).await {
        Ok(call) => call.make(executor).await,
        Err(stopped) => stopped,
    }
}

pub(super) fn no_such_tool(tool: &str, target: Option<&str>) -> String {
    let target = target.map(|target| format!(" for {}", quoted(target))).unwrap_or_default();
    format!("This page has no action {}{target}.", quoted(tool))
}

/// What has passed the gates.
pub(super) enum Call {
    Send(Request),
    Drive(Control, &'static str),
}

pub(super) async fn clear(
    executor: &mut impl Executor,
    action: &Action,
    page_url: &str,
    arguments: &Object,
) -> Result<Call, Outcome> {
    let inputs = check(action, arguments).map_err(Outcome::Failed)?;
    let prepared = prepare_checked(action, &inputs, Some(page_url));
    if prepared.blocked {
        return Err(Outcome::Refused(prepared.warnings[0].clone()));
    }
    let bound = match (executor.mode(), action.binding()) {
        (Mode::Browser, Binding::DomForm { .. }) => Some("dom-form"),
        (Mode::Browser, Binding::DomElement { .. }) => Some("dom-element"),
        _ => None,
    };
    let call = match bound {
        Some(bound) => {
            let (name, cross_origin) = (action.name.clone(), action.cross_origin == Some(true));
            Call::Drive(Control { index: action.ordinal, name, inputs, cross_origin }, bound)
        }
        None => Call::Send(request(action, &prepared, &inputs, page_url).ok_or_else(|| {
            Outcome::Failed(ActionError::new(ErrorKind::Client, "The action has no endpoint to send to."))
        })?),
    };
    if prepared.confirmation_required && !executor.confirm(action.tool_name(), &prepared).await {
        return Err(Outcome::Refused(format!("No person confirmed it. {}", prepared.warnings.join(" "))));
    }
    Ok(call)
}

impl Call {
    pub(super) async fn make(self, executor: &mut impl Executor) -> Outcome {
        let outcome = match self {
            Self::Drive(control, bound) => {
                executor.drive(&control).await.map(|()| Outcome::Done(json!({"bound": bound})))
            }
            Self::Send(request) => executor.send(&request).await.map(|response| match response.status {
                ..400 => Outcome::Done(json::value_of(&response)),
                _ => Outcome::Failed(ActionError::from_response(&response, executor.now())),
            }),
        };
        outcome
            .unwrap_or_else(|error| Outcome::Failed(ActionError::new(ErrorKind::Network, error.to_string())))
    }
}

fn request(action: &Action, prepared: &Prepared, inputs: &Object, page_url: &str) -> Option<Request> {
    let page = Url::parse(page_url).ok()?;
    let mut url = page.join(action.endpoint.as_ref()?).ok().filter(is_http)?;
    let mut headers: Vec<_> =
        prepared.headers.iter().map(|(name, value)| (name.clone(), plain_text(value))).collect();
    let values =
        arguments::values(action, inputs).into_iter().filter(|(name, _)| arguments::is_sendable(name));
    let fields: Vec<_> = values.map(|(name, value)| (name, plain_text(&value))).collect();
    let content_type = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    let body = match content_type.map(|(_, value)| value.to_ascii_lowercase()) {
        _ if action.method.is_safe() => {
            if !fields.is_empty() {
                url.query_pairs_mut().extend_pairs(fields);
            }
            None
        }
        Some(media) if media.starts_with("application/x-www-form-urlencoded") => {
            Some(url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish())
        }
        media => {
            headers.extend(media.is_none().then(|| ("Content-Type".into(), "application/json".into())));
            json::to_json(&prepared.body).ok()
        }
    };
    Some(Request {
        method: action.method,
        cross_origin: url.origin() != page.origin(),
        url: url.into(),
        headers,
        body,
        idempotent: action.is_idempotent(),
    })
}
