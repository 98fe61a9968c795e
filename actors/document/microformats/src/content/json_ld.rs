//! A page's Schema.org article.

use std::collections::HashMap;
use std::slice;

use serde_json::Value;

use super::lookup::{matches, readable};
use crate::json;
use crate::text::trim;
use crate::tree::Element;

pub(super) const SCRIPT: &str = r#"script[type="application/ld+json"]"#;
const ARTICLE_TYPES: [&str; 6] =
    ["Article", "BlogPosting", "NewsArticle", "TechArticle", "Report", "ScholarlyArticle"];

/// The first article's fields under our names, null or empty where it lacks them.
pub(super) fn article(root: Element) -> Option<[(&'static str, Value); 10]> {
    let scripts = readable(root).filter(|&element| matches(element, SCRIPT));
    let scripts: Vec<_> = scripts.filter_map(|script| json::parse(&script.source())).collect();
    let mut nodes = Vec::new();
    scripts.iter().for_each(|script| walk(script, &mut nodes));
    let is_article = |node: &&Value| strings(&node["@type"]).any(|kind| ARTICLE_TYPES.contains(&kind));
    let article = nodes.iter().copied().find(is_article)?;

    // References are followed one step, so a cycle leads nowhere.
    let named = nodes.iter().rev().filter_map(|node| node["@id"].as_str().zip(node["name"].as_str()));
    let names: HashMap<_, _> = named.collect();
    let name = |party: &Value| {
        let referred = || names.get(party["@id"].as_str()?).copied();
        let name = party.as_str().or_else(referred).or(party["name"].as_str())?;
        Some(root.tree.copy(trim(name))).filter(|name| !name.is_empty())
    };
    let keywords = match &article["keywords"] {
        Value::String(list) => list.split(',').map(trim).filter(|word| !word.is_empty()).collect(),
        list => strings(list).collect(),
    };
    let text = |key: &str| article[key].as_str();
    Some([
        ("title", text("headline").map(trim).into()),
        ("summary", text("description").map(trim).into()),
        ("authors", items(&article["author"]).iter().filter_map(name).collect()),
        ("published", text("datePublished").into()),
        ("modified", text("dateModified").into()),
        ("publisher", name(&article["publisher"]).into()),
        ("section", strings(&article["articleSection"]).collect()),
        ("keywords", keywords),
        ("wordCount", article["wordCount"].as_number().cloned().into()),
        ("language", text("inLanguage").into()),
    ])
}

fn walk<'v>(value: &'v Value, nodes: &mut Vec<&'v Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| walk(item, nodes)),
        Value::Object(_) => {
            nodes.push(value);
            walk(&value["@graph"], nodes);
        }
        _ => {}
    }
}

/// JSON-LD writes a list of one as its item.
fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(slice::from_ref(value), Vec::as_slice)
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}
