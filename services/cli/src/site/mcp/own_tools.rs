//! The tools that every page has. They are enough to use a site, for a client that never lists tools again.

use rmcp::model::JsonObject;
use serde::Deserialize;
use serde_json::{Value as Json, json};

pub(super) const READ_PAGE: &str = "agentic_html_read_page";
pub(super) const NAVIGATE: &str = "agentic_html_navigate";
pub(super) const INVOKE: &str = "agentic_html_invoke";

/// The arguments of [`INVOKE`].
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Invocation {
    pub(super) tool: String,
    pub(super) target: Option<String>,
    pub(super) args: Option<JsonObject>,
}

pub(super) fn definitions() -> [Json; 3] {
    let text = |description| json!({ "type": "string", "description": description });
    let intent =
        text("What you are looking for. Resources that clearly do not match are left out, with their tools.");
    let invocation = json!({
        "tool": text("The action's name."),
        "target": text("The action's target, if it has one."),
        "args": { "type": "object", "description": "Values by parameter name, where the page's own will not do." },
    });
    let tool = |name, description, properties, required: &[&str]| {
        let acts = name == INVOKE;
        json!({
            "name": name,
            "description": description,
            "inputSchema": { "type": "object", "properties": properties, "required": required },
            "annotations": { "readOnlyHint": !acts, "destructiveHint": acts, "idempotentHint": !acts },
        })
    };
    [
        tool(
            READ_PAGE,
            "Read the current page: its resources, actions and text.",
            json!({ "intent": intent }),
            &[],
        ),
        tool(
            NAVIGATE,
            "Open and read another page of the site.",
            json!({ "url": text("Absolute, or relative to the current page."), "intent": intent }),
            &["url"],
        ),
        tool(
            INVOKE,
            "Run any action in the current page's graph, also one that is not among your tools.",
            invocation,
            &["tool"],
        ),
    ]
}
