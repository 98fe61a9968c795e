//! From JSON to a message, with a refusal that names what does not fit.

use agentic_html_proto::v1::ErrorCode;
use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use prost_reflect::{DynamicMessage, EnumDescriptor, Kind, MessageDescriptor, Value};
use serde_json::{Map, Value as Json};

use crate::descriptors::{Field, descriptor_of, enum_rules, enum_spellings, fields};
use crate::wording::{closest, quoted};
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

pub(crate) fn read_field(field: &Field, json: Json, path: &str) -> Result<Value, ApiError> {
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

pub(crate) fn read_value(kind: &Kind, json: Json, path: &str) -> Result<Value, ApiError> {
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

pub(crate) fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

pub(crate) fn not_in_enum(enumeration: &EnumDescriptor, path: &str) -> ApiError {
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

pub fn typed_from_json<T: prost::Name + Default>(json: Json) -> Result<T, ApiError> {
    Ok(from_json(&descriptor_of::<T>(), json)?
        .transcode_to()
        .expect("a message decodes from its own encoding"))
}
