//! Decides what merging declarations into a list comes to, and does it for a `style` attribute.

mod declarations;
mod properties;
#[cfg(test)]
mod tests;

pub(crate) use self::declarations::{Declaration, List};
use crate::tokens::excerpt;

/// Merging compares every pair, and no real attribute comes near this.
const MAX_DECLARATIONS: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StyleError {
    #[error("`content` holds no declaration; send something like `color: blue; margin-top: 8px`")]
    Empty,
    #[error("`{0}` is not a declaration; send `property: value` pairs with no selector or braces")]
    NotADeclaration(String),
    #[error("`{0}` leaves a string, comment or bracket open; close it")]
    Unclosed(String),
    #[error("template logic sets `{0}` here, so it cannot be removed alone; use set_attribute on `style`")]
    Templated(String),
    #[error(
        "`content` holds too many declarations to merge (at most {MAX_DECLARATIONS}); replace the whole style or rule"
    )]
    TooMany,
    #[error("this at-rule holds no declarations of its own; name a rule inside it, or use replace")]
    HoldsNoDeclarations,
    #[error("the rule leaves a string or bracket open, which would swallow what is added; use replace")]
    RuleLeftOpen,
}

/// A declaration that a merge writes.
pub(crate) struct Addition<'a> {
    pub declaration: &'a Declaration<'a>,
    /// It needs an `!important` that it was not given.
    pub is_promoted: bool,
}

impl Addition<'_> {
    pub(crate) fn text(&self) -> String {
        [self.declaration.trimmed(), if self.is_promoted { " !important" } else { "" }].concat()
    }
}

/// The value of a `style` attribute after `declarations` are merged into `existing`.
///
/// A replaced declaration is removed and the new one goes last, where it beats any shorthand. It gains
/// `!important` if it replaces or competes with a declaration that has it. An empty value only removes.
/// Everything else keeps its spelling.
pub fn merge_inline(existing: &str, declarations: &str) -> Result<String, StyleError> {
    let (wanted, old) = (List::parse(declarations), List::parse(existing));
    let changes = wanted.changes()?;
    let Some(added) = additions(&old.declarations().collect::<Vec<_>>(), &changes)? else {
        return Ok(existing.to_owned());
    };
    let is_replaced = |old: &Declaration| !old.has_logic && changes.iter().any(|new| new.same_property(old));
    Ok(old.rewrite(is_replaced, added.iter().map(Addition::text)))
}

/// What must be written for `changes` to win over `old`. None if they win already.
pub(crate) fn additions<'a>(
    old: &[&Declaration],
    changes: &[&'a Declaration<'a>],
) -> Result<Option<Vec<Addition<'a>>>, StyleError> {
    if changes.iter().all(|change| already_wins(old, change, changes)) {
        return Ok(None);
    }
    let mut added: Vec<Addition> = Vec::new();
    for &change in changes {
        if change.is_removal() {
            if old.iter().any(|other| other.has_logic && other.same_property(change)) {
                return Err(StyleError::Templated(excerpt(change.text)));
            }
            added.retain(|earlier| !earlier.declaration.same_property(change));
            continue;
        }
        let promoted = added.iter().filter(|earlier| earlier.is_promoted).map(|earlier| earlier.declaration);
        let mut rivals = old.iter().copied().filter(|other| other.important).chain(promoted);
        let is_promoted = !change.important && rivals.any(|rival| rival.competes_with(change));
        added.push(Addition { declaration: change, is_promoted });
    }
    Ok(Some(added))
}

/// Whether `change` would do nothing but reorder the list, which the gate should see as no change.
fn already_wins(old: &[&Declaration], change: &Declaration, changes: &[&Declaration]) -> bool {
    if change.is_removal() {
        return !old.iter().any(|other| other.same_property(change));
    }
    let mut rivals = old.iter().filter(|other| other.competes_with(change) || other.is_opaque());
    let Some(last) = rivals.next_back() else { return false };
    last.same_property(change)
        && last.value == change.value
        && (last.important || !change.important && !rivals.any(|rival| rival.important))
        && changes.iter().filter(|other| other.competes_with(change)).count() == 1
}
