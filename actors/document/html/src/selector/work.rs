//! Counts steps, so that hostile input is cut off at the same point on every machine.

use std::cell::Cell;

#[derive(Debug)]
pub(super) struct Budget {
    left: Cell<usize>,
}

impl Budget {
    /// Many times what ordinary use takes on a page of this many nodes.
    pub(super) fn for_page(nodes: usize) -> Self {
        Self { left: Cell::new(20_000_000 + 64 * nodes) }
    }

    /// False once the budget has run out.
    pub(super) fn spend(&self, steps: usize) -> bool {
        record(steps);
        self.left.set(self.left.get().saturating_sub(steps));
        !self.is_spent()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.left.get() == 0
    }
}

#[cfg(test)]
thread_local! {
    /// Every step taken on this thread, for the tests that show how the cost grows.
    pub(super) static TOTAL: Cell<usize> = const { Cell::new(0) };
}

#[cfg(test)]
pub(super) fn record(steps: usize) {
    TOTAL.set(TOTAL.get() + steps);
}

#[cfg(not(test))]
pub(super) fn record(_steps: usize) {}
