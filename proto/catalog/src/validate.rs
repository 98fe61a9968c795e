//! Applies the protos' rules to a request, whichever transport it came through.

use prost_reflect::{DynamicMessage, Kind, ReflectMessage, Value};

use crate::ApiError;
use crate::descriptors::{Field, enum_spellings, fields};
use crate::parse::{join, not_in_enum, read_field};

/// Fills in defaults, and refuses what is missing or out of range.
pub fn complete(request: &mut DynamicMessage) -> Result<(), ApiError> {
    complete_message(request, "")
}

fn complete_message(message: &mut DynamicMessage, path: &str) -> Result<(), ApiError> {
    for field in fields(&message.descriptor()) {
        let path = || join(path, &field.name);
        let descriptor = &field.descriptor;
        if message.has_field(descriptor) {
            check(field, message.get_field_mut(descriptor), &path())?;
        } else if field.rules.required {
            return Err(match descriptor.kind() {
                Kind::Enum(enumeration) => not_in_enum(&enumeration, &path()),
                _ => ApiError::invalid(&path(), "is required"),
            });
        } else if let Some(default) = field.default() {
            message.set_field(descriptor, read_field(field, default, &path())?);
        } else if field.rules.min.is_some() && !descriptor.supports_presence() {
            check_range(field, 0, &path())?;
        }
    }
    Ok(())
}

fn check(field: &Field, value: &mut Value, path: &str) -> Result<(), ApiError> {
    match value {
        Value::List(items) => items
            .iter_mut()
            .enumerate()
            .try_for_each(|(index, item)| check(field, item, &format!("{path}[{index}]"))),
        Value::Message(message) => complete_message(message, path),
        Value::U32(number) => check_range(field, (*number).into(), path),
        Value::U64(number) => check_range(field, *number, path),
        Value::F64(number) if !number.is_finite() => Err(ApiError::invalid(path, "must be a finite number")),
        Value::String(text) if field.rules.raw_json => serde_json::from_str::<serde_json::Value>(text)
            .map(drop)
            .map_err(|error| ApiError::invalid(path, format!("is not valid JSON: {error}"))),
        Value::EnumNumber(number) => match field.descriptor.kind() {
            Kind::Enum(values) if enum_spellings(&values).iter().all(|(known, _)| known != number) => {
                Err(not_in_enum(&values, path))
            }
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

fn check_range(field: &Field, number: u64, path: &str) -> Result<(), ApiError> {
    let (min, max) = (field.rules.min.unwrap_or(0), field.max());
    if i64::try_from(number).is_ok_and(|number| (min..=max).contains(&number)) {
        return Ok(());
    }
    Err(ApiError::invalid(path, format!("must be from {min} to {max}, not {number}")))
}
