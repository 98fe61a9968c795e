//! From a reply's JSON back to its message. What only a newer server knows is passed over.

use prost_reflect::{DynamicMessage, Kind, MessageDescriptor, Value};
use serde_json::{Value as Json, json};

use crate::{
    ApiError,
    descriptors::{Field, TIMESTAMP, descriptor_of, fields},
    parse::read_value,
};

pub fn read_reply<T: prost::Name + Default>(json: &Json) -> Result<T, ApiError> {
    read_message(&descriptor_of::<T>(), json)?
        .transcode_to()
        .map_err(|error| ApiError::invalid("data", error))
}

fn read_message(descriptor: &MessageDescriptor, json: &Json) -> Result<DynamicMessage, ApiError> {
    let mut message = DynamicMessage::new(descriptor.clone());
    if descriptor.full_name() == TIMESTAMP {
        let time = json.as_str().and_then(|text| text.parse::<jiff::Timestamp>().ok());
        let time = time.ok_or_else(|| ApiError::invalid("data", "has a time that cannot be read"))?;
        message.set_field_by_name("seconds", Value::I64(time.as_second()));
        message.set_field_by_name("nanos", Value::I32(time.subsec_nanosecond()));
    }
    for field in fields(descriptor) {
        if let Some(json) = json.get(&field.name).filter(|json| !json.is_null()) {
            message.set_field(&field.descriptor, read_field(field, json)?);
        }
    }
    Ok(message)
}

fn read_field(field: &Field, json: &Json) -> Result<Value, ApiError> {
    let one = |json: &Json| match field.descriptor.kind() {
        Kind::Message(descriptor) => read_message(&descriptor, json).map(Value::Message),
        kind @ Kind::Enum(_) => read_value(&kind, json.clone(), &field.name).or(Ok(Value::EnumNumber(0))),
        kind => read_value(&kind, json.clone(), &field.name),
    };
    let items: Result<_, _> = match json {
        _ if field.rules.raw_json => return Ok(Value::String(json.to_string())),
        _ if !field.descriptor.is_list() => return one(json),
        Json::Array(items) => items.iter().map(one).collect(),
        Json::Object(pairs) if field.rules.object => {
            pairs.iter().map(|(name, value)| one(&json!({ "name": name, "value": value }))).collect()
        }
        _ => Err(ApiError::invalid(&field.name, "must be an array")),
    };
    items.map(Value::List)
}

#[cfg(test)]
mod tests {
    use agentic_html_proto::v1::*;

    use super::*;
    use crate::typed_to_json;

    #[test]
    fn a_reply_is_read_as_it_was_written() {
        let attributes = vec![Attribute { name: "id".into(), value: "top".into() }];
        let region = GetRegionResponse { attributes, ..Default::default() };
        assert_eq!(read_reply(&typed_to_json(&region)), Ok(region));

        let ts = Some(prost_types::Timestamp { seconds: 1_700_000_000, nanos: 5_000_000 });
        let step = Step { kind: StepKind::Tool.into(), ts, detail: Some("[1]".into()), ..Default::default() };
        assert_eq!(read_reply(&typed_to_json(&step)), Ok(step));
    }

    #[test]
    fn new_fields_and_values_are_passed_over_but_a_wrong_type_is_not() {
        let newer = json!({ "path": "a.pdf", "kind": "document", "pages": 3 });
        assert_eq!(read_reply(&newer), Ok(ListedFile { path: "a.pdf".into(), ..Default::default() }));
        assert!(read_reply::<ListFilesResponse>(&json!({ "files": 3 })).is_err());
    }
}
