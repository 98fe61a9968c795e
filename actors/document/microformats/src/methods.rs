//! What callers can make of a graph. Each is carried out by the module of its subject.

use serde_json::Value;

use crate::{Action, Graph, Sdk, Tool, compact, naming, sdk, tools};

impl Graph {
    /// The first action with this name and, if one is given, this target. Resources' actions are tried
    /// before the page's own. The unique names of [`Self::sdk_tools`] work too.
    pub fn find_action(&self, name: &str, target: Option<&str>) -> Option<&Action> {
        naming::find_action(self, name, target)
    }

    /// A WebMCP descriptor for each action, in tool order.
    pub fn tools(&self) -> Vec<Tool> {
        tools::of(self)
    }

    /// A definition of each action, in tool order.
    ///
    /// Actions that share a name get their target or a number appended, and [`Self::find_action`] and
    /// [`execute_tool`](crate::execute_tool) take those names. They have at most 40 characters. A
    /// parameter such as `user[email]` is shown as `user_email`, and is taken under either name.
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
        sdk::definitions(self, self, sdk)
    }

    /// Those of [`Self::sdk_tools`] that are in `part`, such as a [`Selection`](crate::Selection)'s result.
    /// They keep their names in the whole graph, so a call cannot reach a namesake that was left out.
    pub fn sdk_tools_in(&self, part: &Self, sdk: Sdk) -> Vec<Value> {
        sdk::definitions(self, part, sdk)
    }

    /// The graph with repeated actions written once. Nothing is lost: [`expand`](crate::expand) restores it
    /// to the byte.
    ///
    /// ```
    /// use agentic_html_microformats::{expand, extract, to_json};
    ///
    /// let html = r#"<a data-agent="action" data-agent-name="open" data-agent-target="north"></a>
    ///               <a data-agent="action" data-agent-name="open" data-agent-target="south"></a>"#;
    /// # let dom = agentic_html_engine::Document::parse(html.as_bytes().into(), Default::default())?;
    /// let graph = extract(&dom)?;
    /// let compact = graph.compact();
    /// assert_eq!(to_json(&compact["actions"][1])?, r#"{"$template":"t1","target":"south"}"#);
    /// assert_eq!(to_json(&expand(compact)?)?, to_json(&graph)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn compact(&self) -> Value {
        compact::of(self)
    }
}
