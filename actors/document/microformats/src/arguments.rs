//! A caller's arguments, checked and laid over the page's own values.

use std::collections::HashMap;

use serde_json::Value;

use crate::coerce::{amount, whole};
use crate::json::{self, MAX_DEPTH, Object, is_integer};
use crate::naming::param_aliases;
use crate::text::{quoted, utf16_len};
use crate::vocabulary::flag;
use crate::{Action, Param, TypeHint, coerce};

type Params<'a> = HashMap<&'a str, &'a Param>;

/// The arguments under their parameters' dotted names, typed. They may be given that way, nested, or
/// under the aliases that SDK tools show.
pub(crate) fn check(action: &Action, arguments: &Object) -> Result<Object, String> {
    let params: Params = action.enabled_params().map(|param| (param.name.as_str(), param)).collect();
    let aliases = param_aliases(action);
    let aliased: Params = aliases.iter().map(|(own, alias)| (alias.as_str(), params[own])).collect();
    let mut checked = Object::new();
    let mut pending: Vec<_> = arguments.iter().rev().map(|(name, value)| (name.clone(), value)).collect();
    while let Some((name, value)) = pending.pop() {
        match (params.get(name.as_str()).or(aliased.get(name.as_str())), value) {
            (Some(_), Value::Null) => {}
            (Some(param), value) => {
                let typed =
                    typed(param, value).map_err(|rule| format!("{} must be {rule}.", quoted(&name)))?;
                checked.insert(param.name.clone(), typed);
            }
            (None, Value::Object(inner)) if !inner.is_empty() => {
                pending.extend(inner.iter().rev().map(|(key, value)| (format!("{name}.{key}"), value)));
            }
            (None, _) => {
                let mut known: Vec<_> = params.keys().map(|name| quoted(name)).collect();
                known.sort();
                return Err(format!(
                    "{} is not among the parameters: [{}].",
                    quoted(&name),
                    known.join(", ")
                ));
            }
        }
    }
    let values = values(action, &checked);
    let is_missing = |param: &&Param| values.get(&param.name).is_none_or(|value| value == "");
    match action.enabled_params().filter(|param| param.required).find(is_missing) {
        Some(missing) => Err(format!("{} is required.", quoted(&missing.name))),
        None => Ok(checked),
    }
}

/// The value in its parameter's type, or the rule that it breaks.
fn typed(param: &Param, value: &Value) -> Result<Value, String> {
    let within = |size: f64, unit: &str| match (param.min, param.max) {
        (Some(min), _) if size < min => Err(format!("at least {min}{unit}")),
        (_, Some(max)) if size > max => Err(format!("at most {max}{unit}")),
        _ => Ok(()),
    };
    match (param.typehint, value) {
        (hint, _) if hint.is_numeric() => {
            let read = if hint == TypeHint::Currency { amount } else { whole };
            let number = value.as_f64().or_else(|| value.as_str().and_then(read)).ok_or("a number")?;
            if hint == TypeHint::Integer && !is_integer(number) {
                return Err("a whole number".into());
            }
            within(number, "").map(|()| json::number(number))
        }
        (TypeHint::Boolean, _) => {
            Ok(value.as_bool().or_else(|| value.as_str().and_then(flag)).ok_or("true or false")?.into())
        }
        (TypeHint::Json, Value::String(text)) => Ok(coerce(text, TypeHint::Json)),
        (TypeHint::Json, _) => Ok(value.clone()),
        (_, Value::Array(_) | Value::Object(_)) => Err("a string".into()),
        _ => {
            let text = json::plain_text(value);
            within(utf16_len(&text) as f64, " characters long").map(|()| text.into())
        }
    }
}

/// What would be sent for each parameter, under its dotted name.
pub(crate) fn values(action: &Action, checked: &Object) -> Object {
    let value = |param: &Param| {
        let own = || param.chosen_value().map(|text| coerce(text, param.typehint));
        Some((param.name.clone(), checked.get(&param.name).cloned().or_else(own)?))
    };
    action.enabled_params().filter_map(value).collect()
}

/// Makes objects of dotted names.
pub(crate) fn nest(values: Object) -> Object {
    let mut body = Value::Object(Object::new());
    for (name, value) in values.into_iter().filter(|(name, _)| is_sendable(name)) {
        let slot = name.split('.').fold(&mut body, |holder, segment| {
            if !holder.is_object() {
                *holder = Object::new().into();
            }
            &mut holder[segment]
        });
        *slot = value;
    }
    json::normalise(&mut body, usize::MAX);
    body.as_object_mut().map(std::mem::take).unwrap_or_default()
}

/// A JavaScript server could be made to change its own prototypes by the names refused here.
pub(crate) fn is_sendable(name: &str) -> bool {
    name.split('.').count() <= MAX_DEPTH
        && !name.split('.').any(|segment| matches!(segment, "__proto__" | "prototype" | "constructor"))
}
