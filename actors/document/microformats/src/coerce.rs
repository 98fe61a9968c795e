//! Turning a page's text into typed values.

use serde_json::Value;

use crate::TypeHint;
use crate::json::{self, is_integer};
use crate::text::trim;
use crate::vocabulary::flag;

/// Reads text as its type hint says. Text that cannot be read that way stays a string.
///
/// ```
/// use agentic_html_microformats::{TypeHint, coerce};
///
/// assert_eq!(coerce("1.299,50 €", TypeHint::Currency), 1299.5);
/// assert_eq!(coerce("$50,000", TypeHint::Currency), 50_000);
/// assert_eq!(coerce("4.5 cm", TypeHint::Number), 4.5);
/// assert_eq!(coerce("12 left", TypeHint::Integer), "12 left");
/// ```
pub fn coerce(text: &str, hint: TypeHint) -> Value {
    let typed = match hint {
        TypeHint::Number => quantity(text).map(json::number),
        TypeHint::Currency => amount(text).map(json::number),
        TypeHint::Integer => whole(text).filter(|&number| is_integer(number)).map(json::number),
        TypeHint::Boolean => flag(text).map(Value::Bool),
        TypeHint::Json => json::parse(text).filter(|value| !value.is_null()),
        _ => None,
    };
    typed.unwrap_or_else(|| text.into())
}

fn quantity(text: &str) -> Option<f64> {
    let text = trim(text).replace('−', "-");
    prefix(&ungroup(&text).unwrap_or(text))
}

/// An amount of money, in either convention and with any symbols around it.
pub(crate) fn amount(text: &str) -> Option<f64> {
    let mut kept = String::new();
    let mut follows_letter = false;
    for c in text.chars() {
        match c {
            // The dot of an abbreviation, as in "Rs. 499".
            '.' if follows_letter => {}
            '0'..='9' | '.' | ',' | '-' => kept.push(c),
            '−' => kept.push('-'),
            _ => {}
        }
        follows_letter = c.is_alphabetic();
    }
    let plain = ungroup(&kept).unwrap_or_else(|| {
        let has_decimal_comma = kept.rfind(',') > kept.rfind('.');
        if has_decimal_comma { kept.replace('.', "").replacen(',', ".", 1) } else { kept.replace(',', "") }
    });
    prefix(&plain)
}

/// Takes the separators out of a leading `1,299` or `1.234.567`. One dot alone is a decimal point.
fn ungroup(text: &str) -> Option<String> {
    let sign = sign_len(text);
    let lead = digits(&text[sign..]);
    let (mut plain, mut rest) = (text[..sign + lead].to_owned(), &text[sign + lead..]);
    let separator = rest.chars().next().filter(|c| matches!(c, ',' | '.'))?;
    if !(1..=3).contains(&lead) || text[sign..].starts_with('0') {
        return None;
    }
    let mut groups = 0;
    while let Some(group) = rest.strip_prefix(separator).filter(|group| digits(group) > 0) {
        if digits(group) != 3 {
            return None;
        }
        plain.push_str(&group[..3]);
        (rest, groups) = (&group[3..], groups + 1);
    }
    match (separator, groups) {
        (',', 1..) => Some(plain + rest),
        ('.', 2..) => Some(plain + &rest.replacen(',', ".", 1)),
        _ => None,
    }
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn sign_len(text: &str) -> usize {
    usize::from(text.starts_with(['+', '-']))
}

/// The longest leading decimal, if it is finite.
fn prefix(text: &str) -> Option<f64> {
    let mut end = sign_len(text);
    end += digits(&text[end..]);
    if let Some(fraction) = text[end..].strip_prefix('.') {
        end += 1 + digits(fraction);
    }
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let (sign, length) = (sign_len(exponent), digits(&exponent[sign_len(exponent)..]));
        end += if length > 0 { 1 + sign + length } else { 0 };
    }
    text[..end].parse().ok().filter(|number: &f64| number.is_finite())
}

/// The entire text as ECMAScript's `Number()` reads it, if it is finite and not blank.
pub(crate) fn whole(text: &str) -> Option<f64> {
    let text = trim(text);
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', _, ..] => Some(16),
        [b'0', b'o' | b'O', _, ..] => Some(8),
        [b'0', b'b' | b'B', _, ..] => Some(2),
        _ => None,
    };
    let number = match radix {
        Some(radix) => text[2..]
            .chars()
            .try_fold(0.0, |sum, c| Some(sum * f64::from(radix) + f64::from(c.to_digit(radix)?))),
        None => text.parse().ok(),
    };
    number.filter(|number| number.is_finite())
}
