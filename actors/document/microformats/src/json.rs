//! JSON as ECMAScript reads and writes it, so that our bytes are every other implementation's.

use std::io;

use serde::{Serialize, Serializer};
use serde_json::ser::{CompactFormatter, Formatter, PrettyFormatter};
use serde_json::{Map, Value};

pub(crate) type Object = Map<String, Value>;

/// With the limit on nested resources, this keeps a graph within the 128 levels that parsers accept.
pub(crate) const MAX_DEPTH: usize = 48;
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// The canonical text of any of this library's results, on one line.
///
/// Other serialisers give the same values, but may spell very large and small numbers differently.
///
/// ```
/// let text = agentic_html_microformats::to_json(&[20.0, 0.000001, 1e21, -0.0])?;
/// assert_eq!(text, "[20,0.000001,1e+21,0]");
/// # Ok::<(), serde_json::Error>(())
/// ```
pub fn to_json(value: &impl Serialize) -> serde_json::Result<String> {
    write(value, CompactFormatter)
}

/// As [`to_json`], indented by two spaces.
pub fn to_json_pretty(value: &impl Serialize) -> serde_json::Result<String> {
    write(value, PrettyFormatter::new())
}

fn write(value: &impl Serialize, layout: impl Formatter) -> serde_json::Result<String> {
    let mut bytes = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Canonical(layout)))?;
    String::from_utf8(bytes).map_err(serde::ser::Error::custom)
}

struct Canonical<F>(F);

macro_rules! keep_layout {
    ($($method:ident($($first:ident)?)),*) => {$(
        fn $method<W: ?Sized + io::Write>(&mut self, out: &mut W $(, $first: bool)?) -> io::Result<()> {
            self.0.$method(out $(, $first)?)
        }
    )*};
}

impl<F: Formatter> Formatter for Canonical<F> {
    fn write_f64<W: ?Sized + io::Write>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
        match number.abs() {
            0.0 => out.write_all(b"0"),
            1e21.. => out.write_all(format!("{number:e}").replace('e', "e+").as_bytes()),
            1e-6.. => write!(out, "{number}"),
            _ => write!(out, "{number:e}"),
        }
    }

    keep_layout!(begin_array(), end_array(), begin_array_value(first), end_array_value());
    keep_layout!(begin_object(), end_object(), begin_object_key(first));
    keep_layout!(begin_object_value(), end_object_value());
}

pub(crate) fn is_integer(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER
}

/// Whole numbers become integers, so that they print without a point.
pub(crate) fn number(number: f64) -> Value {
    if is_integer(number) { Value::from(number as i64) } else { Value::from(number) }
}

pub(crate) fn serialize_number<S: Serializer>(
    value: &(impl Into<Option<f64>> + Copy),
    out: S,
) -> Result<S::Ok, S::Error> {
    (*value).into().map(number).serialize(out)
}

pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}

/// One of our own results as a value.
pub(crate) fn value_of(result: &impl Serialize) -> Value {
    serde_json::to_value(result).expect("our results have string keys and cannot fail to serialise")
}

pub(crate) fn parse(text: &str) -> Option<Value> {
    let mut value = serde_json::from_str(text).ok()?;
    normalise(&mut value, MAX_DEPTH).then_some(value)
}

pub(crate) fn parse_object(text: &str) -> Option<Object> {
    match parse(text)? {
        Value::Object(object) => Some(object),
        _ => None,
    }
}

/// Gives numbers and key order their canonical form. False if there are more than `levels` levels.
pub(crate) fn normalise(value: &mut Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels > 0 && items.iter_mut().all(|item| normalise(item, levels - 1)),
        Value::Object(object) => {
            order_keys(object);
            levels > 0 && object.values_mut().all(|member| normalise(member, levels - 1))
        }
        Value::Number(given) => {
            *value = given.as_f64().map_or(Value::Null, number);
            true
        }
        _ => true,
    }
}

/// Keys that are array indices sort first, in ascending order. All others tie.
pub(crate) fn key_rank(key: &str) -> u32 {
    let is_plain = key == "0" || key.starts_with(|c| matches!(c, '1'..='9'));
    if is_plain { key.parse().unwrap_or(u32::MAX) } else { u32::MAX }
}

pub(crate) fn order_keys(object: &mut Object) {
    if !object.keys().is_sorted_by_key(|key| key_rank(key)) {
        let mut members: Vec<_> = std::mem::take(object).into_iter().collect();
        members.sort_by_key(|(key, _)| key_rank(key));
        object.extend(members);
    }
}

pub(crate) fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == "" || value.as_f64() == Some(0.0))
}

/// A string as it is, and anything else as JSON.
pub(crate) fn plain_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// An object of the members that have a value.
pub(crate) fn present(members: impl IntoIterator<Item = (&'static str, Option<Value>)>) -> Object {
    members.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}
