//! What a parse may cost.

use super::Limits;
use crate::tree::Tree;

/// The builder walks its stack for most tags, so depth times length is its running time. Saved web
/// pages take under one step a byte; this allows a few seconds for the largest page.
const STEPS_PER_BYTE: u64 = 32;
const FREE_STEPS: u64 = 100_000_000;
/// One call may parse a thousand fragments.
const FREE_FRAGMENT_STEPS: u64 = 2_000_000;

pub(super) fn max_steps(source_len: usize, is_fragment: bool) -> u64 {
    STEPS_PER_BYTE * source_len as u64 + if is_fragment { FREE_FRAGMENT_STEPS } else { FREE_STEPS }
}

/// Only copies made for misnested tags can outgrow the source like this.
pub(super) fn copied_too_much(tree: &Tree, limits: Limits) -> bool {
    tree.attributes.len() > limits.max_nodes.saturating_add(tree.source_len / 8)
        || tree.strings.len() > tree.source_len * 8 + (1 << 24)
}

/// Whether a full parse of the tree's source would stay within its budget.
pub(super) fn surely_allows(tree: &Tree, limits: Limits) -> bool {
    tree.work.nodes <= limits.max_nodes
        && tree.work.steps <= max_steps(tree.source_len, false)
        && !copied_too_much(tree, limits)
}
