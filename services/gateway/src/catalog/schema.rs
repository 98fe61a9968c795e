//! JSON Schemas for the JSON mapping, and the OpenAPI document made of them.

use prost_reflect::{Kind, MessageDescriptor};
use serde_json::{Map, Value as Json, json};

use super::descriptors::{Field, TIMESTAMP, enum_spellings, fields, pool};
use super::{Command, commands};

/// It is raw JSON so that a bad operation reaches its handler, and the sketch model knows its shape.
const OPERATIONS: &str = "agentic_html.v1.NapkinApplyOperationsRequest.operations";

/// A command's parameters. Nested objects are written in place, since many model APIs refuse `$ref`.
pub fn input_schema(command: &Command) -> Map<String, Json> {
    request(&command.input())
}

fn request(message: &MessageDescriptor) -> Map<String, Json> {
    let mut schema = object(message, |field| field.rules.required, &|nested| request(nested).into());
    schema.insert("additionalProperties".into(), false.into());
    schema
}

fn reply(message: &MessageDescriptor) -> Json {
    object(message, |field| field.rules.nullable || !field.descriptor.supports_presence(), &reference).into()
}

fn reference(message: &MessageDescriptor) -> Json {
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
        _ if field.descriptor.full_name() == OPERATIONS => agentic_html_sketch::operations_schema(),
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
        Kind::Uint32 | Kind::Uint64 => json!({ "type": "integer", "minimum": rules.min.unwrap_or(0) }),
        Kind::Bytes => json!({ "type": "string", "contentEncoding": "base64" }),
        _ => json!({ "type": "string" }),
    };
    if field.descriptor.is_list() && !rules.object {
        schema = json!({ "type": "array", "items": schema });
    }
    if rules.nullable {
        schema = json!({ "anyOf": [schema, { "type": "null" }] });
    }
    if let Some(max) = rules.max {
        schema["maximum"] = max.into();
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

/// The OpenAPI 3.1 description of the command routes.
pub fn openapi() -> Json {
    let error = pool().get_message_by_name("agentic_html.v1.Error").expect("the protos define Error");
    let body = |schema: Json| json!({ "application/json": { "schema": schema } });
    let envelope = |key: &str, message: &MessageDescriptor| {
        body(json!({ "type": "object", "properties": { key: reference(message) }, "required": [key] }))
    };
    let paths = commands().iter().map(|command| {
        let operation = json!({
            "operationId": command.name,
            "summary": command.title(),
            "description": command.description,
            "requestBody": { "content": body(input_schema(command).into()) },
            "responses": {
                "200": { "description": "The reply.", "content": envelope("data", &command.method.output()) },
                "default": { "description": "A refusal.", "content": envelope("error", &error) },
            },
        });
        (format!("/v1/tools/{}", command.name), json!({ "post": operation }))
    });

    let mut schemas = Map::new();
    let mut pending: Vec<_> =
        commands().iter().map(|command| command.method.output()).chain([error.clone()]).collect();
    while let Some(message) = pending.pop() {
        if message.full_name() != TIMESTAMP && !schemas.contains_key(message.name()) {
            schemas.insert(message.name().to_owned(), reply(&message));
            pending.extend(message.fields().filter_map(|field| field.kind().as_message().cloned()));
        }
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "agentic-html", "version": env!("CARGO_PKG_VERSION") },
        "paths": paths.collect::<Map<_, _>>(),
        "components": { "schemas": schemas },
    })
}
