//! Tools as model SDKs take them, where each needs a name of its own.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::naming::unique_names;
use crate::text::squeeze;
use crate::{Annotations, Graph, Tool};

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
}

/// Of the actions in `part`, under the names that they have in `graph`.
pub(crate) fn definitions(graph: &Graph, part: &Graph, sdk: Sdk) -> Vec<Value> {
    let kept: HashSet<_> = part.all_actions().map(|action| action.element).collect();
    let named = graph.all_actions().zip(unique_names(graph));
    let named = named.filter(|(action, _)| kept.contains(&action.element));
    named.map(|(action, name)| definition(sdk, &name, &action.tool())).collect()
}

fn definition(sdk: Sdk, name: &str, tool: &Tool) -> Value {
    let schema = &tool.input_schema;
    match sdk {
        Sdk::OpenAi => json!({
            "type": "function",
            "function": {"name": name, "description": with_cautions(tool), "parameters": schema},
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
