//! The views of a page's annotations, for the server and for a command line that has the page itself.

use agentic_html_engine::{Document, Limits, ParseError, encode_page};
use agentic_html_microformats::{
    Sdk, SelectOptions, Selection, TooComplex, extract, observe_content, select_tools, validate,
};
use agentic_html_proto::v1::View;
use serde_json::{Value as Json, json};

use crate::ApiError;

/// Parses a page that is only to be read, so it may be blank.
pub fn parse(bytes: Vec<u8>, limits: Limits) -> Result<Document, ApiError> {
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
) -> Result<(Json, Option<Selection>), ApiError> {
    match view {
        View::Content => return Ok((json!(observe_content(page)?), None)),
        View::Validate => return Ok((json!(validate(page, origin)?), None)),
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

/// An origin that cannot be read would be treated as none, which is not what its giver meant.
pub fn check_origin(origin: &str) -> Result<(), ApiError> {
    match url::Url::parse(origin) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(()),
        _ => Err(ApiError::invalid("origin", "must be an HTTP URL, such as https://shop.example")),
    }
}

impl From<TooComplex> for ApiError {
    fn from(error: TooComplex) -> Self {
        Self::limit("annotation_work", format!("The page cannot be used: {error}."))
    }
}
