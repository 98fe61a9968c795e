//! The operations as a JSON Schema, written in place since many model APIs refuse `$ref`.

use serde_json::{Map, Value as Json, json};

use super::{
    MOST_OPERATIONS,
    table::{OPERATIONS, Operation, Verb},
};
use crate::{BlockType, FontSize, FrameType, Length, ShapeKind};

pub fn operations_schema() -> Json {
    let each: Vec<_> = OPERATIONS.iter().map(operation).collect();
    json!({ "type": "array", "minItems": 1, "maxItems": MOST_OPERATIONS, "items": { "anyOf": each } })
}

fn operation(Operation { name, verb, required, optional, .. }: &Operation) -> Json {
    let mut schema = object(&[&["type"], *required].concat(), optional);
    schema["properties"]["type"] = json!({ "type": "string", "enum": [name] });
    if let Verb::Update(fields) = verb {
        schema["properties"]["patch"] = object(&[], fields);
    }
    schema
}

fn object(required: &[&str], optional: &[&str]) -> Json {
    let properties: Map<_, _> =
        required.iter().chain(optional).map(|name| ((*name).to_owned(), field(name))).collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn field(name: &str) -> Json {
    match name {
        "x" | "y" => json!({ "type": "number" }),
        "width" | "height" => json!({ "type": "number", "minimum": Length::LEAST }),
        "fontSize" => json!({ "type": "number", "minimum": FontSize::LEAST, "maximum": FontSize::MOST }),
        "bounds" => object(&["x", "y", "width", "height"], &[]),
        "blockType" => json!({ "type": "string", "enum": BlockType::ALL }),
        "frameType" => json!({ "type": "string", "enum": FrameType::ALL }),
        "kind" => json!({ "type": "string", "enum": ShapeKind::ALL }),
        "align" => json!({ "type": "string", "enum": ["left", "center", "right"] }),
        "active" => {
            json!({ "type": "boolean", "description": "A filled button, a ticked box, a toggle that is on." })
        }
        "layer" => json!({ "type": "integer", "description": "Higher is in front." }),
        "hideBackdrop" => json!({ "type": "boolean" }),
        "backdrop" => json!({ "type": "null", "description": "Removes the captured page." }),
        "label" => json!({
            "type": "string",
            "description": "In a list, tabs or navigation, one item a line. In a table, one row a line, with | between cells.",
        }),
        _ => json!({ "type": "string" }),
    }
}
