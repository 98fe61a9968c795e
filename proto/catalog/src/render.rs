//! From a message to JSON.

use base64::{Engine, prelude::BASE64_STANDARD};
use prost_reflect::{DynamicMessage, Kind, ReflectMessage, Value};
use serde_json::Value as Json;

use crate::descriptors::{Field, TIMESTAMP, descriptor_of, enum_spellings, fields};

pub fn typed_to_json<T: prost::Name>(message: &T) -> Json {
    let mut dynamic = DynamicMessage::new(descriptor_of::<T>());
    dynamic.transcode_from(message).expect("a message decodes from its own encoding");
    to_json(&dynamic)
}

pub fn to_json(message: &DynamicMessage) -> Json {
    let descriptor = message.descriptor();
    if descriptor.full_name() == TIMESTAMP {
        return write_timestamp(message).map_or(Json::Null, Json::String);
    }
    let entries = fields(&descriptor).iter().filter_map(|field| {
        if field.descriptor.supports_presence() && !message.has_field(&field.descriptor) {
            return field.rules.nullable.then(|| (field.name.clone(), Json::Null));
        }
        Some((field.name.clone(), write_field(field, &message.get_field(&field.descriptor))))
    });
    Json::Object(entries.collect())
}

fn write_field(field: &Field, value: &Value) -> Json {
    match value {
        Value::String(text) if field.rules.raw_json => serde_json::from_str(text).unwrap_or(Json::Null),
        Value::List(pairs) if field.rules.object => {
            Json::Object(pairs.iter().filter_map(write_pair).collect())
        }
        value => write_value(&field.descriptor.kind(), value),
    }
}

fn write_value(kind: &Kind, value: &Value) -> Json {
    match value {
        Value::List(items) => items.iter().map(|item| write_value(kind, item)).collect(),
        Value::Message(message) => to_json(message),
        Value::Bool(flag) => Json::from(*flag),
        Value::String(text) => Json::from(text.as_str()),
        Value::Bytes(bytes) => Json::from(BASE64_STANDARD.encode(bytes)),
        Value::U32(number) => Json::from(*number),
        Value::U64(number) => Json::from(*number),
        Value::F64(number) if number.fract() == 0.0 && number.abs() < 1e15 => Json::from(*number as i64),
        Value::F64(number) => Json::from(*number),
        Value::EnumNumber(number) => {
            let spellings = kind.as_enum().map_or(&[][..], enum_spellings);
            spellings.iter().find(|(known, _)| known == number).map(|(_, spelling)| spelling.as_str()).into()
        }
        // A test keeps the protos to the types above.
        Value::I32(_) | Value::I64(_) | Value::F32(_) | Value::Map(_) => Json::Null,
    }
}

fn write_pair(pair: &Value) -> Option<(String, Json)> {
    let text = |name| Some(pair.as_message()?.get_field_by_name(name)?.as_str()?.to_owned());
    Some((text("name")?, Json::String(text("value")?)))
}

fn write_timestamp(message: &DynamicMessage) -> Option<String> {
    let time: prost_types::Timestamp = message.transcode_to().ok()?;
    Some(format!("{:.3}", jiff::Timestamp::new(time.seconds, time.nanos).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pool;

    #[test]
    fn the_protos_use_only_the_types_that_are_mapped() {
        for field in pool().all_messages().flat_map(|message| fields(&message)) {
            let is_an_option = field.descriptor.parent_file().name().ends_with("options.proto");
            let is_mapped = matches!(
                field.descriptor.kind(),
                Kind::Message(_)
                    | Kind::Enum(_)
                    | Kind::Bool
                    | Kind::String
                    | Kind::Bytes
                    | Kind::Double
                    | Kind::Uint32
                    | Kind::Uint64
            );
            assert!(
                is_an_option || (is_mapped && !field.descriptor.is_map()),
                "{}",
                field.descriptor.full_name()
            );
        }
    }
}
