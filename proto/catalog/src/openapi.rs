//! The OpenAPI 3.1 description of the command routes.

use prost_reflect::MessageDescriptor;
use serde_json::{Map, Value as Json, json};

use crate::descriptors::{TIMESTAMP, pool};
use crate::schema::{lenient_request, reference, reply};
use crate::{Command, commands, studio_commands};

/// The public commands.
pub fn openapi(needs_a_key: bool) -> Json {
    document(&Vec::from_iter(commands()), needs_a_key)
}

/// The studio's own commands too. Its types are generated from this, and no server gives it out.
pub fn studio_openapi() -> Json {
    document(&Vec::from_iter(commands().iter().chain(studio_commands())), false)
}

fn document(commands: &[&Command], needs_a_key: bool) -> Json {
    let error = pool().get_message_by_name("agentic_html.v1.Error").expect("the protos define Error");
    let path = |command: &Command| {
        (format!("/v1/tools/{}", command.name), json!({ "post": operation(command, &error) }))
    };
    let replies = commands.iter().map(|command| command.method.output());
    json!({
        "openapi": "3.1.0",
        "info": { "title": "agentic-html", "version": env!("CARGO_PKG_VERSION") },
        "security": if needs_a_key { json!([{ "key": [] }]) } else { json!([]) },
        "paths": commands.iter().copied().map(path).collect::<Map<_, _>>(),
        "components": {
            "schemas": schemas(replies.chain([error.clone()]).collect()),
            "securitySchemes": { "key": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn operation(command: &Command, error: &MessageDescriptor) -> Json {
    let body = |schema: Json| json!({ "application/json": { "schema": schema } });
    let envelope = |key: &str, message: &MessageDescriptor| {
        body(json!({ "type": "object", "properties": { key: reference(message) }, "required": [key] }))
    };
    json!({
        "operationId": command.name,
        "summary": command.title(),
        "description": command.description,
        "requestBody": {
            "required": command.parameters().iter().any(|field| field.rules.required),
            "content": body(lenient_request(&command.input())),
        },
        "responses": {
            "200": { "description": "The reply.", "content": envelope("data", &command.method.output()) },
            "default": { "description": "A refusal.", "content": envelope("error", error) },
        },
    })
}

/// These messages, and all that they refer to.
fn schemas(mut pending: Vec<MessageDescriptor>) -> Map<String, Json> {
    let mut schemas = Map::new();
    while let Some(message) = pending.pop() {
        if message.full_name() != TIMESTAMP && !schemas.contains_key(message.name()) {
            schemas.insert(message.name().to_owned(), reply(&message));
            pending.extend(message.fields().filter_map(|field| field.kind().as_message().cloned()));
        }
    }
    schemas
}
