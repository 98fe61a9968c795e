//! A command's parameters as a model reads them, at every turn: names, types, and the words that it needs.
//!
//! The server still checks ranges and unknown names, and its refusals state them.

use agentic_html_catalog::{self as catalog, Command, Field};
use prost_reflect::MessageDescriptor;
use serde_json::{Map, Value as Json, json};

use super::shorten::{FULL, has_secondary_fields};

const KEYWORDS: [&str; 6] = ["type", "enum", "default", "items", "properties", "required"];
/// From here on are the parameters that all changes share, such as `idempotency_key`.
const FIRST_SHARED_NUMBER: u32 = 100;

/// Which descriptions the members of an object get.
#[derive(Clone, Copy)]
enum Words {
    Comments,
    Briefs,
    None,
}

pub(crate) fn of(command: &Command) -> Map<String, Json> {
    let mut schema = Json::from(catalog::input_schema(command));
    trim(
        &mut schema,
        &command.input(),
        if command.brief.is_some() { Words::Briefs } else { Words::Comments },
    );
    if !command.mutates && has_secondary_fields(&command.method.output()) {
        schema["properties"][FULL] = json!({ "type": "boolean" });
    }
    schema.as_object_mut().map(std::mem::take).unwrap_or_default()
}

fn trim(object: &mut Json, message: &MessageDescriptor, words: Words) {
    let is_listed = |field: &&Field| {
        !field.rules.secondary
            && (field.descriptor.number() < FIRST_SHARED_NUMBER || !field.rules.brief.is_empty())
    };
    let listed = catalog::fields(message).iter().filter(is_listed);
    let mut all = object["properties"].take();
    object["properties"] =
        listed.map(|field| (field.name.clone(), property(all[&field.name].take(), field, words))).collect();
    keep_keywords(object);
}

fn property(mut schema: Json, field: &Field, words: Words) -> Json {
    let brief = Some(field.rules.brief.clone()).filter(|brief| !brief.is_empty());
    let (description, within) = match (words, brief) {
        (Words::None, _) => (None, Words::None),
        (_, Some(brief)) => (Some(brief), Words::None),
        (Words::Briefs, None) => (None, words),
        (Words::Comments, None) => (Some(field.description()).filter(|comment| !comment.is_empty()), words),
    };
    keep_keywords(&mut schema);
    let item = if schema.get("items").is_some() { &mut schema["items"] } else { &mut schema };
    if let Some(Json::Array(variants)) = item.get("anyOf") {
        *item = merged(variants);
    } else if let Some(nested) = field.descriptor.kind().as_message() {
        trim(item, nested, within);
    } else if field.rules.raw_json {
        item["additionalProperties"] = true.into();
    }
    if let Some(description) = description {
        schema["description"] = description.into();
    }
    schema
}

fn keep_keywords(schema: &mut Json) {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|keyword, value| KEYWORDS.contains(&keyword.as_str()) && *value != json!([]));
    }
}

/// Objects that their `type` tells apart, as one with the members of all. A line says which each takes.
fn merged(variants: &[Json]) -> Json {
    let mut all = json!({ "type": "object", "properties": { "type": null }, "required": ["type"] });
    for variant in variants {
        add_members(&mut all, variant, true);
    }
    let name =
        |variant: &Json| variant["properties"]["type"]["enum"][0].as_str().unwrap_or_default().to_owned();
    let signatures = variants.iter().map(|variant| format!("{}({})", name(variant), signature(variant)));
    all["properties"]["type"] = json!({
        "type": "string",
        "enum": variants.iter().map(name).collect::<Json>(),
        "description": signatures.collect::<Vec<_>>().join(" "),
    });
    all
}

fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object["properties"].as_object().into_iter().flatten().filter(|(name, _)| *name != "type")
}

fn add_members(all: &mut Json, object: &Json, is_described: bool) {
    for (name, member) in members(object) {
        let known = &mut all["properties"][name];
        if member.get("properties").is_some() {
            known["type"] = "object".into();
            add_members(known, member, false);
            continue;
        }
        *known = member.clone();
        keep_keywords(known);
        if let Some(description) = member.get("description").filter(|_| is_described) {
            known["description"] = description.clone();
        }
    }
}

/// As in `frameId,patch{name?,x?}`.
fn signature(object: &Json) -> String {
    let is_required =
        |name: &str| object["required"].as_array().is_some_and(|all| all.contains(&name.into()));
    let written = members(object).map(|(name, member)| {
        let within = member.get("properties").map(|_| format!("{{{}}}", signature(member)));
        format!("{name}{}{}", if is_required(name) { "" } else { "?" }, within.unwrap_or_default())
    });
    written.collect::<Vec<_>>().join(",")
}
