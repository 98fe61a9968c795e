//! The one mapping between our messages and JSON.
//!
//! It is not ProtoJSON: 64-bit integers are numbers, enum values lose their prefix, zero values
//! are written out, and the rules in `options.proto` rename or reshape single fields.

use agentic_html_proto::v1::ErrorCode;
use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use prost_reflect::{DynamicMessage, EnumDescriptor, Kind, MessageDescriptor, ReflectMessage, Value};
use serde_json::{Map, Value as Json};

use super::descriptors::{Field, TIMESTAMP, enum_rules, enum_spellings, fields, pool};
use super::{closest, quoted};
use crate::{ApiError, error::code_named};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads a call's arguments from JSON text. No text means no arguments.
pub fn parse_arguments(text: &[u8]) -> Result<Json, ApiError> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if text.trim_ascii().is_empty() {
        return Ok(Json::Object(Map::new()));
    }
    serde_json::from_slice(text).map_err(|error| {
        ApiError::new(ErrorCode::InvalidParams, format!("The arguments are not valid JSON: {error}."))
    })
}

pub fn from_json(descriptor: &MessageDescriptor, json: Json) -> Result<DynamicMessage, ApiError> {
    read_message(descriptor, json, "")
}

fn read_message(descriptor: &MessageDescriptor, json: Json, path: &str) -> Result<DynamicMessage, ApiError> {
    let Json::Object(entries) = json else {
        return Err(mistyped(path, "an object", &json));
    };
    let fields = fields(descriptor);
    let mut message = DynamicMessage::new(descriptor.clone());
    for (key, json) in entries {
        let path = join(path, &key);
        let field =
            fields.iter().find(|field| field.is_called(&key)).ok_or_else(|| unknown(&path, &key, fields))?;
        if json.is_null() {
            continue;
        }
        let value = read_field(field, json, &path)?;
        if message.has_field(&field.descriptor) && *message.get_field(&field.descriptor) != value {
            return Err(ApiError::invalid(
                &path,
                format!("disagrees with its other spelling. Give `{}` once", field.name),
            ));
        }
        message.set_field(&field.descriptor, value);
    }
    Ok(message)
}

pub(super) fn read_field(field: &Field, json: Json, path: &str) -> Result<Value, ApiError> {
    let kind = field.descriptor.kind();
    if field.rules.raw_json {
        return Ok(Value::String(json.to_string()));
    }
    if !field.descriptor.is_list() {
        return read_value(&kind, json, path);
    }
    let Json::Array(items) = json else {
        return Err(mistyped(path, "an array", &json));
    };
    let items = items
        .into_iter()
        .enumerate()
        .map(|(index, item)| read_value(&kind, item, &format!("{path}[{index}]")));
    items.collect::<Result<_, _>>().map(Value::List)
}

fn read_value(kind: &Kind, json: Json, path: &str) -> Result<Value, ApiError> {
    match (kind, json) {
        (Kind::Message(descriptor), json) => read_message(descriptor, json, path).map(Value::Message),
        (Kind::Bool, Json::Bool(flag)) => Ok(Value::Bool(flag)),
        (Kind::Bool, json) => Err(mistyped(path, "true or false", &json)),
        (Kind::Double, json) => {
            json.as_f64().map(Value::F64).ok_or_else(|| mistyped(path, "a number", &json))
        }
        (Kind::Uint32, json) => read_whole(&json, path).map(Value::U32),
        (Kind::Uint64, json) => read_whole(&json, path).map(Value::U64),
        (Kind::String, Json::String(text)) => Ok(Value::String(text)),
        (Kind::Bytes, Json::String(text)) => {
            // `base64` the command wraps its lines.
            let digits: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
            let bytes = BASE64.decode(digits).map_err(|_| ApiError::invalid(path, "is not valid base64"))?;
            Ok(Value::Bytes(bytes.into()))
        }
        (Kind::Enum(enumeration), Json::String(text)) => enum_spellings(enumeration)
            .iter()
            .find_map(|(number, spelling)| (*spelling == text).then_some(Value::EnumNumber(*number)))
            .ok_or_else(|| not_in_enum(enumeration, path)),
        (_, json) => Err(mistyped(path, "a string", &json)),
    }
}

fn read_whole<T: TryFrom<u64>>(json: &Json, path: &str) -> Result<T, ApiError> {
    let written_with_a_point = || json.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    let whole = json.as_u64().or_else(|| written_with_a_point().map(|number| number as u64));
    let whole = whole.ok_or_else(|| mistyped(path, "a whole number, 0 or more", json))?;
    T::try_from(whole).map_err(|_| ApiError::invalid(path, "is too large"))
}

pub(super) fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

pub(super) fn not_in_enum(enumeration: &EnumDescriptor, path: &str) -> ApiError {
    let choices: Vec<_> = enum_spellings(enumeration).iter().map(|(_, spelling)| spelling.as_str()).collect();
    let error = ApiError::invalid(path, format!("must be one of: {}", choices.join(", ")));
    error.recode(code_named(&enum_rules(enumeration).invalid).unwrap_or(ErrorCode::InvalidParams))
}

fn unknown(path: &str, key: &str, fields: &[Field]) -> ApiError {
    let names = fields.iter().map(|field| field.name.as_str());
    let hint = match closest(key, names.clone()) {
        Some(name) => format!("You may mean `{name}`"),
        None => format!("The parameters are: {}", names.collect::<Vec<_>>().join(", ")),
    };
    ApiError::invalid(path, format!("is not a parameter. {hint}"))
}

fn mistyped(path: &str, wanted: &str, json: &Json) -> ApiError {
    let given = match json {
        Json::String(text) => format!("the string {}", quoted(text)),
        Json::Array(_) => "an array".to_owned(),
        Json::Object(_) => "an object".to_owned(),
        scalar => scalar.to_string(),
    };
    ApiError::invalid(
        if path.is_empty() { "arguments" } else { path },
        format!("must be {wanted}, not {given}"),
    )
}

fn descriptor_of<T: prost::Name>() -> MessageDescriptor {
    pool().get_message_by_name(&T::full_name()).expect("the type comes from our protos")
}

pub fn typed_from_json<T: prost::Name + Default>(json: Json) -> Result<T, ApiError> {
    Ok(from_json(&descriptor_of::<T>(), json)?
        .transcode_to()
        .expect("a message decodes from its own encoding"))
}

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
        Value::Bytes(bytes) => Json::from(BASE64.encode(bytes)),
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
