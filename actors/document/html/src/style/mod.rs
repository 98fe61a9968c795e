//! Merges declarations into a `style` attribute.

mod declarations;
mod properties;
#[cfg(test)]
mod tests;

use declarations::{Declaration, List};

/// Merging compares every pair, and no real attribute comes near this.
const MAX_DECLARATIONS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum StyleError {
    #[error("`content` holds no declaration; send something like `color: blue; margin-top: 8px`")]
    Empty,
    #[error("`{0}` is not a declaration; send `property: value` pairs with no selector or braces")]
    NotADeclaration(String),
    #[error("`{0}` leaves a string, comment or bracket open; close it")]
    Unclosed(String),
    #[error("template logic sets `{0}` here, so it cannot be removed alone; use set_attribute on `style`")]
    Templated(String),
    #[error("`content` holds over {MAX_DECLARATIONS} declarations; use set_attribute on `style`")]
    TooMany,
}

/// The value of a `style` attribute after `declarations` are merged into `existing`.
///
/// A replaced declaration is removed and the new one goes last, where it beats any shorthand. It gains
/// `!important` if it replaces or competes with a declaration that has it. An empty value only removes.
/// Everything else keeps its spelling.
pub(crate) fn merge(existing: &str, declarations: &str) -> Result<String, StyleError> {
    let wanted = List::parse(declarations);
    validate(&wanted)?;
    let old = List::parse(existing);
    let changes: Vec<&Declaration> = wanted.declarations().collect();
    if changes.iter().all(|change| already_wins(&old, change, &changes)) {
        return Ok(existing.to_owned());
    }

    let mut added: Vec<(&Declaration, bool)> = Vec::new();
    for change in &changes {
        if change.is_removal() {
            if old.declarations().any(|other| other.has_logic && other.same_property(change)) {
                return Err(StyleError::Templated(excerpt(change.text)));
            }
            added.retain(|(earlier, _)| !earlier.same_property(change));
            continue;
        }
        let promoted = added.iter().filter(|(_, promoted)| *promoted).map(|(earlier, _)| *earlier);
        let mut rivals = old.declarations().filter(|other| other.important).chain(promoted);
        let promote = !change.important && rivals.any(|rival| rival.competes_with(change));
        added.push((change, promote));
    }
    let added = added
        .iter()
        .map(|(new, promote)| [new.trimmed(), if *promote { " !important" } else { "" }].concat());
    let is_replaced = |old: &Declaration| !old.has_logic && changes.iter().any(|new| new.same_property(old));
    Ok(old.rewrite(is_replaced, added))
}

fn validate(wanted: &List) -> Result<(), StyleError> {
    if let Some(open) = wanted.unclosed() {
        return Err(StyleError::Unclosed(excerpt(open)));
    }
    if let Some(bad) = wanted.declarations().find(|new| new.malformed) {
        return Err(StyleError::NotADeclaration(excerpt(bad.text)));
    }
    match wanted.declarations().count() {
        0 => Err(StyleError::Empty),
        1..=MAX_DECLARATIONS => Ok(()),
        _ => Err(StyleError::TooMany),
    }
}

/// Whether `change` would do nothing but reorder the attribute, which the gate should see as no change.
fn already_wins(old: &List, change: &Declaration, changes: &[&Declaration]) -> bool {
    if change.is_removal() {
        return !old.declarations().any(|other| other.same_property(change));
    }
    let mut rivals = old.declarations().filter(|other| other.competes_with(change) || other.is_opaque());
    let Some(last) = rivals.next_back() else { return false };
    last.same_property(change)
        && last.value == change.value
        && (last.important || !change.important && !rivals.any(|rival| rival.important))
        && changes.iter().filter(|other| other.competes_with(change)).count() == 1
}

fn excerpt(text: &str) -> String {
    text.trim().chars().take(80).collect()
}
