//! Makes a long read fit by asking the server for less.
//!
//! Cutting a page of a list here would leave its cursor pointing past the items that were cut. A
//! smaller page from the server has the right cursor.

use std::collections::BTreeSet;

use agentic_html_catalog::{ApiError, Command};
use axum::http::request::Parts;
use serde_json::{Map, Value as Json};

use super::{
    Dispatch,
    clip::{BUDGET, cost},
    pictures,
    shorten::{FULL, shorten},
};

/// The parameters that bound a reply, each with a value above which no reply could fit.
const BOUNDS: [(&str, u64); 3] = [("limit", 10_000), ("max_bytes", 1 << 16), ("max_chars", 1 << 17)];

pub(crate) struct Answer {
    pub(crate) data: Json,
    /// The pictures to show with it, whose ids the data may have lost.
    pub(crate) evidence: Vec<(String, String)>,
    pub(crate) left_out: BTreeSet<String>,
    /// The parameter that was lowered, and its new value.
    pub(crate) lowered: Option<(&'static str, u64)>,
}

impl Answer {
    pub(crate) fn new(command: &Command, mut data: Json, is_full: bool) -> Self {
        let evidence = pictures::evidence(&data);
        let left_out = if is_full { BTreeSet::new() } else { shorten(&command.method.output(), &mut data) };
        Self { data, evidence, left_out, lowered: None }
    }
}

pub(crate) async fn call(
    dispatch: &impl Dispatch,
    command: &'static Command,
    mut arguments: Map<String, Json>,
    request: Option<&Parts>,
) -> Result<Answer, Json> {
    let is_full = match arguments.shift_remove(FULL).unwrap_or_default() {
        Json::Bool(is_full) => is_full,
        Json::Null => arguments.get("include_html") == Some(&Json::Bool(true)),
        _ => return Err(ApiError::invalid(FULL, "must be true or false").to_json()),
    };
    let takes = |name: &str| command.parameters().iter().any(|field| field.name == name);
    let Some((name, ceiling)) = BOUNDS.into_iter().find(|(name, _)| !command.mutates && takes(name)) else {
        let data = dispatch.call(command, arguments.into(), request).await?;
        return Ok(Answer::new(command, data, is_full));
    };
    // Unbounded, each piece of a large export would fetch all of the page that is left.
    if name == "max_bytes" && arguments.get(name).is_none_or(Json::is_null) {
        arguments.insert(name.to_owned(), ceiling.into());
    }

    let mut lowered = None;
    loop {
        let answer =
            Answer::new(command, dispatch.call(command, arguments.clone().into(), request).await?, is_full);
        let price = cost("", &answer.data, BUDGET * 64) as u64;
        let size = size(&answer.data, name).min(lowered.map_or(ceiling, |(_, bound)| bound));
        if price <= BUDGET as u64 || size <= 1 {
            return Ok(Answer { lowered, ..answer });
        }
        let bound = (size * BUDGET as u64 * 9 / 10 / price).max(1);
        arguments.insert(name.to_owned(), bound.into());
        lowered = Some((name, bound));
    }
}

/// How much a reply holds, in the unit of the parameter that bounds it.
fn size(data: &Json, bound: &str) -> u64 {
    let sizes = data.as_object().into_iter().flat_map(Map::values).map(|field| match (bound, field) {
        ("limit", Json::Array(items)) => items.len(),
        ("max_bytes", Json::String(base64)) => base64.len() / 4 * 3,
        ("max_chars", Json::String(text)) => text.chars().count(),
        _ => 0,
    });
    sizes.max().unwrap_or(0) as u64
}
