//! The page's `data-agent-meta` script.

use serde_json::{Value, json};

use crate::json::{Object, is_truthy, parse, present};
use crate::tree::{Element, Tree};

const COPIED: [&str; 7] =
    ["provider", "defaults", "page", "related", "workflow", "actions", "responseSchemas"];

pub(crate) fn meta_script<'t>(tree: &'t Tree) -> Option<Element<'t>> {
    tree.elements().find(|element| {
        element.tag() == "script" && element.annotation("meta").is_some() && !element.region().excluded
    })
}

pub(super) fn read(tree: &Tree) -> Object {
    let given = meta_script(tree).and_then(|script| parse(&script.source())).unwrap_or_default();
    let copied = COPIED.map(|key| (key, truthy(&given[key])));
    let policies = truthy(&given["agent_policies"]).map(|given| policies(&given).into());
    present(copied.into_iter().chain([("agentPolicies", policies)]))
}

fn policies(given: &Value) -> Object {
    let rate_limit = truthy(&given["rate_limit"]).map(|limit| match &limit["requests_per_minute"] {
        Value::Null => json!({}),
        rate => json!({"requestsPerMinute": rate}),
    });
    present([
        ("rateLimit", rate_limit),
        ("requireAuth", given.get("require_auth").cloned()),
        ("authMethod", truthy(&given["auth_method"])),
        ("errorFormat", truthy(&given["errorFormat"])),
    ])
}

fn truthy(value: &Value) -> Option<Value> {
    is_truthy(value).then(|| value.clone())
}
