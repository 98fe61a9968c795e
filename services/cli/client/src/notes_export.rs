//! Joins the pages of `export_annotations` into one document.

use agentic_html_catalog::Command;
use serde_json::Value as Json;

use crate::{client::Client, failure::Failure};

/// The last page's reply, with the `content` of them all.
pub(crate) async fn all_pages(
    client: &Client,
    command: &'static Command,
    mut arguments: Json,
) -> Result<Json, Failure> {
    let mut pages = Vec::new();
    loop {
        let mut reply = client.call(command, arguments.clone()).await?;
        pages.push(reply["content"].as_str().unwrap_or_default().to_owned());
        let Some(next) = reply.get("next_cursor").filter(|next| !next.is_null()) else {
            reply["content"] =
                if reply["format"] == "json" { merge(&pages) } else { pages.join("\n") }.into();
            return Ok(reply);
        };
        arguments["cursor"] = next.clone();
    }
}

fn merge(pages: &[String]) -> String {
    let mut whole = Json::Object(Default::default());
    for (name, part) in
        pages.iter().flat_map(|page| serde_json::from_str::<serde_json::Map<_, _>>(page)).flatten()
    {
        match (&mut whole[&name], part) {
            (Json::Array(items), Json::Array(more)) => items.extend(more),
            (Json::Object(entries), Json::Object(more)) => entries.extend(more),
            (field, part) => *field = part,
        }
    }
    format!("{whole:#}\n")
}
