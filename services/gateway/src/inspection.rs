//! The views of a page's annotations, for the server and for a command line that has the page itself.

use std::collections::BTreeMap;

use agentic_html_engine::{Document, Limits, ParseError, encode_page};
use agentic_html_microformats::{
    Sdk, SelectOptions, Selection, TooComplex, extract, observe_content, select_tools, validate,
};
use agentic_html_proto::v1::View;
use serde_json::{Value as Json, json};

use crate::CallError;

/// Parses a page that is only to be read, so it may be blank.
pub fn parse(bytes: Vec<u8>, limits: Limits) -> Result<Document, CallError> {
    let parsed = match Document::parse(bytes.into(), limits) {
        Err(ParseError::Empty) => Document::parse(encode_page("<html>").into(), limits),
        parsed => parsed,
    };
    parsed.map_err(|error| agentic_html_session::Error::Page(error).into())
}

/// One view, and how it was narrowed if the intent applies to it.
pub fn view(
    page: &Document,
    view: View,
    intent: Option<&str>,
    origin: Option<&str>,
) -> Result<(Json, Option<Selection>), CallError> {
    match view {
        View::Content => return Ok((json!(observe_content(page)?), None)),
        View::Validate => return Ok((json!(validate(page, origin)?), None)),
        View::Elements => return Ok((elements(page, origin)?, None)),
        _ => {}
    }
    let whole = extract(page)?;
    let selection = intent.map(|intent| select_tools(&whole, intent, SelectOptions::default()));
    let graph = selection.as_ref().map_or(&whole, |selection| &selection.result);
    let result = match view {
        View::Compact => selection.as_ref().map_or_else(|| graph.compact(), Selection::compact),
        View::Webmcp => json!(graph.tools()),
        View::Openai => whole.sdk_tools_in(graph, Sdk::OpenAi).into(),
        View::Anthropic => whole.sdk_tools_in(graph, Sdk::Anthropic).into(),
        View::Mcp => whole.sdk_tools_in(graph, Sdk::Mcp).into(),
        _ => json!(graph),
    };
    Ok((result, selection))
}

/// The graph and the issues by element, in document order, for those who would point at them.
fn elements(page: &Document, origin: Option<&str>) -> Result<Json, TooComplex> {
    let graph = extract(page)?;
    let mut found: BTreeMap<usize, Json> = BTreeMap::new();
    for resource in graph.all_resources() {
        let properties: Json = resource.properties.iter().map(|it| (&it.name, json!(it))).collect();
        found.entry(resource.element).or_default()["resource"] =
            json!({ "type": resource.kind, "id": resource.id, "properties": properties });
    }
    for action in graph.all_actions() {
        found.entry(action.element).or_default()["action"] = json!(action);
    }
    for issue in validate(page, origin)? {
        match &mut found.entry(issue.element).or_default()["issues"] {
            Json::Array(issues) => issues.push(json!(issue)),
            none => *none = json!([issue]),
        }
    }
    let located = page.tree().elements().enumerate().filter_map(|(position, element)| {
        let mut entry = found.remove(&position)?;
        entry["selector"] = page.selector(element).into();
        entry["node"] = page.node_number(element).into();
        entry["tag"] = page.tree().name(element).into();
        Some(entry)
    });
    Ok(located.collect())
}

/// An origin that cannot be read would be treated as none, which is not what its giver meant.
pub fn check_origin(origin: &str) -> Result<(), CallError> {
    match url::Url::parse(origin) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(()),
        _ => Err(CallError::invalid("origin", "must be an HTTP URL, such as https://shop.example")),
    }
}

impl From<TooComplex> for CallError {
    fn from(error: TooComplex) -> Self {
        Self::limit("annotation_work", format!("The page cannot be used: {error}."))
    }
}
