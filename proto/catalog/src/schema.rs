//! JSON Schemas for the JSON mapping.

use prost_reflect::{Kind, MessageDescriptor};
use serde_json::{Map, Value as Json, json};

use crate::Command;
use crate::descriptors::{Field, TIMESTAMP, enum_spellings, fields};

/// It is raw JSON so that a bad operation reaches its handler, and the sketch crate's tests keep its schema level.
const OPERATIONS: &str = "agentic_html.v1.NapkinApplyOperationsRequest.operations";

/// A command's parameters. Nested objects are written in place, since many model APIs refuse `$ref`.
pub fn input_schema(command: &Command) -> Map<String, Json> {
    request(&command.input())
}

fn request(message: &MessageDescriptor) -> Map<String, Json> {
    let mut schema = object(message, Field::must_be_given, &|nested| request(nested).into());
    // Any JSON is taken, but a model sends a string for a parameter that has no type, and some APIs refuse one.
    for field in fields(message).iter().filter(|field| field.rules.raw_json) {
        let property = &mut schema["properties"][&field.name];
        if property.get("type").is_none() {
            property["type"] = "object".into();
            property["additionalProperties"] = true.into();
        }
    }
    schema.insert("additionalProperties".into(), false.into());
    schema
}

/// [`input_schema`] with all else that the server takes: `null` for what may be left out, and other spellings.
pub(crate) fn lenient_request(message: &MessageDescriptor) -> Json {
    let mut schema = object(message, Field::must_be_given, &lenient_request);
    schema.insert("additionalProperties".into(), false.into());
    for field in fields(message).iter().filter(|field| !field.must_be_given()) {
        let property = &mut schema["properties"][&field.name];
        if field.descriptor.kind() == Kind::Uint64 {
            property["maximum"] = field.max().into();
        }
        if let Some(kind) = property.get_mut("type") {
            *kind = json!([kind, "null"]);
        }
        if let Some(Json::Array(choices)) = property.get_mut("enum") {
            choices.push(Json::Null);
        }
        if !field.rules.alias.is_empty() {
            schema["properties"][&field.rules.alias] = property.clone();
        }
    }
    schema.into()
}

pub(crate) fn reply(message: &MessageDescriptor) -> Json {
    let is_always_there = |field: &Field| {
        field.rules.always_sent || field.rules.nullable || !field.descriptor.supports_presence()
    };
    object(message, is_always_there, &reference).into()
}

pub(crate) fn reference(message: &MessageDescriptor) -> Json {
    json!({ "$ref": format!("#/components/schemas/{}", message.name()) })
}

fn object(
    message: &MessageDescriptor,
    is_required: fn(&Field) -> bool,
    nested: &dyn Fn(&MessageDescriptor) -> Json,
) -> Map<String, Json> {
    let fields = fields(message);
    let properties: Map<_, _> =
        fields.iter().map(|field| (field.name.clone(), property(field, nested))).collect();
    let required: Json =
        fields.iter().filter(|field| is_required(field)).map(|field| field.name.as_str()).collect();
    let entries = [("type", "object".into()), ("properties", properties.into()), ("required", required)];
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn property(field: &Field, nested: &dyn Fn(&MessageDescriptor) -> Json) -> Json {
    let rules = &field.rules;
    let mut schema = match field.descriptor.kind() {
        _ if field.descriptor.full_name() == OPERATIONS => {
            serde_json::from_str(include_str!("operations.json")).expect("a test has written it")
        }
        _ if rules.raw_json => json!({}),
        _ if rules.object => json!({ "type": "object", "additionalProperties": { "type": "string" } }),
        Kind::Message(message) if message.full_name() == TIMESTAMP => {
            json!({ "type": "string", "format": "date-time" })
        }
        Kind::Message(message) => nested(&message),
        Kind::Enum(values) => {
            let spellings: Vec<_> = enum_spellings(&values).iter().map(|(_, spelling)| spelling).collect();
            json!({ "type": "string", "enum": spellings })
        }
        Kind::Bool => json!({ "type": "boolean" }),
        Kind::Double => json!({ "type": "number" }),
        Kind::Uint32 | Kind::Uint64 => json!({ "type": "integer", "minimum": 0 }),
        Kind::Bytes => json!({ "type": "string", "contentEncoding": "base64" }),
        _ => json!({ "type": "string" }),
    };
    if field.descriptor.is_list() && !rules.object {
        schema = json!({ "type": "array", "items": schema });
    }
    // Protobuf cannot tell an empty value from an absent one.
    if rules.required && !field.descriptor.supports_presence() {
        match schema["type"].as_str() {
            Some("array") => schema["minItems"] = 1.into(),
            Some("string") if schema.get("enum").is_none() => schema["minLength"] = 1.into(),
            _ => {}
        }
    }
    state_range(&mut schema, field);
    if rules.nullable {
        schema = json!({ "anyOf": [schema, { "type": "null" }] });
    }
    if let Some(default) = field.default() {
        schema["default"] = default;
    }
    let description = field.description();
    if !description.is_empty() {
        schema["description"] = description.into();
    }
    schema
}

fn state_range(schema: &mut Json, field: &Field) {
    if let Some(Json::Object(members)) = schema.get_mut("properties") {
        return members.values_mut().for_each(|member| state_range(member, field));
    }
    for (keyword, bound) in [("minimum", field.rules.min), ("maximum", field.rules.max)] {
        if let Some(bound) = bound {
            schema[keyword] = bound.into();
        }
    }
}
