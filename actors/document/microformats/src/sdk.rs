//! Tools as model SDKs take them, where each needs a name of its own.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::text::squeeze;
use crate::{Annotations, Graph, Tool};

const MAX_NAME: usize = 64;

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

impl Graph {
    /// A definition of each action, in tool order.
    ///
    /// Actions that share a name get their target or a number appended, and [`Self::find_action`] and
    /// [`execute_tool`](crate::execute_tool) take those names.
    ///
    /// ```
    /// use agentic_html_microformats::{Sdk, extract};
    ///
    /// let html = r#"<a data-agent="action" data-agent-name="open" data-agent-target="north"></a>
    ///               <a data-agent="action" data-agent-name="open" data-agent-target="south"></a>"#;
    /// # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
    /// let graph = extract(&dom)?;
    /// assert_eq!(graph.sdk_tools(Sdk::Anthropic)[1]["name"], "open_south");
    /// assert_eq!(graph.find_action("open_south", None), Some(&graph.actions[1]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sdk_tools(&self, sdk: Sdk) -> Vec<Value> {
        self.sdk_tools_in(self, sdk)
    }

    /// Those of [`Self::sdk_tools`] that are in `part`, such as a [`Selection`](crate::Selection)'s result.
    /// They keep their names in the whole graph, so a call cannot reach a namesake that was left out.
    pub fn sdk_tools_in(&self, part: &Self, sdk: Sdk) -> Vec<Value> {
        let kept: HashSet<_> = part.all_actions().map(|action| action.element).collect();
        let named = self.all_actions().zip(self.unique_names());
        let named = named.filter(|(action, _)| kept.contains(&action.element));
        named.map(|(action, name)| definition(sdk, &name, &action.tool())).collect()
    }

    /// In tool order. A made-up name is never any action's own, so the two kinds cannot be confused.
    pub(crate) fn unique_names(&self) -> Vec<String> {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        self.all_actions().for_each(|action| *uses.entry(action.tool_name()).or_default() += 1);
        let mut made = HashSet::new();
        let mut last_number: HashMap<String, usize> = HashMap::new();
        let names = self.all_actions().map(|action| {
            let own = action.tool_name();
            let is_shared = uses[own] > 1;
            let stem = match &action.target {
                Some(target) if is_shared => portable(&format!("{own}_{target}")),
                _ => portable(own),
            };
            if !is_shared && stem == own {
                return stem;
            }
            let mut name = stem.clone();
            while uses.contains_key(name.as_str()) || !made.insert(name.clone()) {
                let number = last_number.entry(stem.clone()).or_default();
                *number += 1;
                let suffix = format!("_{number}");
                name = format!("{}{suffix}", &stem[..stem.len().min(MAX_NAME - suffix.len())]);
            }
            name
        });
        names.collect()
    }
}

/// A name that every provider accepts.
fn portable(name: &str) -> String {
    name.chars().take(MAX_NAME).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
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
