//! Tools as model SDKs take them, where each needs a name of its own.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::json::{Object, order_keys};
use crate::naming::{param_aliases, unique_names};
use crate::text::squeeze;
use crate::{Action, Annotations, Graph, Tool};

/// A format for tool definitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sdk {
    /// A function of the Chat Completions API.
    OpenAi,
    /// A tool of the Messages API.
    Anthropic,
    /// An entry of `tools/list`.
    Mcp,
    /// A function of OpenAI's Responses API.
    OpenAiResponses,
}

/// Of the actions in `part`, under the names that they have in `graph`.
pub(crate) fn definitions(graph: &Graph, part: &Graph, sdk: Sdk) -> Vec<Value> {
    let kept: HashSet<_> = part.all_actions().map(|action| action.element).collect();
    let named = graph.all_actions().zip(unique_names(graph));
    let named = named.filter(|(action, _)| kept.contains(&action.element));
    named.map(|(action, name)| definition(sdk, &name, &portable_tool(action, &name))).collect()
}

/// The descriptor with its parameters under their aliases. What a made-up name hides is said in words.
fn portable_tool(action: &Action, name: &str) -> Tool {
    let (mut tool, aliases) = (action.tool(), param_aliases(action));
    if let Some(properties) = tool.input_schema["properties"].as_object_mut() {
        let renamed = std::mem::take(properties).into_iter().map(|(own, mut schema)| {
            let Some(alias) = aliases.get(own.as_str()) else { return (own, schema) };
            schema["description"] = own.into();
            (alias.clone(), schema)
        });
        *properties = renamed.collect::<Object>();
        order_keys(properties);
    }
    for required in tool.input_schema.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten()
    {
        if let Some(alias) = required.as_str().and_then(|own| aliases.get(own)) {
            *required = alias.as_str().into();
        }
    }
    if let Some(target) =
        action.target.as_deref().filter(|&target| name != tool.name && !name.ends_with(target))
    {
        tool.description =
            Some(format!("{} (for {target})", tool.description.as_ref().unwrap_or(&tool.name)));
    }
    tool
}

fn definition(sdk: Sdk, name: &str, tool: &Tool) -> Value {
    let schema = &tool.input_schema;
    match sdk {
        Sdk::OpenAi => json!({
            "type": "function",
            "function": {"name": name, "description": with_cautions(tool), "parameters": schema},
        }),
        // Left strict, this API would make every parameter required.
        Sdk::OpenAiResponses => json!({
            "type": "function", "name": name, "description": with_cautions(tool), "parameters": schema, "strict": false,
        }),
        Sdk::Anthropic => json!({"name": name, "description": with_cautions(tool), "input_schema": schema}),
        Sdk::Mcp => {
            let hints = &tool.annotations;
            let mut annotations = json!({
                "title": name,
                "readOnlyHint": hints.read_only_hint,
                "destructiveHint": hints.destructive_hint,
                "idempotentHint": hints.idempotent_hint,
            });
            if hints.human_confirmation_hint {
                annotations["x-humanConfirmationHint"] = true.into();
            }
            let mut definition = json!({"name": name, "inputSchema": schema, "annotations": annotations});
            if let Some(description) = &tool.description {
                definition["description"] = description.as_str().into();
            }
            definition
        }
    }
}

/// The description with the safety hints in words, for formats that have no place for them.
fn with_cautions(tool: &Tool) -> String {
    let Annotations { read_only_hint, destructive_hint, .. } = tool.annotations;
    let cautions = [
        (destructive_hint, "destructive"),
        (read_only_hint && !destructive_hint, "read-only"),
        (!tool.annotations.idempotent_hint, "not idempotent (avoid blind retry)"),
        (tool.annotations.human_confirmation_hint, "requires human confirmation"),
    ];
    let cautions = cautions.into_iter().filter(|(applies, _)| *applies).map(|(_, words)| words.to_owned());
    let cost = tool.annotations.cost_hint.iter().map(|cost| format!("costs {cost}"));
    let cautions: Vec<_> = cautions.chain(cost).collect();
    let description = squeeze(tool.description.as_ref().unwrap_or(&tool.name));
    if cautions.is_empty() { description } else { format!("{description} [{}]", cautions.join("; ")) }
}
