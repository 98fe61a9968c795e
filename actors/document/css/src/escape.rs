//! Spells characters as CSS escapes.

use std::borrow::Cow;

use crate::tokens::ends_in_escape;

/// The same CSS, with an escape for each character that is not to be kept.
pub fn with_escapes(css: &str, keep: impl Fn(char) -> bool) -> Cow<'_, str> {
    if css.chars().all(&keep) {
        return css.into();
    }
    let mut spelt = String::with_capacity(css.len());
    for c in css.chars() {
        if keep(c) {
            spelt.push(c);
        } else {
            let backslash = if ends_in_escape(&spelt) { "" } else { "\\" };
            // The space ends the escape, whatever follows.
            spelt.push_str(&format!("{backslash}{:X} ", u32::from(c)));
        }
    }
    spelt.into()
}
