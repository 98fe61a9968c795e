//! Works out what brings a working copy level with a session on another machine.
//!
//! Each file is compared three ways: on disk, in the head, and in the [`Base`]. The caller writes
//! first and sends second, as one pulls before a push, and either may be cut short and planned again.

mod compare;
mod index;
mod plan;
mod planner;
mod upstream;

use self::{compare::Sides, planner::Planner};
pub use self::{
    index::Index,
    plan::{Plan, Upload},
    upstream::{Conflict, Listed, Listing, Upstream},
};
use crate::{Base, Limits, WorkingCopy};

pub(crate) async fn plan<U: Upstream>(
    copy: &WorkingCopy,
    base: &Base,
    index: Index,
    head: &Listing,
    upstream: &U,
    limits: Limits,
) -> Result<Plan, U::Error> {
    Planner::new(Sides { copy, base, head, upstream }, index, limits).plan().await
}
