//! Changes inside an element that the same batch moves. They are made where it arrives.

use std::collections::HashMap;

use crate::NodeId;
use crate::tree_edit::{Effect, TreeEdit};

/// Takes changes in document order, and puts those inside a moved element straight after its arrival.
pub(super) fn seat(changes: &mut Vec<TreeEdit>) {
    let is_lift = |change: &&TreeEdit| matches!(change.effect, Effect::Lift);
    let lifts: Vec<&TreeEdit> = changes.iter().filter(is_lift).collect();
    if lifts.is_empty() {
        return;
    }
    let moved_around = |change: &TreeEdit| {
        let last = lifts[..lifts.partition_point(|lift| lift.anchor <= change.holder())].last()?;
        change.rides_in(last).then_some(last.anchor)
    };
    let seats: Vec<Option<NodeId>> = changes.iter().map(moved_around).collect();

    let (mut riders, mut others) = (HashMap::<NodeId, Vec<TreeEdit>>::new(), Vec::new());
    for (change, seat) in changes.drain(..).zip(seats) {
        seat.map_or(&mut others, |moved| riders.entry(moved).or_default()).push(change);
    }
    for mut change in others {
        let mut its = Vec::new();
        if let Effect::Carry(cargo) = &mut change.effect {
            its = riders.remove(&cargo.element).unwrap_or_default();
            cargo.riders = its.len();
        }
        changes.push(change);
        changes.extend(its);
    }
}

/// For each seated change, the index of the arrival that it rides in.
pub(super) fn carriers(changes: &[TreeEdit]) -> Vec<Option<usize>> {
    let mut carriers = vec![None; changes.len()];
    for (index, change) in changes.iter().enumerate() {
        carriers[index + 1..][..change.riders()].fill(Some(index));
    }
    carriers
}
